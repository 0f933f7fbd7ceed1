import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs
from tests.support.samples import INPUTS, triples

PAIRS = [("怎么续借", "如何延期", 1), ("怎么续借", "怎么还书", 0), ("怎么续借", "几点开门", 0)]


@pytest.mark.parametrize(("name", "labels"), [("query-pos-neg", [1, 0, 0] * 3), ("triplets", [1, 0] * 3)])
def test_samples(name, labels):
    pairs = read_pairs(INPUTS / "pairs" / f"{name}.jsonl").pairs
    assert [pair.label for pair in pairs] == labels
    lines = (INPUTS / "pairs" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    records = [np.hstack(list(json.loads(line).values())) for line in lines]
    assert [pair[:2] for pair in pairs] == [(query, text) for query, *texts in records for text in texts]


@pytest.mark.parametrize("kind", [list, np.array])
def test_lists_in_a_frame_and_in_the_files_that_it_saves(kind):
    frame = pd.DataFrame(
        [{"id": 7, "neg": kind(["怎么还书", "几点开门"]), "query": "怎么续借", "pos": "如何延期"}]
    )
    frame.to_csv("a.csv", index=False)
    frame.to_excel("a.xlsx", index=False)
    for source in (frame, "a.csv", "a.xlsx"):
        file = read_pairs(source)
        assert (triples(file), file.header) == (PAIRS, ["text_a", "text_b", "label", "id"])


def test_a_column_for_each_negative_and_bad_rows():
    Path("a.csv").write_text(
        "问题,正例,负例1,负例2\n怎么续借,如何延期,怎么还书,几点开门\n能借几本,,,\n", "utf-8"
    )
    with pytest.raises(LetdglError, match="line 3 has no positive or negative"):
        read_pairs("a.csv")
    assert triples(read_pairs("a.csv", ReadOptions(skip_bad_rows=True))) == PAIRS
