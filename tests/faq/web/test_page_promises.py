"""The page removes nothing unasked, stores no deleted message again, and says what went wrong."""

from playwright.sync_api import expect

from letdgl import Faq
from tests.faq.web.clicking import PHONE, go, write_entry
from tests.support.samples import write_pairs
from tests.support.serving import CARD, HOURS, TWO_QUESTIONS


def entries():
    return {entry.wordings[0]: entry for entry in Faq.load("index").entries}


def test_after_the_log_is_deleted_a_tab_stores_nothing_and_the_decisions_can_be_undone(opened):
    running, page = opened
    for query in ("有停车场吗", "卡找不到了", "周末营业不"):
        running.ask(query)
    go(page, "review")
    page.wait_for_selector(".desk")
    page.keyboard.press("n")
    write_entry(page, "有无线网吗", "有。")
    expect(page.locator("main")).to_contain_text("Decisions so far (1)")
    running.client.delete("/keeper/messages").raise_for_status()
    page.locator(".choice").first.click()
    expect(page.locator(".problem")).to_contain_text("not stored again")
    expect(page.locator("main")).to_contain_text("Nothing to review")
    page.get_by_text("Decisions so far (1)").click()
    page.locator("li", has_text="A deleted message").get_by_text("Undo").click()
    expect(page.locator("dialog")).to_contain_text("also remove the entry")
    assert "有无线网吗" in entries()
    page.get_by_text("Go on").click()
    expect(page.locator("main")).to_contain_text("Decisions so far (0)")
    expect(page.locator(".problem")).to_have_count(0)
    assert "有无线网吗" not in entries()


def test_saving_over_a_conflict_keeps_the_others_wordings_and_a_new_key_keeps_what_is_typed(opened):
    running, page = opened
    go(page, "entries")
    page.locator(".choice", has_text=HOURS).click()
    with Faq.load("index").editing() as faq:
        faq.add([HOURS, "早上几点能进"], "十点。")
    page.evaluate("sessionStorage.setItem('letdgl-key', 'of the earlier start')")
    write_entry(page, HOURS, "九点。")
    expect(page.locator("dialog .problem")).to_contain_text("Open the link")
    page.goto(running.link)
    page.get_by_text("Save", exact=True).click()
    expect(page.locator("dialog .quote")).to_contain_text("十点。")
    page.get_by_text("Save", exact=True).click()
    expect(page.locator("dialog")).to_have_count(0)
    assert entries()[HOURS].answer == "九点。" and "早上几点能进" in entries()[HOURS].wordings


def test_an_upload_shows_additions_first_can_only_add_and_names_a_repeated_question(opened):
    _, page = opened
    before = entries()
    go(page, "entries")
    rows = [("问题", "答案"), ("有停车场吗", "在地下一层。"), ("能带狗吗", "请勿带宠物。")]
    page.set_input_files("input[name=faq]", write_pairs("new.tsv", rows))
    expect(page.locator("dialog .tag")).to_have_text(["Added"] * 2 + ["Removed"] * 3)
    page.get_by_text("Remove nothing").click()
    expect(page.locator("dialog .tag")).to_have_text(["Added"] * 2)
    page.get_by_text("Apply").click()
    expect(page.locator(".choice")).to_have_count(len(before) + 2)
    page.set_input_files("input[name=faq]", write_pairs("again.tsv", [*rows, ("能带狗吗", "导盲犬例外。")]))
    page.get_by_text("Remove nothing").click()
    expect(page.locator("dialog .tag")).to_have_text(["Added"])
    page.get_by_text("Apply").click()
    expect(page.locator("dialog")).to_contain_text("would stop answering “能带狗吗”")


def test_progress_has_an_uploaded_log_review_a_rejection_and_an_upload_its_bad_row(start, visit):
    running = start(chat=True)
    running.client.post("/keeper/log.txt", content="消息\nzzqx\nqqzx\n".encode()).raise_for_status()
    running.decide("zzqx", CARD).raise_for_status()
    page = visit(running.link, PHONE)
    page.wait_for_selector("nav a")
    go(page, "progress")
    expect(page.locator("main")).to_contain_text("做决定之前 0%")
    assert running.get("/keeper/progress")["uploaded"][0]["verdict_now"] == "answer"
    for row, cause in (
        (("", CARD), "这一行缺少文字"),
        (("几点关", "没有这个"), "正确答案“没有这个”不在问答库中"),
    ):
        page.set_input_files(
            "input[name=checks]", write_pairs("c.tsv", [("query", "answer"), ("卡", CARD), row])
        )
        expect(page.locator(".problem")).to_contain_text(f"第 3 行：{cause}")
        expect(page.locator(".problem")).not_to_contain_text("--")
    menu = running.post("/chat/message", text=TWO_QUESTIONS).json()["menu"]
    running.post("/chat/message", text="都不是", **menu).raise_for_status()
    go(page, "review")
    expect(page.locator(".desk")).to_contain_text("客户说给出的建议都不是")
