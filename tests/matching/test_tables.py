import json
from pathlib import Path

import openpyxl
import pytest

from letdgl import Matcher
from tests.support.samples import DEMO, INPUTS, write_pairs


def test_predict_keeps_other_columns_the_order_and_skipped_rows(cli, tiny_run):
    Path("in.csv").write_text(
        "id,问题1,问题2,score\n007,怎么申请退款呢,如何退款,x\n8,,好,y\n9,你好,您好,z\n", encoding="utf-8"
    )
    cli("predict", tiny_run, "in.csv", "--skip-bad-rows", "--out", "out.jsonl").ok()
    rows = [
        list(json.loads(line).values()) for line in Path("out.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    matcher = Matcher.load(tiny_run)
    first, last = matcher.predict([("怎么申请退款呢", "如何退款"), ("你好", "您好")])
    assert rows == [
        [
            "007",
            "怎么申请退款呢",
            "如何退款",
            "x",
            pytest.approx(first, abs=1e-6),
            int(first >= matcher.threshold),
        ],
        ["8", "", "好", "y", None, None],
        ["9", "你好", "您好", "z", pytest.approx(last, abs=1e-6), int(last >= matcher.threshold)],
    ]
    assert "input file" in cli("predict", tiny_run, "in.csv", "--out", "in.csv").refusal()


def test_predict_reads_a_cache_as_it_reads_the_file(cli, tiny_run, tiny_cache):
    printed = cli("predict", tiny_run, tiny_cache).ok().stdout
    assert printed == cli("predict", tiny_run, DEMO / "dev.tsv").ok().stdout
    assert printed.startswith("text_a\ttext_b\tlabel\tscore\tprediction\n") and printed.count("\n") == 61


def test_a_formula_stays_text_in_a_spreadsheet(cli, tiny_run):
    cli("predict", tiny_run, INPUTS / "hard-text.tsv", "--out", "out.xlsx").ok()
    cell = openpyxl.load_workbook("out.xlsx").active["B6"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_rank_says_no_match_below_the_threshold(cli, tiny_run):
    rows = write_pairs(
        "list.tsv", [("question", "answer"), ("快递到哪了", "查物流"), ("怎么申请退款", "点退款")]
    )
    command = ["rank", tiny_run, "如何申请退款", rows, "--shortlist", 1, "--top", 1]
    found = cli(*command, "--threshold", 0, "--json").json()
    assert (
        found["is_match"]
        and found["results"][0]["text"] == "怎么申请退款"
        and found["results"][0]["extra"] == {"answer": "点退款"}
    )
    assert "no match" in cli(*command, "--threshold", 1).ok().stdout.lower()
    assert "no match" not in cli(*command, "--threshold", 0).ok().stdout.lower()


def test_predict_writes_a_row_for_each_pair_of_a_triplet(cli, tiny_run):
    lines = cli("predict", tiny_run, INPUTS / "pairs" / "query-pos-neg.jsonl").ok().stdout.splitlines()
    assert (lines[0], len(lines)) == ("text_a\ttext_b\tlabel\tscore\tprediction", 10)
    assert lines[2].startswith("借书证丢了怎么办\t图书馆几点开门\t0\t")
