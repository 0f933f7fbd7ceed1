import errno
import io
import itertools
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import httpx
import openpyxl
import pytest

from letdgl import Faq
from letdgl_faq.encoding import TextEncoder
from letdgl_faq.index import Index
from tests.support.samples import folder_content
from tests.support.serving import CARD, HOURS, LIMIT, UNKNOWN, wait_for


def entry(running, question):
    (found,) = [each for each in running.get("/keeper/faq")["entries"] if question in each["wordings"]]
    return {"wordings": found["wordings"], "answer": found["answer"]}


def test_two_peoples_changes_to_one_entry_merge_or_are_refused(start):
    ours, theirs = start(), start()
    seen = entry(ours, CARD)

    def change(running, **after):
        return running.post("/keeper/entries", before=seen, after=seen | after)

    change(theirs, wordings=["证丢了", *seen["wordings"][:2]], answer="请到二楼补办。").raise_for_status()
    change(ours, wordings=[*seen["wordings"], "卡找不到"]).raise_for_status()
    merged = {"wordings": ["证丢了", *seen["wordings"][:2], "卡找不到"], "answer": "请到二楼补办。"}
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
        ("entries", {"after": {"wordings": ["有网吗"], "answer": "有。"}, "messages": ["？"]}, "empty"),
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

    assert upload(1, 7)["code"] == "bad_sheet" and running.get("/keeper/faq")["decisions"] == []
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
