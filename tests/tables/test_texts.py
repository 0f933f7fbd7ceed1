from pathlib import Path

import pandas as pd
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.texts import TextFile, column_of_texts, pairs_of_texts, read_texts


def test_texts_are_neither_merged_nor_split():
    Path("a.txt").write_text("是否包邮\n甲##乙 \n是否包邮\n", encoding="utf-8")
    file = read_texts("a.txt")
    assert (file.texts, file.header) == (["是否包邮", "甲##乙 ", "是否包邮"], ["text"])


def test_a_question_that_could_name_a_label_is_no_header():
    Path("a.txt").write_text("是否重复\n几点开门\n", encoding="utf-8")
    assert read_texts("a.txt").texts == ["是否重复", "几点开门"]


def test_skipped_rows_stay_in_the_table():
    Path("a.csv").write_text("id,问题\n7,\n8,几点开门\n", encoding="utf-8")
    expected = TextFile(["几点开门"], [1], 1, ["id", "问题"], [["7", ""], ["8", "几点开门"]])
    assert read_texts("a.csv", ReadOptions(skip_bad_rows=True)) == expected


def test_a_frame_gives_one_text_for_each_row():
    frame = pd.DataFrame({"答案": ["八点", "八点"], "问题": ["几点开门", "甲##乙"]})
    assert column_of_texts(frame) == ["几点开门", "甲##乙"]
    assert column_of_texts(pd.DataFrame(["问题", "几点开门"])) == ["问题", "几点开门"]
    assert column_of_texts(frame[:0]) == []
    with pytest.raises(LetdglError, match="index 5 has no text"):
        column_of_texts(frame.reindex([0, 5, 1]))


def test_a_frame_gives_one_pair_for_each_row():
    frame = pd.DataFrame({"id": [1, 2], "问题2": ["何时开馆", 110], "问题1": ["几点开门", "报警"]})
    assert pairs_of_texts(frame) == [("几点开门", "何时开馆"), ("报警", "110")]
    assert pairs_of_texts(frame[:0]) == []
    with pytest.raises(LetdglError, match="index 5 has no text in column 3"):
        pairs_of_texts(frame.reindex([0, 5, 1]))
    with pytest.raises(LetdglError, match=r"which two columns.*frame\[\[A, B\]\]"):
        pairs_of_texts(pd.DataFrame([["你好", "您好", "早安"]]))
