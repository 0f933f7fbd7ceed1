from pathlib import Path

import pytest

from letdgl.errors import LetdglError
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.sheets.queries import LabelledQuery, read_queries, right_entries


def read(text):
    Path("queries.tsv").write_text(text, encoding="utf-8")
    return read_queries("queries.tsv")


@pytest.mark.parametrize(
    "text",
    [
        "query\tanswer\n有咖啡吗\t\n几点开\t八点\n能停车吗\n",
        "正确答案,测试问题\n,有咖啡吗\n八点,几点开\n,能停车吗\n",
        "有咖啡吗\n几点开\t八点\n能停车吗\n",
    ],
)
def test_an_empty_answer_means_that_there_is_none(text):
    assert [each[:2] for each in read(text)] == [("有咖啡吗", None), ("几点开", "八点"), ("能停车吗", None)]


def test_pairs_that_do_not_match_are_refused():
    with pytest.raises(LetdglError, match="pairs labelled 0"):
        read("几点开\t几点开门\t1\n几点开\t能借几本\t0\n")


def test_an_answer_names_an_entry_by_its_answer_or_a_wording():
    entries = [
        FaqEntry(("几点开门", "何时开馆"), "八点", {"分类": "时间"}),
        FaqEntry(("有WiFi吗",), None, {}),
    ]
    queries = [
        LabelledQuery("甲", "八点"),
        LabelledQuery("乙", "何时开馆"),
        LabelledQuery("丙", "有ｗｉｆｉ吗"),
        LabelledQuery("丁", None),
    ]
    assert right_entries(queries, entries) == [{0}, {0}, {1}, set()]
    with pytest.raises(LetdglError, match="时间 of the query 甲 is not in the FAQ"):
        right_entries([LabelledQuery("甲", "时间")], entries)
