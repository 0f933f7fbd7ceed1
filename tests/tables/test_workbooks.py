import datetime
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlwt

from letdgl.errors import LetdglError
from letdgl.tables.formats.cells import cell_text
from letdgl.tables.formats.reading import ReadOptions, read_table
from letdgl.tables.formats.writing import write_table
from letdgl.tables.pairs import read_pairs
from tests.support.samples import CLEAN, triples, workbook


def cells(path):
    return [list(map(cell_text, row.cells)) for row in read_table(path, ReadOptions(), n_texts=1).rows[1:]]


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


DAY = datetime.datetime(2024, 3, 5, 19, 7)
SHOWN = [
    (0.0525, "0.00%", "5.25%"),
    (1200, '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ', "¥1,200.00"),
    (30, '0"元/次"', "30元/次"),
    (7, "000", "007"),
    (13800138000, "General", "13800138000"),
    (0.1 + 0.7, "General", "0.8"),
    (1.5, "[h]:mm", "36:00"),
    (DAY, 'yyyy"年"m"月"d"日"', "2024年3月5日"),
    (DAY, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024年3月5日"),
    (DAY, "[$-804]aaaa", "星期二"),
    (DAY, '上午/下午h"时"mm"分"', "下午7时07分"),
]


@pytest.mark.parametrize("name", ["faq.xlsx", "faq.xls"])
def test_cells_are_read_as_they_are_shown(name):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    old_sheet = old.add_sheet("faq")
    for at, (value, code, _) in enumerate([("答案", "General", None), *SHOWN]):
        question = f"第{at}问" if at else "问题"
        new.active.append([question, value])
        new.active.cell(at + 1, 2).number_format = code
        old_sheet.write(at, 0, question)
        old_sheet.write(at, 1, value, xlwt.easyxf(num_format_str=code))
    (old if name.endswith(".xls") else new).save(name)
    assert [answer for _, answer in cells(name)] == [text for _, _, text in SHOWN]


@pytest.mark.parametrize(("number", "text"), [(14, "2024/3/5"), (31, "2024年3月5日"), (58, "3月5日")])
def test_formats_that_chinese_excel_gives_by_number(number, text):
    book = openpyxl.load_workbook(workbook("a.xlsx", faq=[["问题", "答案"], ["哪天开业", 45356]]))
    book["faq"]["B2"].number_format = "0%"
    book.save("a.xlsx")
    with zipfile.ZipFile("a.xlsx") as saved, zipfile.ZipFile("faq.xlsx", "w") as changed:
        for name in saved.namelist():
            changed.writestr(name, saved.read(name).replace(b'numFmtId="9"', b'numFmtId="%d"' % number))
    assert cells("faq.xlsx")[0][1] == text


def test_a_formatted_grade_counts_by_its_value_and_is_written_back_with_its_format():
    rows = [["问题1", "问题2", "score"], ["你好", "您好", 0.804], ["再见", "早安", 0.796]]
    book = openpyxl.load_workbook(workbook("a.xlsx", pairs=rows))
    book["pairs"]["C2"].number_format = book["pairs"]["C3"].number_format = "0%"
    book.save("a.xlsx")
    file = read_pairs("a.xlsx", ReadOptions(match_from=0.8))
    assert [pair.label for pair in file.pairs] == [1, 0]
    write_table(Path("b.xlsx"), file.header, file.rows)
    cell = openpyxl.load_workbook("b.xlsx").active["C2"]
    assert (cell.value, cell.number_format) == (0.804, "0%")


def test_merged_cells_of_an_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("faq")
    for at, text in enumerate(["问题", "几点开门", "何时开馆", "能借几本"]):
        sheet.write(at, 0, text)
    sheet.write(0, 1, "答案")
    sheet.write_merge(1, 2, 1, 1, "八点")
    book.save("faq.xls")
    assert cells("faq.xls") == [["几点开门", "八点"], ["何时开馆", "八点"], ["能借几本", ""]]
