"""The command, the DataFrames and the page name the same pairs."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from letdgl import GraphDataset
from letdgl.cache.repeats import pair_keys
from letdgl.tables.pairs import Pair
from letdgl.text.normalise import normalise
from tests.report.reading import follow, ready, texts
from tests.support.samples import ROOT, write_pairs

PLANTED = {
    "conflicts": ("conflict", "Conflicting labels", [0, 3]),
    "duplicates": ("duplicate", "Duplicates", [3, 5]),
    "truncated": ("truncated", "Truncated", [8]),
    "overlap": ("overlap", "Overlap", [6, 7]),
}


def found(cli, cache, *flags):
    return cli("inspect", cache, "--json", "--limit", 99, *flags).json()


@pytest.mark.parametrize("only", PLANTED)
def test_each_count_leads_to_exactly_its_pairs(cli, planted, open_page, only):
    (train, test), (column, line, expected) = planted, PLANTED[only]
    result = found(cli, train, "--overlap", test, "--only", only, "--out", "found.csv")
    assert [pair["index"] for pair in result["pairs"]] == expected and result["matches"] == len(expected)
    assert pd.read_csv("found.csv")["pair"].tolist() == expected
    assert GraphDataset(train).pairs(overlap=test).query(column).index.tolist() == expected
    cli("inspect", train, "--overlap", test, "--html", "page.html").ok()
    page = ready(open_page("page.html"))
    assert follow(page, page.locator("tr", has_text=line).get_by_role("link")) == expected


def test_a_repeat_and_a_leak_name_their_twin(cli, planted):
    train, test = planted
    summary = found(cli, train, "--overlap", test)
    assert [summary[key] for key in ("conflicts", "rows_in_conflict", "duplicates", "overlap")] == [
        1,
        2,
        2,
        2,
    ]
    assert [pair["duplicate_of"] for pair in found(cli, train, "--only", "duplicates")["pairs"]] == [0, 1]
    leaks = cli("inspect", train, "--overlap", test, "--only", "overlap", "--find", "減肥").ok().stdout
    assert leaks.count("Pair ") == 1 and "It is pair 2 of the other cache." in leaks
    frame = GraphDataset(train).pairs(GraphDataset(test))
    assert frame["overlap_with"].dropna().to_dict() == {6: 2, 7: 0}
    assert "--overlap CACHE" in cli("inspect", train, "--only", "overlap").refusal()


@pytest.mark.parametrize(
    ("a", "b", "is_same"),
    [
        ("你好吗", "你 好，吗？~", True),
        ("“红楼梦”", "《红楼梦》", True),
        ("1.5", "15", False),
        ("-5度", "5度", False),
        ("C++", "C", False),
        ("涨5%", "涨5", False),
        ("好👍", "好👎", False),
        ("？", "！", False),
    ],
)
def test_only_idle_punctuation_is_ignored(a, b, is_same):
    first, second = pair_keys([Pair(a, "甲"), Pair("甲", b)], normalise)
    assert (first == second) == is_same


def test_the_orders_and_the_tables_agree_with_the_lattices(cli, planted):
    train, _ = planted
    dataset, pairs = GraphDataset(train), found(cli, train, "--find", "")["pairs"]
    words = [pair["a"]["words"] + pair["b"]["words"] for pair in pairs]
    measures = {
        "coverage": [sum(bool(word["senses"]) for word in own) / len(own) for own in words],
        "disagreement": [sum(len(word["segmenters"]) == 1 for word in own) / len(own) for own in words],
        "length": [len(pair["a"]["tokens"] + pair["b"]["tokens"]) for pair in pairs],
    }
    for name, values in measures.items():
        assert dataset.pairs()[name].tolist() == pytest.approx(values) and len(set(values)) > 2
        in_order = [pair[name] for pair in found(cli, train, "--sort", name)["pairs"]]
        assert in_order == pytest.approx(sorted(values, reverse=name != "coverage"))

    uses = [(normalise(word["text"]), word) for own in words for word in own]
    table, summary = dataset.words().set_index("word"), found(cli, train)["words"]
    assert table["count"].to_dict() == Counter(form for form, _ in uses)
    assert table.loc["苹果", "senses"] == dict(uses)["苹果"]["senses"] and table.loc["苹果", "n_senses"] == 2
    assert (summary["distinct"], summary["distinct_with_senses"]) == (
        len(table),
        (table["n_senses"] > 0).sum(),
    )
    for name, figures in summary["segmenters"].items():
        assert figures["words"] == table[name].sum() == sum(name in word["segmenters"] for _, word in uses)
        assert dict(figures["commonest_of_its_own"]) == Counter(
            f for f, w in uses if w["segmenters"] == [name]
        )
    alike = sum(
        all(len(w["segmenters"]) == 2 for w in pair[side]["words"]) for pair in pairs for side in "ab"
    )
    assert summary["agreement"] == [{"segmenters": ["jieba", "thulac"], "texts": alike}]


def test_real_words_come_before_one_segmenters_fragments(cli, recipe_flags):
    rows = [("为什么", "有什么", 1)] * 5 + [("花钱", "zzqx", 0)]
    flags = ["--segmenters", "jieba,thulac", "--encoder", recipe_flags[-1], "--lexicon", "none"]
    cli("build", write_pairs("pairs.tsv", rows), "--out", "cache", *flags).ok()
    summary = found(cli, "cache")
    order = [word for word, _ in summary["words_without_senses"]]
    assert order[:2] == ["花钱", "么"] and summary["words"]["given_by"]["么"] == {"thulac": 10}


def test_how_far_shared_characters_tell_the_labels(cli, recipe_flags):
    rows = [("甲乙", "乙甲", 1), ("甲乙", "甲丙", 1), ("甲乙丙", "甲丁", 0), ("甲", "乙", 0), ("丙", "丁", 1)]
    cli("build", write_pairs("pairs.tsv", rows), "--out", "cache", *recipe_flags).ok()
    assert found(cli, "cache")["shared_characters_accuracy"] == 0.8


def test_two_caches_side_by_side(cli, recipe_flags, open_page):
    pairs = write_pairs("pairs.tsv", [("花呗还款", "苹果", 1), ("手机", "天气", 0), ("苹果", "退货", 0)])
    Path("terms.txt").write_text("呗还", encoding="utf-8")
    Path("own.jsonl").write_text(json.dumps({"word": "苹果", "senses": [["一部电影"]]}))
    cli("build", pairs, "--out", "before", *recipe_flags).ok()
    cli(
        "build", pairs, "--out", "after", *recipe_flags, "--user-dict", "terms.txt", "--lexicon", "own.jsonl"
    ).ok()
    compared = found(cli, "after", "--compare", "before", "--html", "page.html")["compare"]
    assert compared.pop("other") == found(cli, "before")
    assert compared == {
        "texts_in_both": 5,
        "texts_with_other_words": 1,
        "texts_with_other_senses": 1,
        "words_only_here": [["呗还", 1]],
        "words_only_there": [],
        "senses": [{"word": "苹果", "uses": 1, "only_here": [["一部电影"]], "only_there": []}],
    }
    shown = cli("inspect", "before", "--compare", "after").ok().stdout.partition("Recipes compared")[2]
    assert "user_terms" in shown and "tokenizer" not in shown and "{一部电影}" in shown
    page = ready(open_page("page.html"))
    assert follow(page, page.locator("tr", has_text="With other words").get_by_role("link")) == [0, 2]


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_an_earlier_releases_cache_is_inspected_whole(cli, open_page, release):
    shutil.copytree(ROOT / "tests" / "fixtures" / release / "cache", "cache")
    stored, whole = found(cli, "cache"), found(cli, "cache", "--recount")
    assert "--recount" in cli("inspect", "cache").ok().stdout and stored["words"] is None
    assert whole["words"]["distinct"] == len(GraphDataset("cache").words())
    assert all(stored[key] == whole[key] for key in stored.keys() - {"words", "words_without_senses"})
    cli("inspect", "cache", "--html", "page.html").ok()
    page = ready(open_page("page.html"))
    assert follow(page, page.locator(".headline").first) == list(range(stored["pairs"]))
    assert texts(page, ".text")[:2] == list(GraphDataset("cache").texts(0))


def test_a_notebook_gets_labels_slices_and_a_figure(planted):
    dataset = GraphDataset(planted[0])
    assert dataset.labels.tolist() == [label for _, label in dataset[:]] == [1, 0, 1, 0, 0, 0, 1, 1, 0, 0]
    assert [graph.num_nodes() for graph, _ in dataset[8:2:-3]] == [
        dataset[at][0].num_nodes() for at in (8, 5)
    ]
    assert "<desc>A: 苹果\nB: 手机</desc>" in dataset.show(-1)._repr_svg_()
