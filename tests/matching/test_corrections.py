from pathlib import Path

import pandas as pd
import pytest

from letdgl import LetdglError, Matcher
from letdgl.tables.pairs import read_pairs
from tests.support.samples import DEMO, write_pairs

WORDS = [
    ("快递", "same", "SF"),
    ("SF", "同义", "丰丰速递"),
    ("总馆", "different", "分馆"),
    ("花呗分期", "term", ""),
    ("呗分", "term", ""),
]


@pytest.fixture(scope="module")
def plain(trained_aligned_run):
    return Matcher.load(trained_aligned_run, precision="fp32")


@pytest.fixture(scope="module")
def corrected(trained_aligned_run):
    words = pd.DataFrame(WORDS, columns=["词", "关系", "另一词"])
    return Matcher.load(trained_aligned_run, precision="fp32", words=words)


def test_words_that_are_the_same_score_as_one_word(plain, corrected):
    pairs = [
        ("可以发快递吗", "可以发ｓｆ吗"),
        ("可以发快递吗", "可以发丰丰速递吗"),
        ("可以发快递吗", "可以发快递吗"),
    ]
    assert corrected.predict(pairs) == pytest.approx([plain.predict(pairs[2])] * 3, abs=1e-5)
    assert plain.predict(pairs[1]) < plain.predict(pairs[2]) - 1e-3
    found = corrected.explain(*pairs[1])
    marked = [word for text in (found.a, found.b) for word in text.words if word.correction == "same"]
    assert [(word.text, word.read_as) for word in marked] == [("快递", None), ("丰丰速递", "快递")]


@pytest.mark.parametrize("pair", [("总馆几点开门", "分馆几点开门"), ("从总馆到分馆", "从分馆到总馆")])
def test_words_that_are_different_stop_a_match(corrected, pair):
    found = corrected.explain(*pair)
    costliest = max(found.a.words, key=lambda word: word.cost)
    assert found.score < 0.01 and costliest.correction == "different"
    assert {costliest.text, found.b.words[costliest.partner].text} == {"总馆", "分馆"}


def test_a_word_opposite_itself_is_no_conflict(corrected):
    found = corrected.explain("总馆和分馆几点开门", "总馆和分馆几点开")
    assert not any(word.correction == "different" for word in found.a.words)


def test_a_term_joins_the_lattice_and_the_longer_wins(corrected):
    words = corrected.explain("用花呗分期付", "你好").a.words
    assert [(word.text, word.correction) for word in words if "user" in word.segmenters] == [
        ("花呗分期", "term")
    ]


def test_pairs_without_those_words_do_not_move(plain, corrected):
    pairs = [pair[:2] for pair in read_pairs(DEMO / "dev.tsv").pairs if "快递" not in pair.a + pair.b]
    assert (plain.predict(pairs) == corrected.predict(pairs)).all()


def test_every_command_follows_them(cli, aligned_run):
    words = ["--words", write_pairs("words.tsv", WORDS)]
    pairs = write_pairs("pairs.tsv", [("总馆几点开门", "分馆几点开门", 0), ("发快递吗", "发SF吗", 1)])
    Path("list.txt").write_text("总馆几点开门\n分馆几点开门\n发快递吗\n发SF吗\n", encoding="utf-8")
    assert cli("eval", aligned_run, pairs, "--json").json()["accuracy"] < 1
    assert cli("eval", aligned_run, pairs, *words, "--json").json()["accuracy"] == 1
    assert [line[-1] for line in cli("predict", aligned_run, pairs, *words).ok().stdout.splitlines()[1:]] == [
        "0",
        "1",
    ]
    assert (
        cli("rank", aligned_run, "总馆几点开门", "list.txt", *words, "--json").json()["results"][-1][
            "corpus_id"
        ]
        == 1
    )
    assert "your correction: not 分馆" in cli("explain", aligned_run, "总馆", "分馆", *words).ok().stdout


def test_a_contradiction_names_its_rows(aligned_run):
    write_pairs("words.tsv", [*WORDS, ("丰丰速递", "different", "快递")])
    with pytest.raises(LetdglError, match=r"line 6 calls .* different, but by .*line 2 and .*line 1"):
        Matcher.load(aligned_run, words="words.tsv")


def test_the_papers_model_takes_none(tiny_run):
    with pytest.raises(LetdglError, match="need the aligned model"):
        Matcher.load(tiny_run, words=write_pairs("words.tsv", WORDS))
