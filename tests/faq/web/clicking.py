"""Working the workbench's page as a keeper does."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "locale": "zh-CN"}
TABS = ("ask", "review", "topics", "entries", "corrections", "replies", "progress", "history", "compare")
expect.set_options(timeout=30_000)


def enter(page, selector, text):
    page.fill(selector, text)
    page.press(selector, "Enter")


def go(page, tab):
    page.keyboard.press(f"Alt+{TABS.index(tab) + 1}")
    page.wait_for_selector(f"nav a[href='#{tab}'][aria-current]")
    page.wait_for_selector("main .card, main form")


def ask(page, query):
    go(page, "ask")
    with page.expect_response("**/ask"):
        enter(page, "main input", query)
    return page.locator(".verdict")


def write_entry(page, *texts):
    page.wait_for_selector("dialog input:focus")
    for text in texts:
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Control+Enter")
