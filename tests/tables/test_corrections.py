from pathlib import Path

import pandas as pd
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.corrections import read_corrections

ROWS = [("顺丰", "same", "SF"), ("总馆", "different", "分馆"), ("花呗分期", "term", None)]


def read(text, name="words.tsv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return read_corrections(name)


@pytest.mark.parametrize(
    "text",
    [
        "顺丰\tsame\tSF\n总馆\tdifferent\t分馆\n花呗分期\tterm\n",
        "顺丰\tSame\t SF \t快递\n总馆\tdifferent\t分馆\n花呗分期\tterm\t\t产品名\n",
        "1,顺丰,same,SF\n2,总馆,different,分馆\n3,花呗分期,term,\n",
        "词表\n\n备注,另一词,关系,词\n快递,SF,同义,顺丰\n,分馆,不同,总馆\n,,术语,花呗分期\n",
        '{"word": "顺丰", "relation": "same", "other": "SF"}\n'
        '{"word": "总馆", "relation": "different", "other": "分馆"}\n'
        '{"word": "花呗分期", "relation": "term"}\n',
    ],
)
def test_layouts(text):
    assert [row[:3] for row in read(text)] == ROWS


def test_a_frame_and_a_workbook():
    frame = pd.DataFrame(ROWS, columns=["word", "relation", "other"])
    frame.to_excel("words.xlsx", index=False)
    assert [row[:3] for row in read_corrections(frame)] == ROWS
    assert read_corrections("words.xlsx")[2] == (*ROWS[2], "words.xlsx: row 4")


def test_terms_may_outnumber_the_other_rows():
    rows = read("花呗,term\n借呗,term\n顺丰,same,SF\n", "words.csv")
    assert rows[2] == ("顺丰", "same", "SF", "words.csv: line 3")


@pytest.mark.parametrize("text", ["", "\n", "word\trelation\tother\n"])
def test_no_corrections_yet(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("顺丰\tsmae\tSF\n总馆\tdifferent\t分馆\n", "line 1 has the relation smae"),
        ("顺丰\n", "line 1 has no relation"),
        ("顺丰\tsame\n", "line 1 says same, but has no word"),
        ("\tsame\tSF\n", "line 1 has no text in column 1"),
        ("花呗\tterm\t借呗\n", "line 1 is a term"),
        ("字" * 101 + "\tterm\n", "line 1 has 101 characters"),
        ("名字\t关系\n花呗\t术语\n", "Name one each word, relation and other"),
    ],
)
def test_refusals_name_the_row(text, message):
    with pytest.raises(LetdglError, match=message):
        read(text)


def test_a_csv_from_chinese_excel():
    assert read("顺丰,同义,SF\n", "words.csv", "gb18030") == [("顺丰", "same", "SF", "words.csv: line 1")]
