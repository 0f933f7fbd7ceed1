import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions, read_table
from letdgl.tables.formats.writing import check_table_path, format_tsv, write_table
from letdgl.tables.pairs import read_pairs
from tests.support.samples import triples

TEXTS = [
    '"你好"',
    '"未完',
    "甲,乙;丙",
    "甲\t乙",
    "甲\n乙",
    "甲\r乙",
    " 007 ",
    "-1.50",
    "#N/A",
    "\x00\x1b好",
    "_x000D_",
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".XLSX", ".parquet"])
def test_what_is_written_is_read(tmp_path, suffix):
    pairs = [(a, b, len(a) % 2) for a in TEXTS for b in TEXTS]
    path = tmp_path / "new" / f"scored{suffix}"
    write_table(path, ["text_a", "text_b", "label", "score"], [[*pair, 0.25] for pair in pairs])
    assert triples(read_pairs(path)) == pairs
    assert list(path.parent.iterdir()) == [path]


PIECES = [
    *"甲乙ab01\"'\t,;|，；=+-@# \n\r[]",
    "-5度冷吗",
    "##",
    '["甲"]',
    "_x000D_",
    "\x00",
    "😀",
    "是",
    "\t1\n",
]
ANY_TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
TRIMMED = ANY_TEXT.map(str.strip)
FORMATS = pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
QUICK = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])


@FORMATS
@QUICK
@given(pairs=st.lists(st.tuples(ANY_TEXT, ANY_TEXT, st.integers(0, 1)), min_size=1, max_size=5))
def test_any_pairs_are_read_back_the_same(suffix, pairs):
    write_table(Path(f"pairs{suffix}"), ["text_a", "text_b", "label"], pairs)
    assert triples(read_pairs(f"pairs{suffix}")) == pairs


def test_the_guard_against_formulas_is_not_read_as_text():
    pairs = [("-5度冷吗", "'=1+1", 1), ("'你好'", "'-5", 0)]
    write_table(Path("a.csv"), ["text_a", "text_b", "label"], pairs)
    assert Path("a.csv").read_text("utf-8").splitlines()[1:] == ["'-5度冷吗,''=1+1,1", "'你好','-5,0"]
    assert triples(read_pairs("a.csv")) == pairs


def test_csv_has_a_bom_and_no_formulas(tmp_path):
    write_table(
        tmp_path / "out.csv",
        ["=a", "b", "c", "d"],
        [["=1+1", " @人", "-1+2", "+好"], ["-1.5", "+86", -2, None]],
    )
    expected = "\ufeff'=a,b,c,d\n'=1+1,' @人,'-1+2,'+好\n-1.5,+86,-2,\n"
    assert (tmp_path / "out.csv").read_bytes() == expected.encode()


def test_stdout_is_exact():
    assert format_tsv(["a", "b"], [["=1+1", 0.5], ["甲\t乙", None]]) == 'a\tb\n=1+1\t0.5\n"甲\t乙"\t\n'


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(tmp_path / "out.xlsx", list("abcde"), [["=1+1", "007", np.float32(0.5), 10**18 + 1, ["甲"]]])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in cells] == ["=1+1", "007", 0.5, "1000000000000000001", '["甲"]']
    assert cells[0].data_type == "s"


def test_xlsx_refuses_a_cell_that_it_would_cut(tmp_path):
    with pytest.raises(LetdglError, match="32,767 characters"):
        write_table(tmp_path / "out.xlsx", ["a"], [["字" * 40_000]])


def test_jsonl_keeps_columns_of_one_name(tmp_path):
    write_table(tmp_path / "out.jsonl", ["score", "score", "score_2"], [["=1", np.int64(2), float("nan")]])
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == {"score": "=1", "score_3": 2, "score_2": None}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
def test_a_skipped_row_with_a_lone_surrogate_is_written(tmp_path, suffix):
    write_table(tmp_path / f"out{suffix}", ["a"], [["\ud83d"]])
    last_row = read_table(tmp_path / f"out{suffix}", ReadOptions(), n_texts=1).rows[-1]
    assert last_row.cells == ["\ud83d" if suffix == ".jsonl" else r"\ud83d"]


def test_other_extensions_are_refused(tmp_path):
    with pytest.raises(LetdglError, match=r"\.csv, \.tsv, \.jsonl, \.xlsx"):
        check_table_path(tmp_path / "out.xls")
