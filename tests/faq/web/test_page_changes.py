"""The page says only what is so, and loses no typed text."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from letdgl import Faq
from letdgl_faq.jobs.building import start_index
from letdgl_faq.store.models import ModelRequest
from tests.faq.web.clicking import PHONE, ask, go, write_entry
from tests.support.samples import LIBRARY_FAQ, write_pairs
from tests.support.serving import CARD, HOURS, UNKNOWN, wait_for

OPENING = "每天八点开馆。"


def answers(index="index"):
    return {entry.wordings[0]: entry.answer for entry in Faq.load(index).entries}


def open_entry(page, question):
    go(page, "entries")
    page.locator(".choice", has_text=question).click()


def test_a_removed_entry_comes_back_from_the_notice_or_the_history_and_try_shows_it(opened):
    _, page = opened
    before = answers()
    expect(ask(page, HOURS)).to_contain_text(OPENING)
    for place in (".notice", ".step"):
        open_entry(page, HOURS)
        page.click("dialog .danger")
        page.locator("dialog").last.locator(".danger").click()
        expect(page.locator(".choice")).to_have_count(2)
        if place == ".step":
            go(page, "ask")
            expect(page.locator(".verdict")).not_to_contain_text(OPENING)
            go(page, "history")
            expect(page.locator(".step").first.locator("del").last).to_have_text(OPENING)
        page.locator(place).first.get_by_text("Undo", exact=True).click()
        expect(page.locator(".notice")).to_contain_text("Undone")
        assert list(answers().items()) == list(before.items())


def test_after_a_conflict_the_typed_text_is_what_is_stored_and_esc_asks(opened):
    _, page = opened
    open_entry(page, HOURS)
    with Faq.load("index").editing() as faq:
        faq.update(HOURS, answer="十点。")
    write_entry(page, HOURS, "九点。")
    expect(page.locator("dialog .quote")).to_contain_text("十点。")
    for _ in range(2):
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(2)
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(1)
    page.focus("dialog input")
    write_entry(page, HOURS, OPENING)
    expect(page.locator("dialog")).to_have_count(0)
    assert answers()[HOURS] == OPENING


def test_a_new_entry_answers_the_text_that_was_tried_however_it_is_worded(opened):
    _, page = opened
    ask(page, UNKNOWN)
    page.get_by_text("New entry").click()
    write_entry(page, "有无线网吗", "有，在二楼。")
    expect(page.locator(".notice")).to_contain_text("Learnt")
    expect(page.locator(".verdict")).to_contain_text("有，在二楼。")


def test_replies_keep_what_is_typed_show_a_preview_and_refuse_a_slot_with_no_value(opened):
    _, page = opened
    go(page, "replies")
    page.get_by_label("When it answers").fill("您好，{answer}")
    expect(page.locator(".quote").first).to_have_text("您好，请到一楼服务台补办。")
    page.get_by_label("When it has no answer").fill("不懂{question}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".problem")).to_contain_text("{question} has no value")
    page.get_by_label("When it has no answer").fill("不懂")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".notice")).to_contain_text("Saved")
    go(page, "entries")
    go(page, "replies")
    expect(page.get_by_label("When it answers")).to_have_value("您好，{answer}")
    expect(page.get_by_text("Not saved yet").locator("visible=true")).to_have_count(1)


def test_review_undoes_a_new_entry_with_its_decision_and_a_double_click_decides_once(opened):
    running, page = opened
    for query in ("有停车场吗", "卡找不到了", "周末营业不"):
        running.ask(query)
    go(page, "review")
    expect(page.locator(".desk")).to_contain_text("1 of 3")
    page.keyboard.press("n")
    write_entry(page, "有无线网吗", "有。")
    expect(page.locator(".desk")).to_contain_text("2 of 3")
    page.keyboard.press("u")
    expect(page.locator(".desk")).to_contain_text("1 of 3")
    assert "有无线网吗" not in answers() and Faq.load("index").decisions == {}
    page.locator(".choice").first.dblclick()
    expect(page.locator("main")).to_contain_text("Decisions so far (1)")
    expect(page.locator(".desk")).to_contain_text("2 of 3")


def test_on_a_phone_the_test_questions_give_one_notice_and_a_bad_sheet_is_explained_in_chinese(start, visit):
    running, queries = start(), ["zzqx", "qqzx", "xxqz"]
    checks = "query,answer\n" + "".join(f"{query},{CARD}\n" for query in queries)
    running.client.post("/keeper/checks.csv", content=checks.encode()).raise_for_status()
    for query in queries:
        running.ask(query)
    page = visit(running.link, PHONE)
    page.wait_for_selector("nav a")
    go(page, "review")
    for _ in queries:
        page.locator(".choice", has_text=CARD).click()
    wait_for(lambda: "变对" in page.inner_text("#notices"))
    expect(page.locator(".notice")).to_have_count(1)
    page.get_by_text("改用 Excel 审核").click()
    page.set_input_files(
        "input[name=review]", write_pairs("bad.tsv", [("消息", "决定"), ("几点关", "暂不处理")])
    )
    expect(page.locator(".problem")).to_contain_text("第 2 行：没有哪个条目是“暂不处理”")


def test_a_keeper_starts_from_a_log_or_a_sheet_with_no_terminal(start, visit, model):
    start_index(Path("new"), ModelRequest(run=model))
    running = start("new")
    assert running.ask(CARD)["verdict"] == "none"
    page = visit(running.link)
    forms = ["怎么{}", "{}在哪里", "我想{}", "{}呢"]
    log = [("message",), *((form.format(subject),) for subject in ("申请退款", "修改地址") for form in forms)]
    page.set_input_files("input[name=log]", write_pairs("log.tsv", log))
    expect(page.locator(".topic", has_text="申请退款")).to_have_count(1)
    page.locator(".topic", has_text="申请退款").get_by_text("New entry").click()
    write_entry(page, "如何退款", "点退款按钮。")
    expect(page.locator(".topic", has_text="申请退款")).to_have_count(0)
    go(page, "entries")
    page.set_input_files("input[name=faq]", LIBRARY_FAQ)
    expect(page.locator("dialog")).to_contain_text("This sheet would make 3 changes")
    assert len(answers("new")) == 1
    page.get_by_text("Apply").click()
    expect(page.locator(".choice")).to_have_count(4)
    expect(ask(page, "如何退款")).to_contain_text("点退款按钮。")


@pytest.mark.slow
def test_serve_starts_an_empty_faq_in_a_new_folder(spawn, tiny_encoder):
    assert spawn("new", "--encoder", tiny_encoder).get("/keeper/faq")["entries"] == []
