import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from letdgl import Matcher
from letdgl.errors import LetdglError
from letdgl.matching import duplicates
from letdgl.models.scorer import Scorer
from letdgl.tables.pairs import holds_pairs, read_pairs
from tests.support.samples import DEMO, write_pairs


def stems(count):
    texts = dict.fromkeys(pair.a for pair in read_pairs(DEMO / "train.tsv").pairs if len(pair.a) > 9)
    return list(texts)[:count]


def cells_of(path):
    return [tuple(line.split("\t")) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def judged_by(monkeypatch, is_match):
    """Puts a rule in the model's place, and gives the pairs that it is asked about."""
    asked = []

    def score(_model, table, **_):
        pairs = table.graphs.texts[table.members].tolist()
        asked.extend(pairs)
        return np.array([float(is_match(*pair)) for pair in pairs])

    monkeypatch.setattr(Scorer, "probabilities", score)
    return asked


@pytest.mark.parametrize("run", ["aligned_run", "tiny_run"])
def test_groups_are_found_without_scoring_all_pairs(request, monkeypatch, run):
    texts = [stem + ending for ending in ("啊", "呢", "呀") for stem in stems(60)]
    asked = judged_by(monkeypatch, lambda a, b: a[:-1] == b[:-1])
    groups = Matcher.load(request.getfixturevalue(run)).duplicates(texts)
    assert groups == [[row, row + 60, row + 120] for row in range(60)] and len(asked) < 5 * len(texts)


def test_a_chain_of_matches_is_not_one_group(aligned_run, monkeypatch):
    judged_by(monkeypatch, lambda a, b: abs(int(a) - int(b)) == 1)
    groups = Matcher.load(aligned_run).duplicates(list("12345678"))
    assert groups and all(b - a == 1 for group in groups for a, b in combinations(group, 2))


def test_the_table_keeps_other_columns_and_users_text_stays_text(cli, aligned_run):
    rows = [
        ("id", "问题"),
        ("a", "=怎么退款"),
        ("b", "🦩"),
        ("c", "=怎麼退款"),
        ("d", "🪗"),
        ("e", "=怎么退款"),
    ]
    cli(
        "duplicates", aligned_run, write_pairs("texts.tsv", rows), "--threshold", 0.95, "--out", "groups.xlsx"
    ).ok()
    sheet = openpyxl.load_workbook("groups.xlsx").active
    header, *found = sheet.values
    assert header == ("group", "row", *rows[0], "score", "keep")
    assert [row[:4] for row in found] == [(1, row, *rows[row]) for row in (1, 3, 5)]
    assert [row[5] for row in found] == [1, 0, 0] and found[1][4] >= 0.95 and found[2][4] == 1
    assert sheet["D2"].data_type == "s"
    assert (
        "input file"
        in cli("duplicates", aligned_run, "texts.tsv", "--out", Path("texts.tsv").resolve()).refusal()
    )


def test_a_model_can_be_loaded_after_the_search_is_imported():
    subprocess.run([sys.executable, "-c", "import letdgl.matching.duplicates, onnxruntime"], check=True)


def test_few_texts_give_no_groups(aligned_run):
    matcher = Matcher.load(aligned_run)
    assert matcher.duplicates([]) == matcher.duplicates(["你好"]) == []


def test_the_central_row_is_kept_and_every_dropped_row_matches_its_kept_one(aligned_run, monkeypatch):
    judged_by(monkeypatch, lambda a, b: abs(int(a) - int(b)) <= 2)
    matcher = Matcher.load(aligned_run)
    assert [row["duplicate_of"] for row in matcher.deduplicate(list("14231"))] == [2, 2, None, 2, 2]
    for seed in range(5):
        numbers = np.random.default_rng(seed).integers(1, 12, 14)
        found = matcher.deduplicate(map(str, numbers))
        assert not all(row["keep"] for row in found)
        for number, row in zip(numbers, found, strict=True):
            kept = row["duplicate_of"]
            assert row["keep"] or (found[kept]["keep"] and abs(numbers[kept] - number) <= 2)


def test_the_cleaned_table_keeps_its_order_its_columns_and_skipped_rows(cli, aligned_run):
    rows = [("id", "问题"), ("a", "怎么退款"), ("b", ""), ("c", "快递到哪了"), ("d", "怎么退款？")]
    source = write_pairs("texts.tsv", rows)
    cli("duplicates", aligned_run, source, "--skip-bad-rows", "--cleaned", "clean.tsv").ok()
    assert cells_of("clean.tsv") == rows[:4]
    assert "input file" in cli("duplicates", aligned_run, source, "--cleaned", source).refusal()
    assert (
        "one file" in cli("duplicates", aligned_run, source, "--cleaned", "x.csv", "--out", "x.csv").refusal()
    )


@pytest.mark.parametrize("header", [[("id", "问题", "答案")], []], ids=["named", "bare"])
def test_a_duplicate_with_another_answer_stays_and_is_named(cli, aligned_run, header):
    answers = ["点按钮", "找客服", "点按钮 ", "找客服", ""]
    rows = [(f"{at}0", "怎么退款" + "？" * at, answer) for at, answer in enumerate(answers)]
    flags = ["--columns", 2, "--cleaned", "clean.tsv", "--out", "groups.tsv"]
    done = cli("duplicates", aligned_run, write_pairs("texts.tsv", header + rows), *flags).ok()
    assert cells_of("clean.tsv")[1:] == rows[:2] and "and stay: 2." in done.stderr
    assert [row[-1] for row in cells_of("groups.tsv")[1:]] == list("11000")


@pytest.mark.parametrize("run", ["aligned_run", "tiny_run"])
def test_new_texts_are_found_in_every_part_of_an_old_list(request, monkeypatch, run):
    monkeypatch.setattr(duplicates, "_OLD_ROWS_AT_A_TIME", 10)
    judged_by(monkeypatch, lambda a, b: a[:-1] == b[:-1])
    matcher, texts = Matcher.load(request.getfixturevalue(run)), stems(60)
    old = [text + "啊" for text in texts[:55]]
    new = [texts[3] + "呢", texts[57] + "呢", texts[57] + "呢", texts[54] + "呢", old[20]]
    assert [row["duplicate_of"] for row in matcher.deduplicate(new, against=old)] == [3, None, None, 54, 20]
    assert matcher.deduplicate(new[:1], against=old[3:4]) == [{"keep": False, "duplicate_of": 0, "score": 1}]
    assert matcher.deduplicate(new[:1], against=[]) == [{"keep": True, "duplicate_of": None, "score": None}]


def test_a_pair_leaks_when_both_its_texts_match_in_either_order(cli, aligned_run, monkeypatch):
    judged_by(monkeypatch, lambda a, b: a.rstrip("？") == b.rstrip("？"))
    train = [("怎么退款", "如何申请退款", "1"), ("快递到哪了", "今天天气好吗", "0")]
    test = [("今天天气好吗？", "快递到哪了", "1"), ("怎么退款", "密码忘记了", "0"), train[0]]
    flags = ["--against", write_pairs("train.tsv", train), "--out", "leaks.tsv", "--cleaned", "clean.tsv"]
    cli("duplicates", aligned_run, write_pairs("test.tsv", test), *flags).ok()
    header, *found = cells_of("leaks.tsv")
    assert header[:3] + header[4:7] == ("row", "text_a", "text_b", "score", "old_row", "old_text_a")
    assert [row[:4] + row[5:] for row in found] == [
        ("1", *test[0], "2", *train[1]),
        ("3", *test[2], "1", *train[0]),
    ]
    assert [pair[:3] for pair in read_pairs("clean.tsv").pairs] == [(*test[0][:2], 1), (*test[1][:2], 0)]
    assert (
        "input file" in cli("duplicates", aligned_run, "test.tsv", *flags[:2], "--out", "train.tsv").refusal()
    )
    mixed = cli("duplicates", aligned_run, "test.tsv", *flags, "--against-columns", "1")
    assert "test.tsv holds pairs" in mixed.refusal()

    matcher, frame = Matcher.load(aligned_run), pd.DataFrame(test, columns=["text_a", "text_b", "label"])
    old = [row[:2] for row in train]
    assert [row["duplicate_of"] for row in matcher.deduplicate(frame, against=old)] == [1, None, 0]
    assert matcher.duplicates([*old, old[0][::-1]]) == [[0, 2]]
    with pytest.raises(LetdglError, match="both hold pairs"):
        matcher.deduplicate(["怎么退款"], against=old)


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        (("句子1", "句子2"), ("怎么退款", "如何退款"), True),
        (("query", "title", "label"), ("怎么退款", "如何退款", "1"), True),
        (None, ("怎么退款", "如何退款", "1"), True),
        (None, ("怎么退款", "在订单页申请"), False),
        (("问题", "答案", "是否启用"), ("怎么退款", "在订单页申请", "是"), False),
        (("text", "label"), ("怎么退款", "1"), False),
    ],
)
def test_a_list_with_answers_or_labels_is_no_pair_file(header, row, expected):
    assert holds_pairs(write_pairs("table.tsv", [header] * bool(header) + [row] * 4)) == expected
