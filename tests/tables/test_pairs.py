import json
import logging
import os
from pathlib import Path

import pandas as pd
import pytest

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs
from tests.support.samples import CLEAN, INPUTS, triples

UNLABELLED = [(a, b, None) for a, b, _ in CLEAN]


def table(header, row="{a}\t{b}\t{label}"):
    """The clean pairs in another layout."""
    rows = [row.format(a=a, b=b, label=label, n=n, other=1 - label) for n, (a, b, label) in enumerate(CLEAN)]
    return "".join(f"{line}\n" for line in [header, *rows] if line)


@pytest.fixture
def read(tmp_path):
    def read(text, name="pairs.tsv", *, labels=True, has_token=None, **options):
        path = tmp_path / name
        path.write_bytes(text.encode(options.get("encoding", "utf-8")))
        return read_pairs(path, ReadOptions(**options), labels=labels, has_token=has_token)

    return read


@pytest.mark.parametrize(
    "name", ["clean.tsv", "label-first.txt", "id-column-tabs.csv", "excel-title.csv", "pairs.jsonl"]
)
def test_sample_layouts_give_the_same_pairs(name):
    assert triples(read_pairs(str(INPUTS / name))) == CLEAN


def test_a_csv_from_chinese_excel_needs_no_flag():
    assert triples(read_pairs(INPUTS / "excel-gbk.csv")) == CLEAN
    assert triples(read_pairs(INPUTS / "excel-gbk.csv", ReadOptions(encoding="gb18030"))) == CLEAN
    with pytest.raises(LetdglError, match=r"not UTF-8 text. Leave --encoding out"):
        read_pairs(INPUTS / "excel-gbk.csv", ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"])
def test_the_bytes_tell_the_encoding(encoding):
    Path("a.txt").write_bytes("問題1\t問題2\t標籤\n圖書館幾點開門\t何時開館\t1\n".encode(encoding))
    assert triples(read_pairs("a.txt")) == [("圖書館幾點開門", "何時開館", 1)]


@pytest.mark.parametrize("text", ["我给°", "1±", "你们这边~~~###", "café"])
def test_utf_8_that_gb18030_could_decode_stays_utf_8(read, text):
    assert triples(read(f"{text}\t地址\t1\n")) == [(text, "地址", 1)]


def test_a_file_of_two_encodings_is_refused():
    Path("a.tsv").write_bytes("你好吗\t您好\t1\n".encode() + "再见\t早安\t0\n".encode("gb18030"))
    with pytest.raises(LetdglError, match=r"not text in UTF-8.*Save it again"):
        read_pairs("a.tsv")


def test_text_stays_as_typed():
    assert triples(read_pairs(INPUTS / "bare-quotes.tsv")) == [
        ('"审核中是什么意思', "一直显示审核中", 1),
        ("NA", "null", 0),
        ("007", "1.50", 0),
        ('提示"失败"怎么办', "失败了怎么办", 1),
    ]
    lines = (INPUTS / "hard-text.tsv").read_text(encoding="utf-8").splitlines()
    pairs = read_pairs(INPUTS / "hard-text.tsv").pairs
    assert [f"{a}\t{b}\t{label}" for a, b, label, _ in pairs] == lines


def test_grades_are_not_labels():
    with pytest.raises(LetdglError, match="line 1 has label 4, but labels are 0 or 1"):
        read_pairs(INPUTS / "scores.tsv")
    assert triples(read_pairs(INPUTS / "scores.tsv", ReadOptions(columns="1,2")))[2] == (
        "他在跑步",
        "他在运动",
        None,
    )


def test_a_bad_row_is_named_or_skipped(caplog):
    with pytest.raises(LetdglError, match=r"one-bad-row.tsv: line 3 .*--skip-bad-rows"):
        read_pairs(INPUTS / "one-bad-row.tsv")
    file = read_pairs(INPUTS / "one-bad-row.tsv", ReadOptions(skip_bad_rows=True))
    assert (triples(file), len(file.rows), [pair.row for pair in file.pairs]) == (CLEAN, 5, [0, 1, 3, 4])
    assert (file.header, file.rows[2]) == (["text_a", "text_b", "label"], ["只有一句话", "1", None])
    assert "Skipped 1 bad row" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        table(" LABEL \tText B\tText-A", "{label}\t{b}\t{a}"),
        table("", "{a}\t{label}\t{b}"),
        table("", "{n}\t{a}\t{b}\t{label}"),
        table("", "q-{n}\t{a}\t{b}\t{label}\t2024-01-02 10:00"),
        table("", "{a}\t{b}\t{label}\t\t"),
        table("id\t句子一\t句子二\t是否相似", "{other}\t{a}\t{b}\t{label}"),
        table("id,qid1,qid2,question1,question2,is_duplicate", '{n},{other},{other},"{a}","{b}",{label}'),
        table("\ufeffsentence1,sentence2,label", '"{a}",{b},{label}'),
        table("标准问\t用户问题\t标签\t备注", "{b}\t{a}\t{label}"),
        table("source\tquery\ttitle\tlabel", "web\t{a}\t{b}\t{label}"),
        table("sentence1\tsentence2\ttarget"),
        table("甲方\t乙方\t标签"),
        table("foo\tbar\tbaz"),
        table("x1\tx2\ty"),
        table("0\t1\t2"),
        table("第三批\n导出时间\t周一\n\nq1\tq2\tlabel"),
        table("sep=;", "{a};{b};{label}"),
        table("", "{a};{b};{label},0"),
        table("", "{a}|{b}|{label}"),
        table("", "{a} {b} {label}"),
        table("问题1，问题2，标签", "{a}，{b}，{label}"),
        table('"q1"\t"q2"\t"label"', '"{a}"\t"{b}"\t{label}'),
        table("", '"{a}", "{b}", {label}'),
        table("```tsv") + "```\n",
        table("").replace("\n", "\r \r\t\t\r"),
        table("").replace("\t1\n", "\t是\n").replace("\t0\n", "\tFALSE\n"),
        table("").replace("\t1\n", "\t１\n").replace("\t0\n", "\t 0.0 \t\n"),
    ],
)
@pytest.mark.parametrize("name", ["pairs.tsv", "PAIRS.CSV"])
def test_usual_layouts_need_no_flag(read, text, name):
    assert triples(read(text, name)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        table("", "{a}\t{b}"),
        table("", "{n}\t{a}\t{b}"),
        table("id\tq1\tq2", "{other}\t{a}\t{b}"),
        table("q1\tq2\tlabel", "{a}\t{b}\t"),
        table("n\tq1\tq2", "{n}\t{a}\t{b}"),
        table("q1\tq2\tscore\tprediction", "{a}\t{b}\t0.{n}\t{label}"),
    ],
)
def test_unlabelled_pairs(read, text):
    assert triples(read(text)) == UNLABELLED


def test_the_columns_taken_are_reported(read, caplog):
    with caplog.at_level(logging.INFO):
        read(table("label\tq2\tq1", "{label}\t{b}\t{a}"))
    assert "texts from column 3 (q1) and column 2 (q2), labels from column 1 (label)" in caplog.text


def test_joined_files_repeat_their_header(read):
    assert triples(read(table("\ufeffq1\tq2\tlabel") * 2)) == CLEAN * 2


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("007\t1.50\t0\n12\t12.0\t1\n", [("007", "1.50", 0), ("12", "12.0", 1)]),
        ("0\t你好\t您好\t1\n1\t再见\t早安\t0\n", [("你好", "您好", 1), ("再见", "早安", 0)]),
        ("问题\t答案\t0\n你好\t您好\t1\n", [("问题", "答案", 0), ("你好", "您好", 1)]),
        (" 你\u2028好 \t您\x85好\x00\t1\n", [(" 你\u2028好 ", "您\x85好\x00", 1)]),
        ("好,的\t行\n再,见\t拜\n", [("好,的", "行", None), ("再,见", "拜", None)]),
        # Quotes that are text
        ('"你好"\t您好\t1\n', [('"你好"', "您好", 1)]),
        ('"甲\t乙\t1\n屏幕5"\t丙\t0\n', [('"甲', "乙", 1), ('屏幕5"', "丙", 0)]),
        ('"甲,乙,1\n屏幕5",丙,0\n', [('"甲', "乙", 1), ('屏幕5"', "丙", 0)]),
        ('甲\t"乙\n丙\t丁"\n', [("甲", '"乙', None), ("丙", '丁"', None)]),
        ('甲\t"乙\t1\n丙"\t丁\t0\n' + table(""), [("甲", '"乙', 1), ('丙"', "丁", 0), *CLEAN]),
        ('"甲\t乙"\t1\n丙\t丁\t0\n', [('"甲', '乙"', 1), ("丙", "丁", 0)]),
        ('"甲"是啥,乙,1\n', [('"甲"是啥', "乙", 1)]),
        # Quotes that Excel added
        ('甲\t"点""乙"""\t1\n"丙\n丁"\t"1,000元"\t0\n', [("甲", '点"乙"', 1), ("丙\n丁", "1,000元", 0)]),
        ('"甲\r\n\r\n乙",丙,1\r\n', [("甲\r\n\r\n乙", "丙", 1)]),
    ],
)
def test_rows_are_neither_merged_nor_changed(read, text, pairs):
    assert triples(read(text)) == pairs


@pytest.mark.parametrize(
    ("text", "cause", "columns", "pairs"),
    [
        (table("", "{a}\t{b}\t{label}\t{other}"), "label is column 3 or column 4", "1,2,3", CLEAN),
        (table("", "客服\t{a}\t{b}\t{label}"), "which two columns", "2，3，4", CLEAN),
        (table("query\tquestion\tanswer", "{a}\t{b}\t好的"), "which two columns", "Query, 2", UNLABELLED),
        (table("foo\tbar", "{a}\t{b}"), "may be a header or data", "foo,bar", UNLABELLED),
        (table("工单描述\t库内问法", "{a}\t{b}"), "may be a header or data", "工单描述,库内问法", UNLABELLED),
        (table("甲方\t乙方\t判断"), "line 1 has label 判断", "甲方,乙方,判断", CLEAN),
    ],
)
def test_ambiguity_stops_and_columns_settles_it(read, text, cause, columns, pairs):
    with pytest.raises(LetdglError, match=f"{cause}.*--columns"):
        read(text)
    assert triples(read(text, columns=columns)) == pairs


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("q1", r"A,B\[,LABEL\]"),
        ("q1,q3", r"no column q3. Its columns are 1 \(q1\), 2 \(q2\), 3 \(label\)"),
        ("0,1", "no column 0"),
        ("q1,1", "one column twice"),
    ],
)
def test_wrong_columns_flag(read, columns, message):
    with pytest.raises(LetdglError, match=message):
        read(table("q1\tq2\tlabel"), columns=columns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no pairs"),
        ("q1\tq2\tlabel\n", "holds no pairs: only a header"),
        ("你好\n再见\n", "line 1 has one column"),
        ("你好\t1\n再见\t0\n", "which two columns"),
        ("你好\t您好\t1\n再见\t早安\t2\n", "line 2 has label 2"),
        ("你好\t您好\t1\n再见\t早安\t也许\n", "line 2 has label 也许"),
        ("只有一句话\n" + table(""), "line 1 has no text in column 2"),
        ("你好\t您好\tn/a\n" + table(""), "line 1 has no label"),
        ("你好\t您好\t1\n" + table("q1\tq2\tlabel"), "line 1 stands above the header"),
        (table("") + "你好\t您好\t\n", "line 5 has no label"),
        (table("") + "\u3000\t您好\t1\n", "line 5 has no text in column 1"),
        (table("") + "字" * (MAX_TEXT_CHARACTERS + 1) + "\t您好\t1\n", "line 5 has 10,001 characters"),
        (table("q1,q2", "{a},{b}"), "line 5 has 3 columns, not 2"),
        (table("q1,q2,note", "{a},{b},"), "line 5 has 4 columns, not 3"),
        ('q1,q2,label\n"甲\n乙",丙,1\n\n丁,戊,2\n', "line 5 has label 2"),
        (table("q1\tq2\tscore", "{a}\t{b}\t{n}.5"), "line 2 has label 0.5"),
        ('{"a": "甲", "b": "乙"}\n{"a": "\\ud83d", "b": "乙"}\n', "line 2 .*surrogate"),
        ('{"a": "甲", "b": "乙"}\n{"a": ["甲"], "b": "乙"}\n', "line 2 has a list"),
        ('{"a": "甲", "b": "乙"}\n{"a": "甲",\n', "line 2 is not valid JSON"),
        ('{"a": "甲",\n', "line 1 is not valid JSON"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(LetdglError, match=message):
        read(text)


def test_a_text_without_tokens_is_a_bad_row(read):
    with pytest.raises(LetdglError, match=r"line 5 has only invisible characters in column 2 \(\\u200b\)"):
        read(table("") + "你好\t\u200b\t1\n", has_token=lambda text: text != "\u200b")


def test_a_skipped_long_row_keeps_all_its_cells(read):
    file = read(table("q1,q2", "{a},{b}"), skip_bad_rows=True)
    assert (file.header, [pair.row for pair in file.pairs]) == (["q1", "q2", "column_3"], [0, 1, 2])
    assert file.rows[2:] == [[*CLEAN[2][:2], None], ["额度是1", "000元吗", "额度为什么降了"]]


@pytest.mark.parametrize("header", ["query\tquestion\tlabel", "query\tanswer\tscore", ""])
def test_labels_can_be_ignored(read, header):
    assert triples(read(table(header, "{a}\t{b}\t4"), labels=False)) == UNLABELLED


RECORDS = [{"label": bool(label), "Sentence2": b, "sentence1": a} for a, b, label in CLEAN]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}, indent=2),
        json.dumps(CLEAN),
        "\n".join(map(json.dumps, RECORDS)),
        "\n".join(map(json.dumps, CLEAN)),
    ],
)
@pytest.mark.parametrize("name", ["pairs.json", "pairs.JSONL"])
def test_json_shapes(read, text, name):
    assert triples(read(text, name)) == CLEAN


@pytest.mark.parametrize("orient", ["columns", "split", "table"])
def test_json_from_pandas(read, orient):
    assert triples(read(pd.DataFrame(RECORDS).to_json(orient=orient), "pairs.json")) == CLEAN


def test_a_json_document_may_be_one_long_line(read):
    assert triples(read(json.dumps(RECORDS * 3000), "pairs.json")) == CLEAN * 3000


def test_json_values_keep_their_type(read):
    file = read('{"id": 7, "q1": 1.50, "q2": "一块五", "tags": ["价格"]}', "pairs.jsonl")
    assert (triples(file), file.rows) == ([("1.50", "一块五", None)], [[7, 1.5, "一块五", ["价格"]]])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xlsx", "not a readable workbook"),
        ("a.xls", "Save it again"),
        ("a.ods", r"\.ods files cannot be read"),
    ],
)
def test_unreadable_workbooks(read, name, message):
    with pytest.raises(LetdglError, match=message):
        read(table(""), name)


def test_two_columns_that_could_be_the_label():
    path = INPUTS / "pairs" / "two-yes-no-columns.csv"
    with pytest.raises(LetdglError, match=r"label is column 3 \(人工判断\) or column 4.*--columns"):
        read_pairs(path)
    assert [pair.label for pair in read_pairs(path, ReadOptions(columns="1,2,3")).pairs] == [1, 0, 1, 0]


@pytest.mark.parametrize("score", ["{label}", "{n}", "0.{n}", "{n}5"])
def test_a_score_beside_a_yes_no_column(read, score):
    with pytest.raises(LetdglError, match=r"label is column 3 \(score\) or column 4 \(checked\)"):
        read(table("q1\tq2\tscore\tchecked", f"{{a}}\t{{b}}\t{score}\t1"))


@pytest.mark.parametrize(
    "text",
    [
        table("甲方\t乙方\t是否一回事"),
        table("q1\tq2\t是否相似\t是否审核", "{a}\t{b}\t{label}\t1"),
        table("q1\tq2\t判断\tscore\tprediction", "{a}\t{b}\t{label}\t0.{n}\t{other}"),
        table("问题1（必填）\t问题2（必填）\t标签（0或1）"),
    ],
)
def test_a_header_settles_the_label(read, text):
    assert triples(read(text)) == CLEAN


@pytest.mark.parametrize("columns", [None, "1,2"])
@pytest.mark.parametrize(("ending", "n_pairs"), [("", 4), ("-unlabelled", 3)])
def test_a_question_in_the_first_row_is_no_header(ending, n_pairs, columns):
    path = INPUTS / "pairs" / f"first-row-like-a-header{ending}.tsv"
    pairs = read_pairs(path, ReadOptions(columns=columns)).pairs
    assert (len(pairs), pairs[0].a) == (n_pairs, "是否可以续借")
    lines = path.read_text(encoding="utf-8").splitlines()
    assert [[pair.a, pair.b] for pair in pairs] == [line.split("\t")[:2] for line in lines]


@pytest.mark.parametrize(
    "options", [{}, {"skip_bad_rows": True}, {"columns": "1,2,3", "skip_bad_rows": True}]
)
def test_no_flag_but_its_own_reads_grades(options):
    with pytest.raises(LetdglError, match=r"grades.*--match-from GRADE.*0 to 5") as refusal:
        read_pairs(INPUTS / "pairs" / "graded.tsv", ReadOptions(**options))
    assert "--skip-bad-rows" not in str(refusal.value)


def test_pairs_match_from_a_grade(read):
    pairs = read_pairs(INPUTS / "pairs" / "graded.tsv", ReadOptions(match_from=4)).pairs
    assert [pair.target for pair in pairs] == [1, 0, 1, 0, 1, 0]
    assert triples(read(table("q1\tq2\tscore", "{a}\t{b}\t0.{label}5"), match_from=0.1)) == CLEAN
    with pytest.raises(LetdglError, match="no grade in column 3 reaches --match-from 4"):
        read(table(""), match_from=4)
    with pytest.raises(LetdglError, match="no column of grades"):
        read(table("", "{a}\t{b}"), match_from=4)


def test_a_rare_mistyped_label_can_be_skipped(read, caplog):
    assert triples(read(table("") * 30 + "你好\t您好\t11\n", skip_bad_rows=True)) == CLEAN * 30
    assert "--match-from" in caplog.text


def test_data_frames():
    assert triples(read_pairs(pd.DataFrame(RECORDS))) == CLEAN
    assert triples(read_pairs(pd.DataFrame(CLEAN))) == CLEAN
    assert triples(read_pairs(pd.DataFrame(RECORDS).assign(label=float("nan")))) == UNLABELLED
    with pytest.raises(LetdglError, match="index 20 has no text in column 2"):
        read_pairs(pd.DataFrame({"q1": ["你好", "再见"], "q2": ["您好", None]}, index=[10, 20]))


@pytest.mark.skipif("LETDGL_DATA" not in os.environ, reason="LETDGL_DATA names no folder of corpora")
@pytest.mark.parametrize(
    ("name", "n_pairs"),
    [
        ("lcqmc/train.tsv", 238_766),
        ("lcqmc/dev.tsv", 8_802),
        ("lcqmc/test.tsv", 12_500),
        ("afqmc/train.tsv", 34_334),
        ("afqmc/dev.tsv", 4_316),
    ],
)
def test_real_corpora_load_whole(name, n_pairs):
    pairs = read_pairs(Path(os.environ["LETDGL_DATA"]) / name).pairs
    assert len(pairs) == n_pairs
    assert {pair.label for pair in pairs} == {0, 1}
