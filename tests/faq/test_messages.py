"""Customers' messages reach no sheet, export or reply, and deleting them deletes them."""

import json
import shutil
import stat
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from letdgl import Faq, LetdglError
from letdgl.text.ngrams import ngrams
from letdgl_faq.index.open_index import Index
from tests.faq.web.running import in_a_thread
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import FAQ_DEMO, write_pairs

FREE_SHIPPING = "单笔订单满69元免运费，不满69元收6元。"
PHONE = "13800138000"
PRIVATE = f"我是张三丰{PHONE}，包邮吗"


@pytest.fixture(autouse=True)
def _logs_in_the_tests_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("letdgl_faq.store.log_places._home", lambda: tmp_path / "messages")


def holders(text):
    return [path for path in Path().rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.fixture
def taught(logged):
    logged.learn(
        [
            (PRIVATE, FREE_SHIPPING),
            ("包邮吗", FREE_SHIPPING),
            ("买两件包邮吗", FREE_SHIPPING),
            (f"{PHONE}是谁的", None),
        ]
    )
    logged.save()
    return logged


def test_only_a_file_for_its_owner_holds_a_decided_message(cli, taught):
    cli("faq", "sheet", "index", "--out", "all.csv").ok()
    cli("export", "index", "--out", "copy").ok()
    assert [(each.parent.name, stat.S_IMODE(each.stat().st_mode)) for each in holders(PHONE)] == [
        ("index", 0o600)
    ]
    assert Faq.load("copy").ask("包邮吗")["answer"] == FREE_SHIPPING


@pytest.mark.parametrize("header", ["客户消息 messages", "客户消息", "消息", "备注"])
def test_an_earlier_downloads_messages_stay_private_under_any_header(cli, taught, header):
    rows = [("标准问", "相似问", "答案", header)]
    rows += [
        (
            each.wordings[0],
            "##".join(each.wordings[1:]),
            each.answer,
            PRIVATE * (each.answer == FREE_SHIPPING),
        )
        for each in taught.entries
    ]
    cli("faq", "build", write_pairs("old.tsv", rows), "--out", "index").ok()
    assert PHONE not in json.dumps(Faq.load("index").ask("包邮吗", 30))


def test_the_rows_of_the_unanswered_sheet_that_got_no_answer_are_left_out(cli, logged):
    with in_a_thread() as running:
        for query in (f"zzqx{PHONE}", "zzqx宠物"):
            assert not running.ask(query)["is_match"]
        Path("open.xlsx").write_bytes(running.client.get("/faq/unanswered.xlsx").content)
    book = openpyxl.load_workbook("open.xlsx")
    book.active["A2"], book.active["B2"] = "能带宠物吗", "不能带。"
    book.save("open.xlsx")
    cli("faq", "build", "open.xlsx", "--out", "index").ok()
    *old, new = Faq.load("index").entries
    assert old == logged.entries and (new.wordings, new.extra) == (("能带宠物吗",), {})
    book.active["B3"] = "查无此人。"
    book.save("open.xlsx")
    assert "customer's number" in cli("faq", "build", "open.xlsx", "--out", "index").refusal()


def test_deleting_the_log_says_its_cost_deletes_every_text_and_keeps_what_was_learnt(cli, taught):
    checks = write_pairs(
        "checks.tsv", [("query", "answer"), ("包邮吗", FREE_SHIPPING), ("买两件包邮吗", FREE_SHIPPING)]
    )
    cli("faq", "build", FAQ_DEMO / "faq.tsv", "--out", "index", "--check", checks).ok()
    with Faq.load("index").editing() as faq:
        faq.unlearn([f"{PHONE}是谁的"])  # only the history has it now
    with in_a_thread() as running:
        running.ask(PRIVATE)
    said = cli("faq", "forget", "index", "--dry-run").ok().stdout
    assert (
        "2 of 2 are right, and 0 get a wrong answer (before: 2 and 0)" in " ".join(said.split())
        and len(holders(PHONE)) == 2
    )
    assert "Deleted 1 messages" in cli("faq", "forget", "index").ok().stderr
    assert not holders(PHONE) and not holders("张三丰") and not holders("叫个真人来")
    faq = Faq.load("index")
    assert (
        faq.ask("这个包邮吗")["results"][0]["answer"] == FREE_SHIPPING
        and faq.ask("包邮吗")["answer"] == FREE_SHIPPING
    )
    assert [change["message"] for change in faq.undo()["changes"]] == [None]
    grams = np.concatenate([each.grams for each in Index.load(Path("index")).saved.traces.values()])
    assert (
        np.isin(ngrams(["包邮"])[1], grams).all()
        and not np.isin(ngrams(["张三丰", "138"])[1][-4:], grams).any()
    )


@pytest.mark.slow
def test_another_model_drops_what_deleted_messages_taught_only_when_asked(cli, taught, trained_aligned_run):
    cli("faq", "forget", "index").ok()
    command = ["faq", "build", FAQ_DEMO / "faq.tsv", "--out", "index", "--run", trained_aligned_run, "--json"]
    assert "--yes" in cli(*command).refusal()
    assert cli(*command, "--yes").json()["decisions"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
@pytest.mark.parametrize("point", ["letdgl_faq.store.folder.commit", "letdgl.storage.folders.write_text"])
def test_what_a_killed_build_left_is_deleted_too(cli, library_index, point):
    shutil.copytree(library_index, "index")
    cli("faq", "sheet", "index", "--out", "all.tsv").ok()
    log = write_pairs("log.tsv", [("message",), (PRIVATE,)])
    assert (
        finish(
            start_child(
                "faq", "build", "all.tsv", "--log", log, "--out", "index", signal_at=kill_at(point, 1)
            )
        )
        < 0
    )
    log.unlink()
    assert holders(PHONE)
    cli("faq", "forget", "index").ok()
    assert not holders(PHONE)


def test_a_moved_index_finds_its_logs_and_a_copy_leaves_them(cli, library_index):
    shutil.copytree(library_index, "index")
    for log in (None, "named.sqlite"):
        with in_a_thread(log=log) as running:
            running.ask(PRIVATE)
    shutil.copytree("index", "copy")
    assert "Deleted" not in cli("faq", "forget", "copy").ok().stderr and len(holders(PHONE)) == 2
    Path("index").rename("moved")
    assert [each["text"] for each in cli("faq", "review", "moved", "--json").json()] == [PRIVATE]
    assert "no message log at" in cli("faq", "forget", "moved", "--message-log", "nmaed.sqlite").refusal()
    cli("faq", "forget", "moved").ok()
    assert not holders(PHONE)


@pytest.mark.parametrize("note", ["skip", "暂不处理", "选第二个"])
def test_a_note_in_a_review_is_no_answer(logged, note):
    with pytest.raises(LetdglError, match="新答案"):
        logged.learn(pd.DataFrame([("包邮吗", note)], columns=["消息 message", "决定 decision"]))


def test_an_faq_sheet_is_no_review_and_a_review_no_faq_sheet(cli, logged):
    cli("faq", "sheet", "index", "--out", "all.xlsx").ok()
    for sheet in ("all.xlsx", FAQ_DEMO / "faq.tsv"):
        assert "is an FAQ sheet" in cli("faq", "learn", "index", sheet).refusal()
    cli("faq", "review", "index", "--out", "review.xlsx").ok()
    assert "is a review" in cli("faq", "build", "review.xlsx", "--out", "index").refusal()


def test_a_review_is_laid_out_for_reading_and_asks_before_it_replaces_a_later_decision(cli, logged):
    cli("faq", "review", "index", "--out", "review.xlsx").ok()
    book = openpyxl.load_workbook("review.xlsx")
    sheet = book.active
    assert (
        sheet.freeze_panes == "A2"
        and sheet["C2"].alignment.wrap_text
        and sheet.column_dimensions["C"].width > 30
    )
    sheet["B2"] = "无"
    book.save("review.xlsx")
    with logged.editing() as faq:
        faq.learn([(sheet["A2"].value, "怎么开发票")])
    assert "怎么开发票" in cli("faq", "learn", "index", "review.xlsx").refusal()
    assert cli("faq", "learn", "index", "review.xlsx", "--yes", "--json").json()["changed"] == 1
