import openpyxl
from playwright.sync_api import expect

from tests.report.samples import MARKUP


def test_the_page_answers_explains_and_lists_at_a_phones_width(start, browser):
    url, faults = start(key="secret").url, []
    phone = {"viewport": {"width": 360, "height": 740}, "locale": "zh-CN"}
    with browser.new_context(**phone, http_credentials={"username": "", "password": "secret"}) as context:
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(url)

        def ask(query):
            page.fill("#query", query)
            page.keyboard.press("Enter")

        ask("读者卡不见了")
        expect(page.locator(".answered .answer")).to_have_text("请到一楼服务台补办。")
        expect(page.locator(".entry")).to_have_count(3)
        assert "读者" in page.locator(".entry .word bdi").all_inner_texts()
        ask(MARKUP + "x" * 80)
        expect(page.locator(".refused .answer")).to_have_text("没有答案")
        expect(page.locator("#unanswered button")).to_have_text(MARKUP + "x" * 80)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.click("#language")
        expect(page.locator(".refused .answer")).to_have_text("No answer")
        with page.expect_download() as download:
            page.click("#download")
        download.value.save_as("unanswered.xlsx")
    assert openpyxl.load_workbook("unanswered.xlsx").active["A2"].value == MARKUP + "x" * 80
    assert not faults
