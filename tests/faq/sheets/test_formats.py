import json
from pathlib import Path

import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl_faq.sheets.entries import is_faq_sheet, read_faq
from tests.support.samples import INPUTS, workbook

FORMATS = INPUTS / "formats"
GYM = [
    (("泳池几点开放",), "每天7点到21点，周一上午清洁。"),
    (("游泳要戴泳帽吗",), "必须戴，前台有售。"),
    (("会员卡怎么暂停",), "到前台登记，每年可停两次。"),
    (("私教课能转让吗",), "可以转让一次，收手续费50元。"),
]


def write(text, name="faq.csv"):
    Path(name).write_bytes(text.encode())
    return name


def gym(row, opening=""):
    """The four entries in another layout."""
    return opening + "".join(row.format(n=n, q=q, a=a) for n, ((q,), a) in enumerate(GYM, start=1))


def contents(source, **options):
    return [(entry.wordings, entry.answer) for entry in read_faq(source, ReadOptions(**options))]


@pytest.mark.parametrize(
    "name", ["old.xls", "excel-gbk.csv", "alpaca.json", "sheets.xlsx", "two_headers.xlsx"]
)
def test_samples_need_no_flag(name):
    assert contents(FORMATS / name) == GYM


def test_big5_as_windows_writes_it():
    questions = [question for (question,), _ in contents(FORMATS / "windows-big5.csv")]
    assert questions == ["可以用恒生銀行的卡付款嗎", "發票在哪裏開", "幾點開門", "停車要收費嗎"]


def test_the_markdown_sample():
    first = (GYM[0][0], "- 每天7点到21点，周一上午清洁。\n- 如有疑问请联系工作人员。")
    assert contents(FORMATS / "faq.md") == [first, *GYM[1:]]


def test_the_samples_of_formatted_answers_and_of_bars():
    assert [answer for _, answer in contents(FORMATS / "formatted-answers.xlsx")] == [
        "5%",
        "¥1,200.00",
        "7:30",
    ]
    entries = read_faq(FORMATS / "pipes.xlsx")
    assert [len(entry.wordings) for entry in entries] == [11, 11, 10]
    assert entries[0].wordings[:3] == ("更衣柜", "储物柜", "存包")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "faq.md",
            gym("### {n}. **{q}**\n{a}\n\n---\n\n", "---\ntitle: 常见问题\n---\n# 帮助\n\n欢迎。\n\n"),
        ),
        ("faq.md", gym("{q}\n===\n{a}\n\n")),
        ("faq.md", gym("**{q}**\n{a}\n\n", "# 常见问题\n\n")),
        ("faq.md", gym("**Q{n}：{q}**\n\n**A：** {a}\n\n", "# 常见问题\n\n")),
        ("faq.md", gym("## Q: {q}\nA: {a}\n")),
        ("faq.md", gym("| {q} | {a} |\n", "# 常见问题\n\n| 问题 | 答案 |\n|---|---|\n")),
        ("faq.txt", gym("问：{q}\r\n答：{a}\r\n\r\n", "常见问题\r\n")),
        ("faq.txt", gym("{n}. Q: {q} A: {a}\n")),
        ("faq.jsonl", gym('{{"prompt": "{q}", "completion": "{a}"}}\n')),
        ("faq.jsonl", gym('{{"instruction": "请回答顾客的问题", "input": "{q}", "output": "{a}"}}\n')),
        ("faq.jsonl", gym('{{"question": "{q}", "answer": "{a}", "meta": {{"id": {n}}}}}\n')),
        ("faq.json", json.dumps({n: {"question": q, "answer": a} for n, ((q,), a) in enumerate(GYM)})),
        ("faq.csv", gym("{q},{a}\n", "question,answer\n问题,答案\n")),
        ("faq.csv", gym("{q},{a}\n", "问题,答案\nstd_q,ans\n")),
        ("faq.csv", gym("{q},{a}\n", "问题,答案\n必填，限50字,必填\n")),
    ],
)
def test_other_layouts(name, text):
    assert contents(write(text, name)) == GYM


def test_headings_above_questions_are_categories_and_those_below_are_answer():
    answer = "先登录。\n### 步骤\n```\n# 怎么回事\n```"
    entries = read_faq(write(f"# 帮助\n## 账户\n### 改密码\n点设置。\n## 怎么退款\n{answer}\n", "faq.md"))
    assert [(entry.wordings, entry.answer, entry.extra) for entry in entries] == [
        (("改密码",), "点设置。", {"category": "账户"}),
        (("怎么退款",), answer, {"category": ""}),
    ]


def test_an_input_continues_its_instruction():
    text = '{"instruction": "这个能退吗", "input": "泳帽", "output": "未拆封可以退。"}'
    assert contents(write(text, "faq.jsonl")) == [(("这个能退吗 泳帽",), "未拆封可以退。")]


@pytest.mark.parametrize("first", ["WiFi,gym", "手机号是必填的吗,必填"])
def test_a_first_entry_is_no_second_header(first):
    question, answer = first.split(",")
    assert contents(write(gym("{q},{a}\n", f"问题,答案\n{first}\n"))) == [((question,), answer), *GYM]


@pytest.mark.parametrize(
    ("text", "wordings"),
    [
        (
            "问题,相似问\n几点开门,何时开馆；开门时间｜几点开\n",
            ("几点开门", "何时开馆", "开门时间", "几点开"),
        ),
        ('问题,相似问\nA|B是啥,"甲|乙\n丙；丁"\n', ("A|B是啥", "甲|乙", "丙；丁")),
    ],
)
def test_bars_and_semicolons_part_wordings_where_nothing_else_does(text, wordings):
    assert contents(write(text)) == [(wordings, None)]


@pytest.mark.parametrize("columns", [None, "post,replies"])
def test_nested_answers_are_refused_whatever_the_flag(columns):
    with pytest.raises(LetdglError, match=r"nested JSON in column 5 \(replies\)"):
        contents(FORMATS / "bot.faqs.json", columns=columns)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nlu.yml", r"\.yml files cannot be read"), ("rasa_nlu.json", "nested"), ("sharegpt.jsonl", "nested")],
)
def test_other_formats_are_refused_by_name(name, cause):
    with pytest.raises(LetdglError, match=f"{cause}.*Save it as") as refusal:
        read_faq(FORMATS / name)
    assert "--columns" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("faq.aiml", gym("<pattern>{q}</pattern>\n"), r"\.aiml files cannot be read"),
        ("faq.md", gym("{n}. {q}\n   {a}\n", "# 常见问题\n"), "Begin each question's line with ##"),
        ("faq.txt", gym("{q}\n{a}\n"), "alternate lines. Begin each question with 问："),
        ("faq.txt", gym("{q}？{a}\n"), "Put a tab between the two"),
        ("faq.csv", gym("{q}，{a}\n"), "Put a tab between the two"),
    ],
)
def test_junk_is_refused(name, text, message):
    with pytest.raises(LetdglError, match=message):
        read_faq(write(text, name))


def test_a_short_list_may_alternate_by_chance():
    lines = ["几点开门", "我要退卡", "能停车吗", "忘带手环了"]
    assert contents(write("\n".join(lines), "faq.txt")) == [((line,), None) for line in lines]


def test_the_remedies_for_two_unnamed_columns_work():
    mapping = write(json.dumps({question: answer for (question,), answer in GYM}), "faq.json")
    for source in (FORMATS / "comma_qa.txt", write(gym("{q}|{a}\n"), "faq.txt"), mapping):
        with pytest.raises(LetdglError, match="--columns"):
            read_faq(source)
        assert contents(source, columns="1,2") == GYM
    lines = ["什么时候发货,我急用", "能便宜吗,我买两件"]
    assert contents(write("\n".join(["问题", *lines]), "faq.txt")) == [((line,), None) for line in lines]


def test_unrelated_questions_with_one_answer_keep_their_own_link():
    entries = read_faq(FORMATS / "same-answer.tsv")
    assert [(*entry.wordings, entry.extra["链接"]) for entry in entries] == [
        ("可以带朋友来吗", "/guests"),
        ("可以开发票吗", "/invoices"),
        ("可以暂停会员卡吗", "/pause"),
        ("泳池几点开放", "/pool"),
    ]


@pytest.mark.parametrize(
    "answer", ["可以", "不可以。", "暂不支持哦", "是的，可以", "Yes", "待定", "请联系客服", "50元"]
)
def test_an_answer_that_says_nothing_joins_no_rows(answer):
    name = write(f"问题,答案\n带朋友,{answer}\n开发票,{answer}\n带朋友,{answer}\n")
    assert contents(name) == [(("带朋友",), answer), (("开发票",), answer)]


@pytest.mark.parametrize(
    ("column", "cells", "groups"),
    [
        ("链接", ["/a", "/b", "/a"], ["甲丙", "乙"]),
        ("链接", ["/a", "/b", ""], ["甲", "乙丙"]),
        ("id", ["1", "1", "2"], ["甲乙", "丙"]),
        ("序号", ["1", "2", "3"], ["甲乙丙"]),
        ("更新时间", ["2024-01-02", "2024-01-02", "2024-03-04"], ["甲乙丙"]),
        ("相似问", ["", "", ""], ["甲", "乙", "丙"]),
    ],
)
def test_another_column_tells_entries_of_one_answer_apart(column, cells, groups):
    rows = "".join(f"{text},请在订单页办理。,{cell}\n" for text, cell in zip("甲乙丙", cells, strict=True))
    assert ["".join(entry.wordings) for entry in read_faq(write(f"问题,答案,{column}\n{rows}"))] == groups


def test_rows_that_repeat_their_question_beside_a_similar_one_are_one_entry():
    name = write("标准问,相似问,答案\n几点开门,何时开馆,八点\n几点开门,开门时间,八点\n")
    assert contents(name) == [(("几点开门", "何时开馆", "开门时间"), "八点")]


@pytest.mark.parametrize("note", ["分类", "链接", "Remarks"])
def test_a_column_of_notes_is_not_taken_for_the_questions(note):
    Path("faq.csv").write_text(f"{note},答案\n游泳,每天开放。\n会员,到前台登记。\n", encoding="utf-8")
    with pytest.raises(LetdglError, match="which column holds the questions"):
        read_faq("faq.csv")
    Path("faq.csv").write_text(f"{note},顾客原话,答案\n游泳,几点开放,每天七点。\n", encoding="utf-8")
    assert [entry.wordings for entry in read_faq("faq.csv")] == [("几点开放",)]


def test_json_copied_from_a_chat_is_read_without_its_fence():
    Path("faq.json").write_text(
        '```json\n[\n{"问题": "几点开放", "答案": "七点"}\n]\n```\n', encoding="utf-8"
    )
    assert [(entry.wordings, entry.answer) for entry in read_faq("faq.json")] == [(("几点开放",), "七点")]


def test_an_faq_takes_every_sheet_but_its_notes(caplog):
    path = workbook(
        "faq.xlsx",
        说明=[["字段", "用途"], ["问题", "顾客的原话"], ["答案", "客服的回复"]],
        游泳=[["序号", "问题", "答案"], [1, "泳帽在哪买", "请到一楼前台。"]],
        会员=[["答案", "标准问"], ["请到一楼前台。", "在哪办卡"]],
        待写=[["问题", "答案"]],
    )
    entries = [(entry.wordings, entry.extra["sheet"]) for entry in read_faq(path)]
    assert entries == [(("泳帽在哪买",), "游泳"), (("在哪办卡",), "会员")]
    assert "left out: 说明, 待写" in caplog.text and is_faq_sheet(path)
    assert [entry.wordings for entry in read_faq(path, ReadOptions(sheet="会员"))] == [("在哪办卡",)]


def test_markdown_keeps_stars_and_brackets_and_a_rule_only_parts_entries():
    assert [(each.wordings[0], each.answer) for each in read_faq(INPUTS / "formats" / "rules.md")] == [
        ("3*4规格和5*6规格有什么区别？", "尺寸不同。"),
        ("<VIP>怎么退订？", "在会员页退订。\n\n**如何操作**\n\n点击右上角。"),
        ("多久发货？", "两天。"),
    ]
