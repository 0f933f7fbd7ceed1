import tracemalloc
import zipfile

import openpyxl
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs
from tests.support.samples import CLEAN, triples


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_notes_and_a_title(tmp_path):
    rows = [
        ["第三批"],
        [],
        ["序号", "问题1", "问题2", "标签"],
        *([7, *pair] for pair in CLEAN),
        [8, 110, "报警", True],
    ]
    file = read_pairs(workbook(tmp_path / "pairs.XLSX", notes=[["请勿外传"]], data=rows))
    assert (triples(file), file.rows[0]) == ([*CLEAN, ("110", "报警", 1)], [7, *CLEAN[0]])


def test_several_sheets_need_the_flag(tmp_path):
    path = workbook(tmp_path / "pairs.xlsx", train=CLEAN, dev=[*CLEAN, [], ["你好", None, 1]])
    with pytest.raises(LetdglError, match=r"several sheets \(train, dev\).*--sheet"):
        read_pairs(path)
    assert triples(read_pairs(path, ReadOptions(sheet="train"))) == CLEAN
    with pytest.raises(LetdglError, match=r"\(sheet dev\): row 6 has no text"):
        read_pairs(path, ReadOptions(sheet="3"))
    with pytest.raises(LetdglError, match="no sheet test"):
        read_pairs(path, ReadOptions(sheet="test"))


def test_a_stray_cell_far_from_the_table_is_left_out(tmp_path, caplog):
    book = openpyxl.load_workbook(workbook(tmp_path / "pairs.xlsx", data=CLEAN * 250))
    book["data"]["XFD1000"] = book["data"]["XFD20000"] = "x"
    book.save("pairs.xlsx")
    tracemalloc.start()
    file = read_pairs("pairs.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (triples(file), len(file.header)) == (CLEAN * 250, 3)
    assert peak < 20_000_000 and "column 16384" in caplog.text


def test_a_row_past_the_end_of_a_sheet_is_refused(tmp_path):
    path = workbook(tmp_path / "pairs.xlsx", data=CLEAN)
    with zipfile.ZipFile(path) as sound, zipfile.ZipFile("far.xlsx", "w") as far:
        for name in sound.namelist():
            far.writestr(name, sound.read(name).replace(b'<row r="4"', b'<row r="2000000000"'))
    with pytest.raises(LetdglError, match="row past the limit of 1,048,576"):
        read_pairs("far.xlsx")
