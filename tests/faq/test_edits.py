"""No edit is lost."""

import shutil
import threading
from pathlib import Path

import pytest

from letdgl import Faq, LetdglError
from letdgl.runtime.onnx.exported import Export
from letdgl_faq.index.open_index import Index
from tests.support.samples import ROOT, folder_content, write_pairs

ROWS = [
    ("question", "answer"),
    ("怎么申请退款", "点退款按钮"),
    ("怎么修改地址", "在订单页修改"),
    ("苹果手机保修吗", "保修一年"),
]
FIXTURES = ROOT / "tests" / "fixtures"


def answers(index="index"):
    return {entry.wordings[0]: entry.answer for entry in Faq.load(index).entries}


def holds(folder, text):
    return any(text.encode() in content for content in folder_content(folder).values())


@pytest.fixture
def edited(build):
    build(ROWS, "--precision-target", 0.95).ok()
    faq = Faq.load("index")
    faq.add("怎么开发票", "在订单页申请")
    faq.remove("苹果手机保修吗")
    faq.update("怎么修改地址", answer="请联系客服")
    faq.save()
    return {"怎么申请退款": "点退款按钮", "怎么修改地址": "请联系客服", "怎么开发票": "在订单页申请"}


def test_a_rebuild_keeps_the_edits_and_the_target_and_names_what_the_sheet_contradicts(build, edited):
    for _ in range(2):
        report = build([*ROWS, ("怎么注销账号", "在设置里注销")]).json()
        assert answers() == edited | {"怎么注销账号": "在设置里注销"} and report["precision_target"] == 0.95
        conflicts = [(each["question"], each["kind"]) for each in report["conflicts"]]
        assert conflicts == [("怎么修改地址", "answer"), ("苹果手机保修吗", "removed")]


def test_the_sheet_changes_what_no_edit_touched_and_may_be_preferred(build, edited):
    changed = [ROWS[0], ("怎么申请退款", "打电话退款"), *ROWS[2:]]
    build(changed).ok()
    assert answers() == edited | {"怎么申请退款": "打电话退款"}
    assert build(changed, "--prefer-sheet").json()["conflicts"] == []
    assert answers() == dict(changed[1:]) | {"怎么开发票": "在订单页申请"}


@pytest.mark.parametrize("name", ["all.xlsx", "all.csv", "all.tsv", "all.jsonl"])
def test_the_written_sheet_builds_the_same_faq(cli, model, edited, name):
    with Faq.load("index").editing() as faq:
        faq.add("=1+1等于几", "-5度\n第二行", {"分类": "杂"})
        faq.learn([("钱能退吗\n急", "点退款按钮"), ("在招人吗", None)])
    cli("faq", "sheet", "index", "--out", name).ok()
    for out in ("fresh", "index"):
        again = Faq.build(name, out, run=model)
        assert [(e.wordings, e.answer) for e in again.entries] == [
            (e.wordings, e.answer) for e in faq.entries
        ]
        assert [e.id for e in again.entries] == [e.id for e in faq.entries] and again.report[
            "conflicts"
        ] == []
        assert again.decisions == (faq.decisions if out == "index" else {})
        assert {name for entry in again.entries for name in entry.extra} == {"分类"}


def test_trial_corrections_are_never_saved(build):
    build(ROWS, "--words", write_pairs("stored.tsv", [("退款", "same", "退钱")])).ok()
    faq = Faq.load("index", words=write_pairs("trial.tsv", [("地址", "same", "住址")]))
    faq.add("怎么开发票", "在订单页申请")
    faq.save()
    assert faq.ask("怎么修改住址")["results"][0]["is_exact"]
    saved = Faq.load("index")
    assert [saved.ask(query)["results"][0]["is_exact"] for query in ("怎么申请退钱", "怎么修改住址")] == [
        True,
        False,
    ]


def test_a_known_wording_with_a_new_answer_has_that_answer_only(build):
    build(ROWS).ok()
    faq = Faq.load("index")
    faq.add("怎么申请退款", "打电话退款")
    assert faq.ask("怎么申请退款")["answer"] == "打电话退款"
    assert "点退款按钮" not in [entry.answer for entry in faq.entries]


def test_an_export_replaces_only_an_unchanged_export_of_the_same_index(cli, build):
    build(ROWS).ok(), build(ROWS[:2], out="other").ok()
    before = folder_content("other")
    assert "left as it is" in cli("export", "index", "--out", "other").refusal()
    assert folder_content("other") == before
    cli("export", "index", "--out", "copy").ok(), cli("export", "index", "--out", "copy").ok()
    with Faq.load("copy").editing() as faq:
        faq.add("怎么开发票", "在订单页申请")
    assert "left as it is" in cli("export", "index", "--out", "copy").refusal()


def test_an_indexs_export_is_not_in_another_precision_than_was_asked_for(cli, build, model):
    build(ROWS).ok()
    other = {"int8": "fp32", "fp32": "int8"}[Export(model).index.precision]
    assert "faq build" in cli("export", "index", "--out", "copy", "--precision", other).refusal()


def test_an_export_holds_no_removed_wording_and_neither_holds_a_path(cli, build):
    build(ROWS, "--words", write_pairs("private-name.tsv", [("退款", "same", "退钱")]).resolve()).ok()
    assert holds("index", "苹果手机保修吗")
    with Faq.load("index").editing() as faq:
        faq.remove("保修一年")
    cli("export", "index", "--out", "copy").ok()
    for text in ("苹果手机保修吗", "保修一年", "private-name", str(Path.cwd())):
        assert not holds("copy", text)
    assert not holds("index", "private-name") and not holds("index", str(Path.cwd()))


def test_all_is_written_inside_the_folder_and_reading_writes_nothing(build):
    """As a mount point and a read-only folder need."""
    Path("mount/index").mkdir(parents=True)
    outside, inode = Path("mount").stat().st_mtime_ns, Path("mount/index").stat().st_ino
    build(ROWS, out="mount/index").ok()
    with Faq.load("mount/index").editing() as faq:
        faq.remove("保修一年")
    assert (Path("mount").stat().st_mtime_ns, Path("mount/index").stat().st_ino) == (outside, inode)
    before = {path: path.stat().st_mtime_ns for path in Path("mount").rglob("*")}
    assert Faq.load("mount/index").ask("怎么申请退款")["is_match"]
    assert {path: path.stat().st_mtime_ns for path in Path("mount").rglob("*")} == before


def test_editing_does_not_drop_what_is_unsaved(build):
    build(ROWS).ok()
    faq = Faq.load("index")
    faq.remove("保修一年")
    with pytest.raises(LetdglError, match="not saved"), faq.editing():
        pass
    assert len(faq.entries) == 2


def test_editors_at_the_same_time_lose_nothing(build):
    build(ROWS).ok()

    def add(number, faq):
        with faq.editing() as latest:
            latest.add(f"第{number}个问题", f"第{number}个答案")

    threads = [threading.Thread(target=add, args=(number, Faq.load("index"))) for number in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(answers()) == 3 + 4


def test_an_index_of_format_1_opens_with_its_edits_and_corrections_and_keeps_them(cli):
    """It was built from ROWS, and then one entry was added and one removed."""
    shutil.copytree(FIXTURES / "index-1-edited", "index")
    for _ in range(2):
        assert answers() == dict(ROWS[1:3]) | {"怎么开发票": "在订单页申请"}
        assert Faq.load("index").ask("怎么申请退钱")["results"][0]["is_exact"]
        report = cli("faq", "build", write_pairs("faq.tsv", ROWS), "--out", "index", "--json").json()
        assert report["precision_target"] == 0.95
    assert not holds("index", "words.tsv")


def test_an_index_of_format_2_opens_whole():
    faq = Faq.load(shutil.copytree(FIXTURES / "index-2", "index"))
    assert answers() == dict(ROWS[1:3]) | {"怎么开发票": "在订单页申请"}
    assert (
        faq.decisions == {"我要退钱": 0, "有实体店吗": None}
        and [each.is_right for each in Index.load(Path("index")).snapshot.outcomes].count(True) == 1
    )
    assert faq.ask("怎么申请退钱")["results"][0]["is_exact"] and faq.ask("我要退钱")["answer"] == "点退款按钮"
    assert len(faq.review(1000)) == 55
    assert Faq.build(write_pairs("faq.tsv", ROWS), "index").report["messages"] == 63 and len(answers()) == 3
