from pathlib import Path

import openpyxl
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl_faq.sheets.entries import FaqEntry, is_faq_sheet, read_faq
from letdgl_faq.sheets.rows import read_faq_rows
from tests.support.samples import INPUTS

LIBRARY = [
    (("借书证丢了怎么办", "读者卡不见了", "借阅卡遗失如何补办"), "请到一楼服务台补办。"),
    (("图书馆几点开门", "开馆时间是几点", "早上什么时候能进馆"), "每天八点开馆。"),
    (("一次能借几本书", "借书数量有上限吗", "最多可以借多少本"), "一次最多借十本。"),
]


def write(text, name="faq.csv"):
    Path(name).write_bytes(text.encode())
    return name


def contents(source, **options):
    return [(entry.wordings, entry.answer) for entry in read_faq(source, ReadOptions(**options))]


@pytest.mark.parametrize(
    "name",
    [
        "similar-in-a-cell.csv",
        "lines-in-a-cell.csv",
        "noted-headers.csv",
        "a-column-each.csv",
        "a-row-each.tsv",
        "lists.jsonl",
        "merged-cells.xlsx",
    ],
)
def test_sample_layouts_give_the_same_entries(name):
    assert contents(INPUTS / "faq" / name) == LIBRARY
    assert is_faq_sheet(INPUTS / "faq" / name)


@pytest.mark.parametrize(
    "text",
    [
        "Q,A\n 几点开门 ||何时开馆||几点开门||,八点\n",
        "标题,内容\n几点开门,八点\n何时开馆,八点 \n",
        "问题1,问题2,答案\n几点开门,何时开馆,八点\n",
        "标准问,扩展问,答案\n几点开门,,八点\n,何时开馆,\n",
        "question,similar_questions,answer\n几点开门,['何时开馆'],八点\n",
        '问题\t答案\n"几点开门\n\n\n何时开馆"\t八点\n',
    ],
)
@pytest.mark.parametrize("name", ["faq.csv", "faq.txt"])
def test_other_layouts(text, name):
    assert contents(write(text, name)) == [(("几点开门", "何时开馆"), "八点")]


def test_an_answer_merged_over_rows_is_not_a_missing_one():
    book = openpyxl.Workbook()
    for row in [["问题", "答案"], ["几点开门", "八点"], ["何时开馆"], ["能借几本"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save("faq.xlsx")
    assert contents("faq.xlsx") == [(("几点开门", "何时开馆"), "八点"), (("能借几本",), None)]


def test_rows_under_a_merged_question_are_ranked_as_one():
    assert [
        (row.wordings, row.answer) for row in read_faq_rows(INPUTS / "faq" / "merged-cells.xlsx")
    ] == LIBRARY


def test_missing_answers_are_named(caplog):
    assert contents(INPUTS / "faq" / "some-answers-missing.tsv") == [
        (("借书证丢了怎么办",), "请到一楼服务台补办。"),
        (("图书馆几点开门",), None),
        (("一次能借几本书",), None),
        (("能不能续借",), "可以续借一次。"),
    ]
    assert "2 of 4 entries: 图书馆几点开门, 一次能借几本书" in caplog.text


@pytest.mark.parametrize("columns", [None, "1"])
def test_a_list_of_questions_keeps_its_first(columns, caplog):
    path = INPUTS / "faq" / "no-header.txt"
    questions = path.read_text(encoding="utf-8").split()
    assert contents(path, columns=columns) == [((question,), None) for question in questions]
    assert (questions[0], caplog.text) == ("是否可以续借", "")


def test_other_columns_stay_with_the_entry():
    entries = read_faq(write("分类,问题,答案\n,几点开门,八点\n时间,何时开馆,八点\n"))
    assert entries == [FaqEntry(("几点开门", "何时开馆"), "八点", {"分类": "时间"})]


def test_an_answer_column_of_another_name_needs_the_flag(caplog):
    name = write("问题,处理办法\n几点开门,八点\n")
    assert contents(name) == [(("几点开门",), None)] and "--columns QUESTION[,ANSWER]" in caplog.text
    assert contents(name, columns="问题,处理办法") == [(("几点开门",), "八点")]


def test_wordings_below_a_bad_row_do_not_join_an_earlier_entry():
    name = write("问题,相似问,答案\n几点开门,,八点\n能借,几本,书,十本\n,最多借多少,\n")
    with pytest.raises(LetdglError, match="2 rows are bad"):
        read_faq(name)
    assert contents(name, skip_bad_rows=True) == [(("几点开门",), "八点")]


@pytest.mark.parametrize(
    "text",
    [
        "问题,答案,标签\n几点开门,八点,1\n",
        "question,answer,ok\n几点开门,八点,1\n几点开门,十本,0\n",
        "query,question\n几点开门,何时开馆\n",
        "几点开门,八点\n",
    ],
)
def test_pair_files_are_not_faq_sheets(text):
    assert not is_faq_sheet(write(text))
