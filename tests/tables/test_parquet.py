from pathlib import Path

import pandas as pd
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.pairs import read_pairs
from tests.support.samples import INPUTS, triples

SAMPLE = INPUTS / "pairs" / "pairs.parquet"


def test_the_sample_is_read():
    pairs = triples(read_pairs(SAMPLE))
    assert pairs[0] == ("健身卡怎么退", "如何退掉健身卡", 1) and [label for *_, label in pairs] == [
        1,
        0,
        1,
        0,
    ]


def test_a_frames_index_is_no_column_and_lists_are_positives_and_negatives():
    rows = {"query": ["借书证丢了"], "pos": [["读者卡不见了"]], "neg": [["几点开门", "能借几本"]]}
    pd.DataFrame(rows, index=["第一"]).to_parquet("a.parquet")
    assert [(b, label) for _, b, label in triples(read_pairs("a.parquet"))] == [
        ("读者卡不见了", 1),
        ("几点开门", 0),
        ("能借几本", 0),
    ]


def test_a_missing_text_is_named_by_its_row():
    pd.DataFrame({"sentence1": ["甲", None], "sentence2": ["乙", "丙"], "score": [1, 0]}).to_parquet(
        "a.parquet"
    )
    with pytest.raises(LetdglError, match="row 2"):
        read_pairs("a.parquet")


@pytest.mark.parametrize(
    "content", [b"", b"version https://git-lfs.github.com/spec/v1", SAMPLE.read_bytes()[:-9]], ids=len
)
def test_a_broken_file_is_named(content):
    Path("a.parquet").write_bytes(content)
    with pytest.raises(LetdglError, match="not a readable Parquet file"):
        read_pairs("a.parquet")


def test_predictions_keep_their_types(cli, aligned_run):
    cli("predict", aligned_run, SAMPLE, "--out", "scored.parquet").ok()
    scored, given = pd.read_parquet("scored.parquet"), pd.read_parquet(SAMPLE)
    assert scored[given.columns].equals(given) and scored["score"].between(0, 1).all()
