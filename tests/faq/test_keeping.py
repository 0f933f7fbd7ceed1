"""The index is the FAQ, and a sheet is a set of changes to it."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from letdgl import Faq, LetdglError
from tests.support.samples import ROOT, folder_content, write_pairs

REFUND, ADDRESS, PRICE = "怎么申请退款", "怎么修改地址", "会员多少钱"
ROWS = [("question", "answer"), (REFUND, "点退款按钮"), (ADDRESS, "在订单页修改"), (PRICE, "69元")]
QUESTION, SIMILAR, ANSWER = range(3)


def answers(index="index"):
    return {entry.wordings[0]: entry.answer for entry in Faq.load(index).entries}


def edit(method, *arguments, **keywords):
    with Faq.load("index").editing() as faq:
        getattr(faq, method)(*arguments, **keywords)


def in_excel(question, column=None, value=None, name="all.xlsx"):
    """Sets a cell of the question's row, or deletes the row."""
    book = openpyxl.load_workbook(name)
    (row,) = [row for row in book.active.iter_rows() if row[0].value == question]
    if column is None:
        book.active.delete_rows(row[0].row)
    else:
        row[column].value = value
    book.save(name)


@pytest.fixture
def download(cli, build):
    build(ROWS).ok()
    return lambda name="all.xlsx": cli("faq", "sheet", "index", "--out", name).ok()


@pytest.fixture
def upload(cli):
    return lambda name="all.xlsx", *flags: cli(
        "faq", "build", name, "--out", "index", "--json", *flags
    ).json()


def test_a_download_brings_back_nothing_that_was_withdrawn_since(download, upload):
    edit("update", PRICE, answer="限时9元")
    edit("add", "怎么开发票", "在订单页申请")
    download()
    edit("update", PRICE, answer="69元")
    edit("remove", "怎么开发票")
    report = upload()
    assert answers() == dict(ROWS[1:]) and report["changes"] == []
    assert [(each["kind"], each["sheet"], each["index"]) for each in report["conflicts"]] == [
        ("answer", "限时9元", "69元"),
        ("removed", "在订单页申请", None),
    ]


def test_what_is_changed_in_a_download_is_applied_and_named(cli, download):
    edit("add", "怎么开发票", "在订单页申请")
    edit("update", REFUND, wordings=[REFUND, "退欵"])
    edit("update", PRICE, answer="99元")
    download()
    in_excel("怎么开发票")
    in_excel(REFUND, SIMILAR, "退款")
    in_excel(PRICE, ANSWER, "199元")
    said = cli("faq", "build", "all.xlsx", "--out", "index").ok().stdout
    assert answers() == dict(ROWS[1:]) | {PRICE: "199元"}
    assert Faq.load("index").entries[0].wordings == (REFUND, "退款")
    assert all(each in said for each in ("Removed “怎么开发票”", "“99元” → “199元”", "+“退款”; −“退欵”"))


def test_each_download_is_compared_with_itself_as_it_was_last_built(download, upload):
    download(), download("theirs.xlsx")
    in_excel(PRICE, ANSWER, "199元")
    in_excel(REFUND, ANSWER, "打电话", "theirs.xlsx")
    upload(), upload("theirs.xlsx")
    assert answers() == dict(ROWS[1:]) | {PRICE: "199元", REFUND: "打电话"}
    edit("update", PRICE, answer="299元")
    assert upload()["changes"] == [] and answers()[PRICE] == "299元"


def test_a_row_that_was_copied_with_its_id_is_a_new_entry(download, upload):
    download()
    before, book = Faq.load("index").entries, openpyxl.load_workbook("all.xlsx")
    copied = [cell.value for cell in book.active[4]]
    book.active.insert_rows(2)
    for column, value in enumerate(["年卡多少钱", None, "599元", *copied[3:]], 1):
        book.active.cell(2, column, value)
    book.save("all.xlsx")
    assert [(each["action"], each["question"]) for each in upload()["changes"]] == [("added", "年卡多少钱")]
    assert [each.id for each in Faq.load("index").entries[1:]] == [each.id for each in before]


def test_an_entry_keeps_its_id_and_its_decisions_through_a_sheets_edits(build):
    build(ROWS).ok()
    edit("learn", [("办会员啥价", PRICE)])
    first = Faq.load("index").entries[2].id
    for rows in ([*ROWS[:3], (PRICE + "？", "79元")], ROWS[:3], [*ROWS[:3], (PRICE, "89元")]):
        build(rows).ok()
        faq = Faq.load("index")
        assert faq.decisions == ({"办会员啥价": 2} if len(rows) == 4 else {})
    assert faq.entries[2].id == faq.ask("办会员啥价")["results"][0]["id"] == first


def test_the_first_sheet_takes_nothing_from_a_download_that_was_built(build, download, upload):
    download()
    book = openpyxl.load_workbook("all.xlsx")
    book.active.append(["怎么开发票", None, "在订单页申请"])
    book.save("all.xlsx")
    upload()
    assert build(ROWS).json()["changes"] == [] and "怎么开发票" in answers()


def test_preferring_the_sheet_names_each_edit_that_it_reverts(build):
    build(ROWS).ok()
    edit("update", PRICE, answer="99元")
    edit("update", ADDRESS, answer="找客服")
    edit("remove", REFUND)
    assert [each["kind"] for each in build(ROWS[:2] + ROWS[3:]).json()["conflicts"]] == [
        "removed",
        "answer",
        "missing",
    ]
    changes = build(ROWS[:2] + ROWS[3:], "--prefer-sheet").json()["changes"]
    assert {(each["action"], each["question"]) for each in changes} == {
        ("changed", PRICE),
        ("removed", ADDRESS),
        ("added", REFUND),
    }


def test_a_build_that_would_remove_most_asks_first_and_topics_only_add(cli, build, logged):
    before = answers()
    assert (
        "25 of the 25 entries" in build([ROWS[0], ("有无线网吗", "有。")]).refusal() and answers() == before
    )
    topics = [
        ("问题 (question)", "答案 (answer)", "条数 size"),
        ("有无线网吗", "有。", 3),
        ("我是张三", "", 2),
    ]
    build(topics).ok()
    assert answers() == before | {"有无线网吗": "有。"}
    build(ROWS, "--yes").ok()
    assert len(answers()) == 4
    cli("faq", "undo", "index").ok()
    assert list(answers().items()) == [*before.items(), ("有无线网吗", "有。")]


def test_an_edit_takes_no_other_entrys_question(cli, build):
    build(ROWS).ok()
    faq = Faq.load("index")
    for wording in (REFUND, REFUND + "？"):
        with pytest.raises(LetdglError, match="already has the wording"):
            faq.update(ADDRESS, wordings=[wording])
        review = pd.DataFrame(
            [("能退不", "", wording, "不能退。")], columns=["消息", "决定", "新问题", "新答案"]
        )
        with pytest.raises(LetdglError, match="already has the wording"):
            faq.learn(review)
    assert faq.entries == Faq.load("index").entries and faq.decisions == {}


def test_a_sheet_with_rows_that_are_not_built_is_not_overwritten(cli, download, upload):
    download()
    edit("update", REFUND, answer="打电话")
    download()
    in_excel(PRICE, ANSWER, "199元")
    content = Path("all.xlsx").read_bytes()
    assert "not built" in cli("faq", "sheet", "index", "--out", "all.xlsx").refusal()
    assert Path("all.xlsx").read_bytes() == content
    upload(), download()


@pytest.mark.parametrize(
    ("answer", "cause"), [("长" * 35_000, "35,000 characters"), ("#REF!", "#REF!")], ids=["long", "formula"]
)
def test_an_answer_that_no_sheet_should_hold_is_refused_by_name(build, answer, cause):
    build(ROWS).ok()
    refusal = build([*ROWS[:3], (PRICE, answer)]).refusal()
    assert PRICE in refusal and cause in refusal
    with pytest.raises(LetdglError, match=cause):
        edit("update", PRICE, answer=answer)


def test_an_entry_with_more_wordings_than_a_cell_holds_downloads(download, upload):
    edit("update", REFUND, wordings=[REFUND, *(f"{number}号退款" + "啊" * 900 for number in range(40))])
    download()
    assert upload()["changes"] == []


def test_a_damaged_part_of_texts_is_computed_again(cli, download):
    edit("update", PRICE, answer="99元")
    before, part = Faq.load("index").ask("会员的价钱"), max(Path("index").glob("texts-*"))
    part.write_bytes(part.read_bytes()[:-1] + b"!")
    asked = cli("faq", "ask", "index", "会员的价钱", "--json")
    assert asked.json()["results"][0]["logit"] == pytest.approx(before["results"][0]["logit"], abs=0.05)
    assert "read again" in asked.stderr
    edit("add", "怎么开发票", "在订单页申请")
    assert "read again" not in cli("faq", "ask", "index", "会员").ok().stderr and answers()[PRICE] == "99元"


def test_the_entries_can_be_saved_from_an_index_whose_model_is_damaged(cli, download):
    next(Path("index").glob("model-*/head.onnx")).write_bytes(b"")
    download()
    assert PRICE in [row[0] for row in openpyxl.load_workbook("all.xlsx").active.values]


def test_the_history_tells_each_step_and_an_undo_asks_before_it_takes_later_work(cli, build):
    checks = write_pairs("checks.tsv", [("query", "answer"), (REFUND, "点退款按钮")])
    build(ROWS, "--check", checks).ok()
    edit("remove", REFUND)
    edit("update", PRICE, answer="99元")
    edit("update", PRICE, answer="199元", wordings=[PRICE, "会员价"])
    steps = cli("faq", "history", "index", "--json").json()
    assert [(each["step"], each["source"]) for each in steps] == [
        (4, "python"),
        (3, "python"),
        (2, "python"),
        (1, "build faq.tsv"),
    ]
    assert (steps[2]["checks"]["before"]["right"], steps[2]["checks"]["right"]) == (1, 0)
    assert "Removed “怎么申请退款”" in cli("faq", "history", "index").ok().stdout
    assert "“99元” → “199元”" in cli("faq", "undo", "index", 3).refusal() and answers()[PRICE] == "199元"
    cli("faq", "undo", "index", 2).ok()
    assert "undone already" in cli("faq", "undo", "index", 2).refusal()
    cli("faq", "undo", "index", 3, "--yes").ok()
    assert list(answers().items()) == ROWS[1:] and Faq.load("index").entries[2].wordings == (PRICE, "会员价")
    assert Faq.load("index").undo(6)["undoes"] == 6 and answers()[PRICE] == "199元"
    assert [Faq.load("index").undo()["undoes"] for _ in range(2)] == [4, 3] and answers() == dict(ROWS[1:])


def test_a_build_that_was_undone_can_be_made_again(cli, build):
    build(ROWS).ok()
    for _ in range(2):
        assert len(build([*ROWS[:2], (PRICE, "99元"), ("怎么开发票", "找客服")]).json()["changes"]) == 3
        cli("faq", "undo", "index").ok()
        assert list(answers().items()) == ROWS[1:]


def test_an_index_of_format_2_takes_the_sheet_that_it_was_downloaded_as(cli):
    shutil.copytree(ROOT / "tests" / "fixtures" / "index-2", "index")
    before, ids = answers(), [each.id for each in Faq.load("index").entries]
    rows = [
        ("标准问", "相似问", "答案", "客户消息 messages"),
        (REFUND, "", "点退款按钮", "我要退钱"),
        (ADDRESS, "", "找客服", ""),
    ]
    rows += [("怎么开发票", "", "在订单页申请", ""), ("（未涵盖 not covered）", "", "无", "有实体店吗")]
    report = cli("faq", "build", write_pairs("old.tsv", rows), "--out", "index", "--json").json()
    faq = Faq.load("index")
    assert answers() == before | {ADDRESS: "找客服"} and len(report["changes"]) == 1
    assert faq.decisions == {"我要退钱": 0, "有实体店吗": None} and [each.id for each in faq.entries] == ids
    assert not any(
        "我要退钱".encode() in content
        for name, content in folder_content("index").items()
        if not str(name).startswith(("messages-", "log-"))
    )
