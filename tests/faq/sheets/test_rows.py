import pandas as pd
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl_faq.sheets.rows import read_faq_rows


@pytest.fixture
def read(tmp_path):
    def read(name, text, has_token=None, **options):
        path = tmp_path / name
        path.write_bytes(text.encode())
        entries = read_faq_rows(path, ReadOptions(**options), has_token=has_token)
        return [(entry.wordings[0], entry.cells) for entry in entries]

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("faq.txt", '你好,怎么退款\r\n\r\n"额度"是1,000元吗\r\n'),
        ("faq.txt", '问题\n你好,怎么退款\n"额度"是1,000元吗'),
        ("faq.csv", 'Question\n"你好,怎么退款"\n"""额度""是1,000元吗"\n'),
        ("faq.tsv", '你好,怎么退款\n"额度"是1,000元吗\n'),
        ("faq.json", '["你好,怎么退款", "\\"额度\\"是1,000元吗"]'),
    ],
)
def test_a_list_of_questions(read, name, text):
    assert read(name, text) == [("你好,怎么退款", {}), ('"额度"是1,000元吗', {})]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("faq.csv", '常见问题,,\nid,答案,标准问,\n7,"打开订单\n点退款",怎么退款,\n'),
        ("faq.txt", 'id\t问题\t答案\n7\t怎么退款\t"打开订单\n点退款"\n'),
        ("faq.csv", 'id,顾客说,答案\n7,怎么退款,"打开订单\n点退款"\n'),
        ("faq.jsonl", '{"id": 7, "question": "怎么退款", "答案": "打开订单\\n点退款"}'),
    ],
)
def test_other_columns_are_kept(read, name, text):
    assert read(name, text) == [("怎么退款", {"id": "7", "答案": "打开订单\n点退款"})]


def test_two_unnamed_columns_need_the_flag(read):
    with pytest.raises(LetdglError, match=r"which column holds the questions.*--columns"):
        read("faq.tsv", "怎么退款\t在订单页申请\n")
    assert read("faq.tsv", "怎么退款\t在订单页申请\n", columns="1") == [
        ("怎么退款", {"column_2": "在订单页申请"})
    ]
    assert read("faq.csv", "甲,乙\n在订单页申请,怎么退款\n", columns="乙") == [
        ("怎么退款", {"甲": "在订单页申请"})
    ]


def test_bad_rows(read):
    with pytest.raises(LetdglError, match=r"line 3 .*--skip-bad-rows"):
        read("faq.txt", "怎么退款\n\n\u200b\n", str.isprintable)
    assert read("faq.txt", "怎么退款\n\n\u200b\n", str.isprintable, skip_bad_rows=True) == [("怎么退款", {})]
    with pytest.raises(LetdglError, match="holds no entries"):
        read("faq.txt", "\n")


def test_a_data_frame():
    frame = pd.DataFrame({"answer": [None], "question": ["怎么退款"]})
    assert [(entry.wordings[0], entry.cells) for entry in read_faq_rows(frame)] == [
        ("怎么退款", {"answer": ""})
    ]
