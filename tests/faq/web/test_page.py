import re

import openpyxl
from playwright.sync_api import expect

from letdgl_faq.scoring.judging import CAUSES
from tests.faq.web.clicking import PHONE, TABS, ask, enter, go, write_entry
from tests.faq.web.running import in_a_thread
from tests.report.samples import MARKUP
from tests.support.samples import LIBRARY_FAQ, ROOT
from tests.support.serving import CARD, HOURS, LIMIT, TWO_QUESTIONS, UNKNOWN, bearer


def test_an_faq_is_kept_through_the_page_and_outlasts_a_restart_and_a_rebuild(index, visit, cli, monkeypatch):
    monkeypatch.setattr("letdgl_faq.learning.topics._coverage", lambda *_: 0)  # a random encoder cannot tell
    keys = {"key": "asker", "keeper_key": "管理员"}
    with in_a_thread(**keys) as running:
        running.client.headers.update(bearer("asker"))
        for query in ("卡找不到了", "有停车场吗", "今天天气如何", "周末营业不"):
            running.ask(query)
        page = visit(running.url, key="管理员")

        go(page, "review")
        for place in range(1, 5):
            expect(page.locator(".desk")).to_contain_text(f"{place} of 4")
            message = page.inner_text(".message")
            if message == "卡找不到了":
                page.keyboard.press("x")
                page.keyboard.press("u")
                expect(page.locator(".message")).to_have_text(message)
                page.keyboard.press(page.locator(".choice", has_text=CARD).locator("kbd").inner_text())
            elif message == "周末营业不":
                page.keyboard.press("e")
                enter(page, "dialog input", "八点")
            elif message == "有停车场吗":
                page.keyboard.press("n")
                write_entry(page, "可以停车吗", "地下一层可以停车。")
            else:
                page.keyboard.press("x")
        expect(page.locator("main")).to_contain_text("Decisions so far (4)")

        running.ask("能带宠物吗")
        go(page, "topics")
        expect(page.locator(".topic h2")).to_have_text("能带宠物吗")
        page.keyboard.press("n")
        write_entry(page, "宠物可以入馆吗", "宠物不能入馆。")
        expect(page.locator("main")).to_contain_text("No open topics")

        go(page, "entries")
        page.keyboard.press("n")
        write_entry(page, HOURS, "九点。")
        expect(page.locator("dialog .problem")).to_contain_text("already belongs to")
        page.focus("dialog input")
        write_entry(page, "有无线网吗", MARKUP, "wifi密码是多少")
        expect(page.locator("dialog")).to_have_count(0)
        page.fill("input[type=search]", "开馆时间")
        page.click(".choice")
        write_entry(page, HOURS, "每天九点开馆。")
        expect(page.locator(".choice")).to_contain_text("每天九点开馆。")
        page.fill("input[type=search]", "十本")
        page.click(".choice")
        page.click("dialog .danger")
        page.locator("dialog").last.locator(".danger").click()
        expect(page.locator("main")).to_contain_text("Nothing was found.")

        go(page, "corrections")
        for word, other in (("借书证", "图书卡"), ("开门", "关门")):
            page.get_by_label("Word", exact=True).fill(word)
            enter(page, ".columns > :last-child input", other)
            expect(page.locator(".rows")).to_contain_text(other)
        page.locator("li", has_text="关门").get_by_text("Remove").click()
        expect(page.locator(".rows li")).to_have_count(1)

        go(page, "replies")
        page.get_by_label("When it has no answer").fill("请致电前台。")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".notice")).to_contain_text("Saved")
        go(page, "progress")
        expect(page.locator(".reply")).to_contain_text("% then, 80% now")

    cli("faq", "build", LIBRARY_FAQ, "--out", "index").ok()
    with in_a_thread(**keys) as running:
        page = visit(running.url, key="管理员")
        for query, shown in {
            "卡找不到了": "请到一楼服务台补办。",
            "图书卡丢了怎么办": "The FAQ has this very question.",
            "周末营业不": "每天九点开馆。",
            "有停车场吗": "From the entry “可以停车吗”",
            "能带宠物吗": "宠物不能入馆。",
            "wifi密码是多少": MARKUP,
            "今天天气如何": "marked as not covered",
        }.items():
            expect(ask(page, query)).to_contain_text(shown)
        expect(ask(page, LIMIT)).not_to_contain_text("十本")
        go(page, "replies")
        expect(page.get_by_label("When it has no answer")).to_have_value("请致电前台。")
        go(page, "entries")
        with page.expect_download() as download:
            page.get_by_text("Download the sheet").click()
        download.value.save_as("faq.xlsx")
    cells = {cell for row in openpyxl.load_workbook("faq.xlsx").active.values for cell in row}
    assert {"每天九点开馆。", "可以停车吗", MARKUP} <= cells and LIMIT not in cells


def test_on_a_phone_it_leads_with_the_verdict_in_the_keepers_language(start, visit):
    running = start()
    running.ask(MARKUP + "x" * 80)
    page = visit(running.link, PHONE)
    page.wait_for_selector("nav a")
    expect(ask(page, TWO_QUESTIONS)).to_have_text(f"反问确认{CARD}{HOURS}这条消息里不止一个问题。")
    assert "logit" not in page.inner_text("main")
    page.get_by_text("得分及其由来").click()
    assert "logit" in page.inner_text("main") and page.locator(".word").first.is_visible()
    ask(page, "好" * 10_001)
    expect(page.locator(".problem")).to_have_text("一段文本最多 10000 个字符。")
    expect(ask(page, UNKNOWN)).not_to_contain_text("正好有这个问题")
    page.get_by_text("其他条目").click()
    page.locator(".choice", has_text=HOURS).click()
    expect(page.locator(".verdict")).to_contain_text(f"“{HOURS}”问答库里正好有这个问题")
    for _ in ("zh", "en"):
        for tab in TABS:
            go(page, tab)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, tab
            assert not re.search("undefined|null|false|\\[object", page.inner_text("body")), tab
        page.click("#language")


def test_the_asking_key_opens_only_what_it_may(start, visit):
    page = visit(start(key="asker", keeper_key="keeper").url, PHONE)
    enter(page, "input[type=password]", "wrong")
    expect(page.locator(".problem")).to_have_text("密钥不正确。")
    enter(page, "input[type=password]", "asker")
    expect(page.locator("nav a")).to_have_text(["试问", "比较", "登录"])
    expect(ask(page, CARD)).to_contain_text("请到一楼服务台补办。")


def test_both_languages_word_every_cause_and_error():
    folders = ROOT / "letdgl" / "serving", ROOT / "letdgl_faq"

    def content(pattern):
        return "".join(path.read_text("utf-8") for folder in folders for path in folder.rglob(pattern))

    english, chinese = (
        set(re.findall(r"(?:^ +|, )(\w+): [\"(]", content(f"*{name}.js"), flags=re.M))
        for name in ("en", "zh")
    )
    codes = set(
        re.findall(
            r'(?:Refusal|cls|Fault|Conflict|NeedsConsent)\(\s*(?:[\w.]+,\s*)?"(\w+)",', content("*.py")
        )
    )
    assert english == chinese and len(codes) > 20
    assert {f"cause_{cause}" for cause in CAUSES} | {f"error_{code}" for code in codes} <= english
