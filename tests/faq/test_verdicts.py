"""The encoder here is tiny and random, so these hold by the characters and the words alone."""

import pandas as pd
import pytest

from letdgl import Faq

QUESTIONS = [
    "每次吃1.5片可以吗",
    "体温>38度能打疫苗吗",
    "尿蛋白+要复查吗",
    "3号楼怎么走",
    "孩子去哪里接种甲肝疫苗",
    "怎么开通小额免密支付",
    "如何绑定手机银行的账户",
    "人民币现金怎么换成美元",
    "体检报告在哪里取",
    "医保怎么报销",
    "停车场怎么收费",
    "一次能借几把轮椅",
    "我被护士投诉了怎么办",
    "已经收到住院的退款",
    "电梯能上二楼吗",
    "2元电池在几楼买",
    "律师几点下班",
]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory, model):
    rows = [(question, f"答案{number}") for number, question in enumerate(QUESTIONS)]
    rows += [(f"{city}的分院怎么预约挂号", "分院") for city in ("北京", "上海", "南京")]
    out = tmp_path_factory.mktemp("clinic") / "index"
    return Faq.build(pd.DataFrame(rows, columns=["question", "answer"]), out, run=model)


@pytest.mark.parametrize(
    ("query", "ours", "theirs"),
    [
        ("每次吃15片可以吗", "15片", "1.5片"),
        ("体温<38度能打疫苗吗", "<38度", ">38度"),
        ("尿蛋白+++要复查吗", "+++", "+"),
        ("孩子去哪里接种乙肝疫苗", "乙肝疫苗", "甲肝"),
        ("怎么关闭小额免密支付", "关闭", "开通"),
        ("如何解绑手机银行的账户", "解绑", "绑定"),
        ("美元现金怎么换成人民币", "美元", "人民币"),
        ("怎么取消开通小额免密支付", "取消", None),
        ("儿童医保怎么报销", "儿童", None),
        ("学生医保怎么报销", "学生", None),
        ("怎么不开通小额免密支付", "不", None),
        ("一次能还几把轮椅", "还", "借"),
        ("我投诉了护士怎么办", None, "被"),
        ("没收到住院的退款", "没", None),
        ("电梯能下二楼吗", "能下", "上"),
        ("两块电池在几楼买", "两块", "2元"),
        ("医生，几点下班", "医生", "律师"),
        ("体检报告什么时候取", "什么时候", "哪里"),
    ],
)
def test_a_word_that_matters_turns_the_answer_into_a_suggestion(clinic, query, ours, theirs):
    reply = clinic.ask(query)
    assert (reply["verdict"], reply["answer"], reply["results"][0]["is_exact"]) == ("suggest", None, False)
    assert reply["difference"] == {"query": ours, "entry": theirs}
    assert (ours or "") in reply["reason"] and (theirs or "") in reply["reason"]


@pytest.mark.parametrize(
    ("query", "question", "is_exact"),
    [
        ("三号楼怎么走？", "3号楼怎么走", True),
        ("您好，请问体检报告在哪里取？谢谢", "体检报告在哪里取", True),
        ("律师，几点下班", "律师几点下班", True),
        ("医宝怎么报消", "医保怎么报销", False),
        ("yibao怎么报销", "医保怎么报销", False),
        ("停车场是如何收费的", "停车场怎么收费", False),
        ("杭州的分院怎么预约挂号", "北京的分院怎么预约挂号", False),  # its wordings vary the city
    ],
)
def test_the_same_question_as_people_type_it_is_answered(clinic, query, question, is_exact):
    reply = clinic.ask(query)
    assert (reply["verdict"], reply["results"][0]["question"]) == ("answer", question)
    assert reply["results"][0]["is_exact"] is is_exact


@pytest.mark.parametrize("joint", ["？", "，", "，另外", "，还有"])
def test_two_questions_get_both_entries(clinic, joint):
    reply = clinic.ask(f"医保怎么报销{joint}停车场怎么收费")
    assert (reply["verdict"], reply["cause"]) == ("suggest", "several")
    assert [each["question"] for each in reply["suggestions"][:2]] == ["医保怎么报销", "停车场怎么收费"]


def test_what_nothing_is_close_to_gets_no_suggestion(clinic):
    reply = clinic.ask("明天会刮风")
    assert (reply["verdict"], reply["suggestions"]) == ("none", [])


def test_a_difference_past_the_cut_is_no_answer(faq_of):
    start = "申请退款修改地址" * 30
    faq = faq_of([(f"{start}可以", "甲"), ("苹果手机", "乙")])
    assert faq.ask(f"{start}可以")["answer"] == "甲" and not faq.ask(f"{start}火车")["is_match"]


def test_an_empty_answer_is_never_given_or_suggested(faq_of):
    faq = faq_of([("怎么申请退款", ""), ("怎么修改地址", "在订单页修改")])
    assert [faq.ask("怎么申请退款")[key] for key in ("verdict", "is_match", "cause")] == [
        "none",
        False,
        "empty",
    ]
    assert all(each["answer"] for each in faq.ask("怎么申请")["suggestions"])
    assert faq.report["unanswered"] == ["怎么申请退款"]


def test_a_question_with_two_answers_is_asked_back(faq_of):
    reply = faq_of(
        [("退款", "找客服"), ("怎么退款", "找客服"), ("退钱", "点按钮"), ("怎么退款", "点按钮")]
    ).ask("怎么退款")
    assert (reply["verdict"], {each["answer"] for each in reply["suggestions"]}) == (
        "suggest",
        {"找客服", "点按钮"},
    )


def test_what_the_check_takes_off_is_charged_to_no_word(clinic):
    held = clinic.ask("怎么关闭小额免密支付")["results"][0]
    threshold, clinic.threshold = clinic.threshold, 1
    free = clinic.ask("怎么关闭小额免密支付")["results"][0]
    clinic.threshold = threshold
    assert held["score"] < 0.5 < threshold < free["score"] and (held["base"], held["words"]) == (
        free["base"],
        free["words"],
    )
    assert free["check"] == 0 and held["logit"] == pytest.approx(free["logit"] + held["check"])
