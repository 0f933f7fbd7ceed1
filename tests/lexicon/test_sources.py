import json
from pathlib import Path

import pytest

from letdgl.errors import LetdglError
from letdgl.lexicon.sources import load_lexicon
from letdgl.lexicon.vectors import read_vectors
from tests.support.samples import INPUTS, real_data


def write_lexicon(name, entries, *, ending="\n", start=""):
    lines = (
        json.dumps({"word": word, "senses": senses}, ensure_ascii=False) + ending for word, senses in entries
    )
    Path(name).write_bytes((start + "".join(lines)).encode())
    return name


def test_senses_with_the_same_sememes_count_once_and_words_are_normalised():
    name = write_lexicon("a.jsonl", [("ＩPhone", [["b", "a"], ["a", "b", "a"], []]), ("无", [])])
    assert list(load_lexicon([name]).entries()) == [("iphone", [["a", "b"]])]


def test_a_users_file_adds_senses_in_any_order():
    own = write_lexicon(
        "own.json", [("苹果", [["电影"]]), ("花呗", [["借入"]])], ending="\r\n\r\n", start="\ufeff"
    )
    merged = load_lexicon(["sample", own])
    senses = dict(merged.entries())
    assert len(senses["苹果"]) == 3 and ["电影"] in senses["苹果"] and senses["花呗"] == [["借入"]]
    assert merged.serialise() == load_lexicon([own, "sample"]).serialise()


def test_the_authors_indices_count_the_vector_files_rows_from_one():
    Path("sense_dict.json").write_text(json.dumps({"苹果": {"1": [1, 3], "2": [2]}}))
    Path("vec.txt").write_text("3 1\n树 0\n电脑 0\n水果 0\n", encoding="utf-8")
    assert list(load_lexicon(["sense_dict.json"], "vec.txt").entries()) == [
        ("苹果", [["树", "水果"], ["电脑"]])
    ]
    with pytest.raises(LetdglError, match="--sememe-vectors"):
        load_lexicon(["sense_dict.json"])
    Path("vec.txt").write_text("树 0\n电脑 0\n", encoding="utf-8")
    with pytest.raises(LetdglError, match="row past the 2"):
        load_lexicon(["sense_dict.json"], "vec.txt")


@pytest.mark.parametrize(
    ("senses", "message"),
    [
        ([[str(i)] for i in range(257)], "more than 256 senses"),
        ([[str(i) for i in range(129)]], "more than 128 sememes"),
        (["水果"], "line 1: not a lexicon entry"),
    ],
)
def test_a_bad_entry_is_refused(senses, message):
    with pytest.raises(LetdglError, match=message):
        load_lexicon([write_lexicon("a.jsonl", [("苹果", senses)])])


def test_a_web_page_is_neither_a_lexicon_nor_vectors():
    with pytest.raises(LetdglError, match="Expected one JSON object a line"):
        load_lexicon([str(INPUTS / "not-vectors.txt")])
    with pytest.raises(LetdglError, match="Expected word2vec text"):
        read_vectors(INPUTS / "not-vectors.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 2\n树 1 2\n", "first line says 2"),
        ("树 1 2\n人 1\n", "line 2"),
        ("树 nan 2\n", "line 1"),
        ("", "no vectors"),
    ],
)
def test_broken_vectors_are_refused(content, message):
    Path("vec.txt").write_text(content, encoding="utf-8")
    with pytest.raises(LetdglError, match=message):
        read_vectors(Path("vec.txt"))


def test_the_real_lexicon_and_vectors_load():
    lexicon = load_lexicon([str(real_data("hownet/word_senses.jsonl"))])
    vectors = read_vectors(real_data("hownet/sememe_vec.txt"))
    assert (len(lexicon.sememes), vectors.matrix.shape) == (2190, (1984, 200))
    assert len(set(lexicon.sememes) - set(vectors.names)) == 208


def test_the_aligned_model_takes_the_authors_sense_dict(cli, tiny_encoder):
    Path("sense_dict.json").write_text(json.dumps({"苹果": {"1": [2], "2": [1]}}))
    Path("vec.txt").write_text("2 1\n水果 0.1\n电脑 0.2\n", encoding="utf-8")
    flags = ["--lexicon", "sense_dict.json", "--sememe-vectors", "vec.txt", "--segmenters", "jieba"]
    cli("init", *flags, "--encoder", tiny_encoder, "--out", "run").ok()
    Path("vec.txt").unlink()
    (word,) = cli("explain", "run", "苹果", "电脑", "--json").json()["a"]["words"]
    assert sorted(word["senses"]) == [["水果"], ["电脑"]]


def test_a_sememe_that_no_other_source_has_is_named_once_with_the_nearest(caplog):
    known = {"钱": [["货币"]], "借": [["借入"]], "可乐": [["饮品", "特定牌子"]]}
    own = {"花呗": [["借入", "钱", "特定品牌"]], "借呗": [["借入", "钱"]]}
    for name, words in (("known.jsonl", known), ("own.jsonl", own)):
        Path(name).write_text(
            "\n".join(json.dumps({"word": word, "senses": each}) for word, each in words.items())
        )
    load_lexicon(["own.jsonl"])
    load_lexicon(["own.jsonl", "known.jsonl"])
    assert caplog.messages == [
        "own.jsonl: no other lexicon has the sememe 钱. The nearest known: 货币.",
        "own.jsonl: no other lexicon has the sememe 特定品牌. The nearest known: 特定牌子.",
    ]
