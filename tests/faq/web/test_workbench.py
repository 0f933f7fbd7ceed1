import errno
import io
import itertools
import os
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import httpx
import openpyxl
import pytest

from letdgl import Faq
from letdgl_faq.encoding.texts import TextEncoder
from letdgl_faq.index.open_index import Index
from letdgl_faq.web.workbench import workbench
from tests.support.samples import folder_content
from tests.support.serving import CARD, HOURS, LIMIT, UNKNOWN, wait_for


def entry(running, question):
    (found,) = [each for each in running.get("/keeper/faq")["entries"] if question in each["wordings"]]
    return {"id": found["id"], "wordings": found["wordings"], "answer": found["answer"]}


def test_two_peoples_changes_to_one_entry_merge_or_are_refused(start):
    ours, theirs = start(), start()
    seen = entry(ours, CARD)

    def change(running, **after):
        return running.post("/keeper/entries", before=seen, after=seen | after)

    change(theirs, wordings=["证丢了", *seen["wordings"][:2]], answer="请到二楼补办。").raise_for_status()
    change(ours, wordings=[*seen["wordings"], "卡找不到"]).raise_for_status()
    merged = {
        "id": seen["id"],
        "wordings": ["证丢了", *seen["wordings"][:2], "卡找不到"],
        "answer": "请到二楼补办。",
    }
    assert entry(theirs, CARD) == merged
    for refused in (change(ours, answer="请到三楼补办。"), ours.post("/keeper/entries", before=seen)):
        assert (refused.status_code, refused.json()["current"]) == (409, merged)
    taken = ours.post("/keeper/entries", after={"wordings": [HOURS], "answer": "九点。"}).json()
    assert (taken["code"], taken["question"]) == ("wording_taken", HOURS)
    theirs.post("/keeper/entries", before=merged).raise_for_status()
    assert (
        change(ours, answer="请到三楼补办。").json()["code"]
        == ours.decide("丢卡", CARD).json()["code"]
        == "entry_gone"
    )


def test_a_decision_is_replaced_only_on_purpose_and_can_be_undone(start):
    ours, theirs = start(), start()
    theirs.decide(UNKNOWN, HOURS).raise_for_status()
    wait_for(lambda: ours.ask(UNKNOWN)["cause"] == "exact")
    assert ours.decide(UNKNOWN, LIMIT).json()["code"] == "decided_otherwise"
    ours.decide(UNKNOWN, LIMIT, replace=True).raise_for_status()
    assert ours.ask(UNKNOWN)["answer"] == "一次最多借十本。"
    assert theirs.post("/keeper/undo", messages=[UNKNOWN]).json()["undone"] == 1
    assert theirs.ask(UNKNOWN)["cause"] != "exact"


def test_changes_that_come_together_are_all_kept(start):
    both = [start(), start()]

    def change(number):
        running, word = both[number % 2], "甲乙丙丁戊己"[number]
        running.decide(f"{word}类的书在哪", LIMIT).raise_for_status()
        running.post(
            "/keeper/corrections", after={"word": f"{word}类", "relation": "term"}
        ).raise_for_status()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(change, range(6)))
    faq = Faq.load("index")
    assert len(faq.decisions) == len(Index.load(Path("index")).contents.corrections) == 6


def test_a_bad_change_is_named_and_changes_nothing(start, index, monkeypatch):
    running = start()
    running.post(
        "/keeper/corrections", after={"word": "借书证", "relation": "same", "other": "读者卡"}
    ).raise_for_status()
    before = folder_content(index)
    good = {"text": "丢卡", "entry": {"question": CARD}}
    for route, body, code in (
        (
            "corrections",
            {"after": {"word": "读者卡", "relation": "different", "other": "借书证"}},
            "contradiction",
        ),
        ("corrections", {"after": {"word": "读者卡", "relation": "same"}}, "bad_word"),
        ("entries", {"after": {"wordings": [" ", "？"], "answer": "有。"}}, "no_wording"),
        ("entries", {"after": {"wordings": ["好" * 10_001]}}, "too_long"),
        ("entries", {"after": {"wordings": ["有网吗"], "answer": "有。"}, "messages": ["？"]}, "bad_rows"),
        (
            "decisions",
            {"decisions": [good, {"text": "几点", "entry": {"question": "没有的问题"}}]},
            "entry_gone",
        ),
    ):
        assert running.post(f"/keeper/{route}", **body).json()["code"] == code
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
        assert running.decide("丢卡", CARD).json()["code"] == "not_saved"
    assert running.ask("丢卡")["cause"] != "exact"
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    assert running.decide("丢卡", CARD).json()["code"] == "read_only"
    assert folder_content(index) == before and running.ask(CARD)["is_match"]


def test_a_review_reads_each_message_once_and_goes_through_excel(start, monkeypatch):
    running = start()
    for query in ("丢卡了", "丢卡了", "有停车场吗"):
        running.ask(query)
    messages = running.get("/keeper/review")["messages"]
    assert {each["text"]: each["stands_for"] for each in messages} == {"丢卡了": 2, "有停车场吗": 1}
    with monkeypatch.context() as patch:
        patch.delattr(TextEncoder, "encoded")
        assert running.get("/keeper/review")["messages"] == messages
    workbook = openpyxl.load_workbook(io.BytesIO(running.client.get("/keeper/review.xlsx").content))

    def upload(*decisions):
        for row, decision in enumerate(decisions, 2):
            workbook.active.cell(row, 2, decision)
        workbook.save(content := io.BytesIO())
        return running.client.post("/keeper/review.xlsx", content=content.getvalue()).json()

    assert upload(1, 7)["code"] == "bad_rows" and running.get("/keeper/faq")["decisions"] == []
    assert upload(1, "无")["not_covered"] == 1 and running.get("/keeper/review")["messages"] == []


@pytest.mark.slow
def test_two_processes_share_one_postgresql_and_outlast_its_loss(spawn, postgresql):
    one, other = (spawn("index", "--message-log", postgresql.url) for _ in range(2))

    def reviewed(running):
        return {each["text"] for each in running.get("/keeper/review")["messages"]}

    one.ask("丢卡了")
    other.ask("有停车场吗")
    wait_for(lambda: reviewed(one) == reviewed(other) == {"丢卡了", "有停车场吗"})
    one.decide("有停车场吗", HOURS).raise_for_status()
    assert reviewed(other) == {"丢卡了"} and other.ask("有停车场吗")["answer"] == "每天八点开馆。"
    postgresql.stop()
    assert one.ask(CARD)["is_match"] and one.ask(UNKNOWN)["results"]
    assert one.client.get("/keeper/review").json()["code"] == "log_unavailable"
    one.decide("丢卡了", CARD).raise_for_status()
    postgresql.start()
    wait_for(lambda: reviewed(other) == {UNKNOWN})


@pytest.mark.slow
def test_sigkill_at_any_moment_loses_no_confirmed_decision(spawn):
    confirmed, numbers, moments = [], itertools.count(), random.Random(0)
    for _ in range(5):
        running = spawn("index")
        killing = threading.Timer(moments.uniform(0, 0.5), running.process.kill)
        with pytest.raises(httpx.TransportError):
            for text in (f"第{number}排的书" for number in numbers):
                running.decide(text, LIMIT).raise_for_status()
                confirmed.append(text)
                if killing.ident is None:
                    killing.start()
        running.process.wait()
        assert set(confirmed) <= Faq.load("index").decisions.keys()


def test_a_pick_among_entries_that_share_a_question_gives_the_one_that_was_picked(build, start):
    cities = ["北京", "上海", "广州", "深圳", "成都"]
    rows = [("营业时间是几点", f"早上{hour}点开门。", city) for hour, city in enumerate(cities, 6)]
    build([("question", "answer", "菜单名"), *rows], out="branches").ok()
    running, turns = start("branches"), [{"role": "user", "content": "营业时间是几点"}]

    def chat(*more):
        return running.post("/v1/chat/completions", messages=[*turns, *more]).json()["choices"][0]["message"]

    menu = chat()
    for number, city in re.findall(r"(\d)\. 营业时间是几点（(..)）", menu["content"]):
        assert chat(menu, {"role": "user", "content": number})["content"] == rows[cities.index(city)][1]
    assert all(city in menu["content"] for city in cities)
    second = running.ask("营业时间是几点")["suggestions"][1]
    assert running.post("/faq/pick", query="几点", id=second["id"]).json()["answer"] == second["answer"]
    assert running.post("/faq/pick", query="几点", question=second["question"]).json()["code"] == "ambiguous"


def test_a_new_entry_is_its_own_whatever_its_answer_and_takes_no_others_question(start):
    running = start()
    old = entry(running, CARD)
    running.post(
        "/keeper/entries", after={"wordings": ["押金怎么退"], "answer": old["answer"]}
    ).raise_for_status()
    assert entry(running, CARD) == old and entry(running, "押金怎么退")["id"] != old["id"]
    for question in (CARD, CARD + "？"):
        assert (
            running.post("/keeper/entries", after={"wordings": [question], "answer": "有。"}).json()["code"]
            == "wording_taken"
        )


def test_a_stale_tab_does_not_remove_the_entry_that_took_its_entrys_wordings(start):
    running = start()
    seen, other = entry(running, CARD), entry(running, HOURS)
    running.post("/keeper/entries", before=seen).raise_for_status()
    joined = other | {"wordings": other["wordings"] + seen["wordings"]}
    running.post("/keeper/entries", before=other, after=joined).raise_for_status()
    for stale in (seen, seen | {"id": None}):
        assert running.post("/keeper/entries", before=stale).status_code == 409
    assert entry(running, HOURS) == joined


def test_an_undo_or_an_upload_shows_a_colleagues_later_decision_and_asks(start):
    ours, theirs = start(), start()
    step = ours.decide(UNKNOWN, HOURS).json()["step"]
    theirs.decide(UNKNOWN, LIMIT, replace=True).raise_for_status()
    sheet = f"消息,决定\n{UNKNOWN},无\n".encode()
    for asked in (
        ours.post("/keeper/undo", step=step),
        ours.post("/keeper/undo", messages=[UNKNOWN], seen=entry(ours, HOURS)["id"]),
        ours.client.post("/keeper/review.csv", content=sheet),
    ):
        assert (asked.status_code, asked.json()["changes"][0]["after"]["question"]) == (409, LIMIT)
    assert ours.client.post("/keeper/review.csv?replace=true", content=sheet).json()["changed"] == 1


def test_a_sheet_is_applied_only_as_it_was_previewed(start):
    running = start()
    sheet = "question,answer,条数 size\n有无线网吗,有。,1\n".encode()
    preview = running.client.post("/keeper/faq.csv?preview=true", content=sheet).json()
    assert len(preview["changes"]) == 1 and len(Faq.load("index").entries) == 3
    running.decide(UNKNOWN, HOURS).raise_for_status()
    assert (
        running.client.post(f"/keeper/faq.csv?version={preview['version']}", content=sheet).json()["code"]
        == "stale_preview"
    )


def test_a_decision_does_not_wait_for_the_test_questions_and_progress_has_their_before(start, monkeypatch):
    running = start()
    running.client.post(
        "/keeper/checks.csv", content=f"query,answer\n{UNKNOWN},{HOURS}\n".encode()
    ).raise_for_status()
    wait_for(lambda: not running.get("/keeper/history")["is_measuring"])
    may_go_on, measure = threading.Event(), workbench.measure_step
    monkeypatch.setattr(workbench, "measure_step", lambda *step: may_go_on.wait(30) and measure(*step))
    running.decide(UNKNOWN, HOURS).raise_for_status()
    assert running.get("/keeper/history")["steps"][0]["checks"] is None
    may_go_on.set()
    wait_for(lambda: running.get("/keeper/history")["steps"][0]["checks"])
    checks = running.get("/keeper/progress")["checks"]
    assert (checks["before"]["right"], checks["right"]) == (0, 1)


def test_a_topic_loses_its_decided_messages_and_is_gone_once_it_is_marked_as_not_covered(start, monkeypatch):
    monkeypatch.setattr("letdgl_faq.learning.topics._coverage", lambda *_: 0)  # a random encoder cannot tell
    running, texts = start(), [f"宠物{each}" for each in ("能带吗", "可以进吗", "能进馆吗", "让带不")]
    for text in texts:
        running.ask(text)
    running.decide(texts[0], None).raise_for_status()
    (topic,) = running.get("/keeper/topics")["topics"]
    assert sorted(topic["examples"]) == sorted(texts[1:])
    running.decide(topic["question"], None, is_for_topic=True).raise_for_status()
    assert running.get("/keeper/topics")["topics"] == []
