import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from letdgl import Faq, LetdglError
from letdgl_faq.encoding.texts import TextEncoder
from letdgl_faq.index import parts as saving
from letdgl_faq.store.migrations import read_manifest
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import LIBRARY_FAQ, folder_content, write_pairs

TOPICS = ["申请退款", "修改地址", "苹果手机", "预约医生", "火车车票", "考试报名", "忘记密码", "天气预报"]
FORMS = ["怎么{}", "{}在哪里", "我想{}", "请问{}呢", "{}可以吗", "关于{}"]
ROWS = [("question", "answer"), *((form.format(topic), topic) for topic in TOPICS for form in FORMS)]


@pytest.fixture
def read_texts(monkeypatch):
    texts, encode = [], TextEncoder.token_states
    monkeypatch.setattr(
        TextEncoder, "token_states", lambda self, given: texts.extend(given) or encode(self, given)
    )
    return texts


def logits(index, query="申请退款的地址"):
    return [each["logit"] for each in Faq.load(index).ask(query)["results"]]


def test_a_rebuild_reads_only_what_changed_and_equals_a_fresh_build(build, read_texts):
    assert build(ROWS).json()["read"] == 48
    read_texts.clear()
    edited = [*ROWS[:-1], ("快递到哪了", "快递")]
    assert build(edited).json()["read"] == 1 and set(read_texts) & {row[0] for row in edited} == {
        "快递到哪了"
    }
    build(edited, out="fresh").ok()
    assert logits("index") == pytest.approx(logits("fresh"), abs=1e-2)
    assert len(list(Path("index").glob("entries-*"))) == 1


def test_a_correction_rereads_only_the_wordings_that_it_touches_and_is_kept(build):
    build(ROWS).ok()
    assert (
        build(ROWS, "--words", write_pairs("words.tsv", [("火车车票", "same", "车票")])).json()["read"] == 6
    )
    again = build(ROWS)
    assert again.json()["read"] == 0 and "Keeping the index's 1 corrections" in again.stderr


def test_a_rebuild_keeps_its_model_until_the_recipe_changes(cli, recipe_flags):
    command = ["faq", "build", LIBRARY_FAQ, "--out", "index", "--json"]
    reads = [
        cli(*command, *flags).json()["read"]
        for flags in (recipe_flags, recipe_flags, [], ["--segmenters", "jieba"])
    ]
    assert reads == [9, 0, 0, 9] and len(list(Path("index").glob("model-*"))) == 1


@pytest.mark.slow
def test_a_model_that_windows_would_not_delete_does_not_stop_a_rebuild(cli, recipe_flags, monkeypatch):
    command, unlink = ["faq", "build", LIBRARY_FAQ, "--out", "index", *recipe_flags], os.unlink
    cli(*command).ok()
    first = logits("index")
    mapped = {each.stat().st_ino for each in Path("index").glob("model-*/**/*.onnx*")}

    def unless_mapped(path, *, dir_fd=None):
        if os.stat(path, dir_fd=dir_fd).st_ino in mapped:
            raise PermissionError(13, "The process cannot access the file", path)
        unlink(path, dir_fd=dir_fd)

    with monkeypatch.context() as windows:
        windows.setattr(os, "unlink", unless_mapped)
        cli(*command, "--segmenters", "jieba").ok()
        assert len(list(Path("index").glob("model-*"))) == 2
        cli(*command).ok()
        assert logits("index") == pytest.approx(first, abs=1e-4)
    cli(*command, "--segmenters", "jieba").ok()
    assert len(list(Path("index").glob("model-*"))) == 1


def test_misfiled_wordings_and_overlapping_entries_are_listed(build):
    clean = build(ROWS).json()
    assert (clean["misfiled"], clean["overlaps"]) == ([], []) and clean["reaches_target"]
    report = build(
        [
            *ROWS,
            ("如何申请退款", "火车车票"),
            ("如何忘记密码", "找回"),
            ("忘记密码了", "找回"),
            ("怎么预约医生", "另一个"),
        ],
        "--yes",
    ).json()
    assert {"wording": "如何申请退款", "under": "怎么火车车票", "looks_like": "怎么申请退款"}.items() <= next(
        each for each in report["misfiled"] if each["wording"] == "如何申请退款"
    ).items()
    assert [each["wording"] for each in report["overlaps"]] == ["怎么预约医生", None]
    assert report["overlaps"][1]["questions"] == ["怎么忘记密码", "如何忘记密码"]


def test_siblings_do_not_overlap(build):
    siblings = [
        "怎么开通短信通知",
        "怎么关闭短信通知",
        "零钱宝怎么转入",
        "零钱宝怎么转出",
        "3号楼怎么走",
        "5号楼怎么走",
    ]
    assert build([*ROWS, *((each, f"{each}的答案") for each in siblings)]).json()["overlaps"] == []


def test_the_build_says_which_lexicon_it_used_and_fetches_none(cli, tiny_encoder, recipe_flags):
    command = ["faq", "build", LIBRARY_FAQ, "--encoder", tiny_encoder, "--out", "index"]
    assert "Lexicon: none." in cli(*command).ok().stdout
    assert [cli(*command, *flags, "--json").json()["lexicon"] for flags in (recipe_flags, [])] == [
        "sample"
    ] * 2


def test_a_higher_precision_target_raises_the_threshold(build):
    low, usual, high = (
        build(ROWS[:4], "--precision-target", each).json()["threshold"] for each in (0.8, 0.9, 0.97)
    )
    assert 0.5 < low < usual < high < 1


def test_each_build_says_which_test_questions_it_fixed_and_broke(build):
    checks = [("query", "answer"), ("怎么申请退款", "申请退款"), ("快递到哪了", "修改地址"), ("怎么退货", "")]
    first = build(ROWS, "--check", write_pairs("checks.tsv", checks)).json()["checks"]
    assert first == {"questions": 3, "right": 2, "wrong": 0, "before": None, "fixed": [], "broken": []}
    second = build([*ROWS, ("快递到哪了", "修改地址"), ("怎么退货", "申请退款")]).json()["checks"]
    assert second["fixed"] == [{"query": "快递到哪了", "before": None, "now": "怎么修改地址"}]
    assert (
        second["broken"] == [{"query": "怎么退货", "before": None, "now": "怎么申请退款"}]
        and second["wrong"] == 1
    )


def test_entries_are_added_removed_and_saved(library_index, read_texts):
    shutil.copytree(library_index, "index")
    faq, other = Faq.load("index"), Faq.load("index")
    faq.add(["有没有自习室", "哪里能自习"], "在三楼。", {"楼层": 3})
    faq.add("卡找不到了", "请到一楼服务台补办。")
    faq.remove("图书馆几点开门")
    assert len(Faq.load("index").entries) == 3
    faq.save()
    assert sorted(read_texts) == ["卡找不到了", "哪里能自习", "有没有自习室"]
    saved = Faq.load("index")
    assert saved.entries == faq.entries and [len(entry.wordings) for entry in saved.entries] == [4, 3, 2]
    assert saved.ask("哪里能自习") == faq.ask("哪里能自习") and saved.ask("哪里能自习")["results"][0][
        "extra"
    ] == {"楼层": "3"}
    with pytest.raises(LetdglError, match="No entry has"):
        faq.remove("图书馆几点开门")
    with pytest.raises(LetdglError, match="changed after it was loaded"):
        other.save()
    for name in ("在三楼。", "请到一楼服务台补办。"):
        faq.remove(name)
    faq.save()
    assert len(Faq.load("index").ask("书")["results"]) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
@pytest.mark.parametrize(
    ("point", "entries"),
    [
        (kill_at("letdgl_faq.store.folder.write_bytes", 2), 3),
        (kill_at("letdgl.storage.folders.write_text", 1), 3),
        (kill_at("letdgl_faq.store.folder.remove_partial_files", 1), 8),
    ],
)
def test_a_killed_rebuild_leaves_a_whole_index(cli, library_index, trained_aligned_run, point, entries):
    shutil.copytree(library_index, "index")
    command = ["faq", "build", write_pairs("faq.tsv", ROWS), "--run", trained_aligned_run, "--out", "index"]
    assert finish(start_child(*command, signal_at=point)) < 0
    faq = Faq.load("index")
    assert len(faq.entries) == entries and faq.ask(faq.entries[0].wordings[0])["is_match"]
    cli(*command).ok()
    left = {each.name for each in Path("index").iterdir()} - {"index.json", ".lock"}
    assert left == set(read_manifest(Path("index")).parts())


def test_a_reader_whose_index_is_replaced_meanwhile_gets_the_new_one(build, library_index, monkeypatch):
    shutil.copytree(library_index, "index")
    read_part = saving.read_part

    def replaced_first(*arguments):
        monkeypatch.setattr(saving, "read_part", read_part)
        build(ROWS).ok()
        return read_part(*arguments)

    monkeypatch.setattr(saving, "read_part", replaced_first)
    assert len(Faq.load("index").entries) == 8


def test_a_refused_build_changes_nothing(cli, build, library_index, tiny_run):
    shutil.copytree(library_index, "index")
    before = folder_content("index")
    contradiction = write_pairs("words.tsv", [("甲", "same", "乙"), ("甲", "different", "乙")])
    for flags, message in (
        (["--words", contradiction], "line 2"),
        (["--precision-target", 90], "such as 0.9"),
        (["--run", tiny_run], "is no aligned model"),
        (["--segmenters", "chars"], "brings its own recipe"),
    ):
        assert message in build(ROWS, *flags).refusal()
    assert "not a letdgl index" in build(ROWS, out=".").refusal()
    assert folder_content("index") == before


@pytest.mark.parametrize("part", ["entries-*", "history-*", "index.json", "model-*/head.onnx"])
def test_a_flipped_bit_is_found(cli, library_index, part):
    path = next(Path(shutil.copytree(library_index, "index")).glob(part))
    content = bytearray(path.read_bytes())
    content[-9] ^= 1
    path.write_bytes(content)
    assert "is damaged" in cli("faq", "ask", "index", "书").refusal()


def test_eval_counts_as_its_keys_say_and_lists_what_an_edit_changed(cli, build):
    build([*ROWS[:13], ("快递到哪了", "快递")], out="before").ok()
    build([*ROWS[:19], ("怎么退货", "修改地址")]).ok()
    queries = [
        ("怎么申请退款", "申请退款"),
        ("怎么苹果手机", "苹果手机"),
        ("怎么退货", "申请退款"),
        ("快递到哪了", "快递"),
        ("？？？", ""),
    ]
    write_pairs("queries.tsv", [("query", "answer"), *queries])
    assert "not in the FAQ" in cli("faq", "eval", "index", "queries.tsv").refusal()
    found = cli("faq", "eval", "index", "queries.tsv", "--against", "before", "--json").json()
    figures = [found[key] for key in ("queries", "top_1", "answered", "precision", "abstain_auc")]
    assert figures == pytest.approx([5, 2 / 4, 3 / 5, 2 / 3, 1]) and found["tfidf"]["top_1"] == 0.5
    assert (found["wrong"], found["helped"]) == (1 / 5, 2 / 4)
    assert [each["query"] for each in found["against"]["mended"]] == ["怎么苹果手机"]
    assert {"query": "快递到哪了", "before": "快递到哪了", "now": None} in found["against"]["broken"]
    assert (found["misses"][0]["query"], found["misses"][0]["best"]) == ("怎么退货", "怎么修改地址")
    frame = pd.DataFrame(queries, columns=["query", "answer"])
    assert json.loads(json.dumps(Faq.load("index").eval(frame, against=Faq.load("before")))) == found
