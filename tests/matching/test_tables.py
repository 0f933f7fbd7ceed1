import json
from pathlib import Path

import openpyxl
import pytest

from letdgl import Matcher
from letdgl.matching.tables import Faq
from letdgl.tables.entries import Entry
from letdgl.tables.pairs import Pair
from tests.support.samples import DEMO, INPUTS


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
    command = ["rank", tiny_run, "如何申请退款", DEMO / "faq.tsv", "--shortlist", 1, "--top", 1]
    found = cli(*command, "--threshold", 0, "--json").json()
    assert (
        found["is_match"]
        and found["results"][0]["text"] == "怎么申请退款"
        and found["results"][0]["extra"]["answer"]
    )
    assert "no match" in cli(*command, "--threshold", 1).ok().stdout.lower()
    assert "no match" not in cli(*command, "--threshold", 0).ok().stdout.lower()


def test_ranking_figures_of_a_small_case():
    class FixedOrder:
        threshold = 0.5

        def rank(self, query, texts, **_):
            return [{"corpus_id": 0, "score": 0.1 if query == "丙" else 0.9}, {"corpus_id": 1, "score": 0.0}]

    entries = [Entry("一", {"answer": "壹"}), Entry("二", {"answer": "贰"}), Entry("三", {"answer": "叁"})]
    queries = [Pair("甲", "一", None), Pair("乙", "贰", None), Pair("丙", "三", None)]
    expected = {
        "queries": 3,
        "top_1": 1 / 3,
        "mrr": 0.5,
        "shortlist": 2,
        "shortlist_recall": 2 / 3,
        "no_match": 1 / 3,
    }
    assert Faq(FixedOrder(), entries, 2).measure(queries) == pytest.approx(expected)


def test_right_answers_must_be_in_the_list(cli, tiny_run):
    found = cli(
        "rank", tiny_run, DEMO / "queries.tsv", DEMO / "faq.tsv", "--answers", "--shortlist", 99, "--json"
    ).json()
    assert (found["queries"], found["shortlist"], found["shortlist_recall"]) == (15, 25, 1)
    Path("queries.tsv").write_text("query\tquestion\n如何退款\t没有这一条\n", encoding="utf-8")
    assert "没有这一条" in cli("rank", tiny_run, "queries.tsv", DEMO / "faq.tsv", "--answers").refusal()
