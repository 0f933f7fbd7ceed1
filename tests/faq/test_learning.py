import json
import stat
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from letdgl import Faq, LetdglError
from letdgl_faq.learning import review
from letdgl_faq.scoring.ridge import RIDGE
from letdgl_faq.sheets import logs
from letdgl_faq.store.log import Log
from tests.support.samples import FAQ_DEMO, folder_content, write_pairs

FREE_SHIPPING = "单笔订单满69元免运费，不满69元收6元。"
PRIVATE = "我是张三丰13800138000，包邮吗"


def filled(decisions, name="review.xlsx", column=1):
    """As a keeper fills the second column in Excel. Returns the messages."""
    book = openpyxl.load_workbook(name)
    rows = list(book.active.iter_rows(min_row=2))
    for row, decision in zip(rows, decisions, strict=False):
        row[column].value = decision
    book.save(name)
    return [row[0].value for row in rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.txt", "包邮吗\n\n转人工, 快点\n包邮吗\n"),
        (
            "log.csv",
            '时间,客户,消息内容\n9:00,甲,包邮吗\n9:01,乙,"转人工, 快点"\n9:02,丙,\n9:03,丁,包邮吗\n',
        ),
        ("log.tsv", "role\tcontent\nuser\t包邮吗\nassistant\t满69元包邮\nuser\t转人工, 快点\nuser\t包邮吗\n"),
        (
            "log.jsonl",
            '{"id":1,"message":"包邮吗"}\n{"id":2,"message":"转人工, 快点"}\n{"id":3,"message":"包邮吗"}\n',
        ),
    ],
)
def test_a_log_is_read_as_people_export_it(name, content):
    Path(name).write_text(content, encoding="utf-8")
    read = Log().with_file(logs.read_messages(Path(name)))
    assert dict(zip(read.texts, read.counts, strict=True)) == {"包邮吗": 2, "转人工, 快点": 1}


def test_the_log_outlasts_builds_takes_more_and_counts_no_row_twice(logged, model):
    def messages(*texts):
        given = pd.DataFrame({"message": texts}) if texts else None
        return Faq.build(FAQ_DEMO / "faq.tsv", "index", run=model, log=given).report["messages"]

    assert [messages(), messages("甲乙"), messages("甲乙"), messages("甲乙", "丙丁")] == [63, 64, 64, 65]
    assert stat.S_IMODE(next(Path("index").glob("log-*")).stat().st_mode) == 0o600


@pytest.mark.parametrize("limit", ["MAX_LOG_MESSAGES", "MAX_LOG_ROWS", "MAX_LOG_BYTES"])
def test_a_log_past_a_limit_is_refused_before_anything_is_written(monkeypatch, faq_of, limit):
    reader = "store.log" if limit == "MAX_LOG_MESSAGES" else "sheets.logs"
    monkeypatch.setattr(f"letdgl_faq.{reader}.{limit}", 10)
    with pytest.raises(LetdglError, match=r"the most are|larger than a log may be"):
        faq_of([("退款", "找客服")], log=FAQ_DEMO / "log.tsv")
    assert not Path("index").exists()


def test_review_chooses_as_the_plain_greedy_choice_would():
    random = np.random.default_rng(0)
    vectors, weights = random.normal(size=(40, 6)).astype(np.float32) / 2, random.random(40)
    covariance, expected = vectors @ vectors.T, []
    chosen = review._greedy(covariance, weights, 8, np.zeros(len(weights), bool))
    for _ in range(8):
        worth = weights @ covariance**2 / (covariance.diagonal() + RIDGE)
        worth[expected] = -1
        expected.append(row := worth.argmax())
        covariance = covariance - np.outer(covariance[row], covariance[row]) / (covariance[row, row] + RIDGE)
    assert chosen == expected


def test_a_filled_review_is_learnt_outlasts_a_rebuild_and_is_undone(cli, logged):
    suggested = [message["suggestions"] for message in logged.review(6)]
    cli("faq", "review", "index", "--count", 6, "--out", "review.xlsx").ok()
    texts = filled([2, "怎么开发票", None, "无", None, " None "])
    filled([None, None, "门店在人民路8号。"], column=-1)
    assert "not learnt" in cli("faq", "review", "index", "--out", "review.xlsx").refusal()
    report = cli("faq", "learn", "index", "review.xlsx", "--json").json()
    assert (report["decided"], report["not_covered"], report["new_entries"]) == (3, 2, ["门店在人民路8号。"])
    cli("faq", "build", FAQ_DEMO / "faq.tsv", "--out", "index").ok()
    faq = Faq.load("index")
    replies = faq.ask_many(texts[:4])
    assert [each["answer"] for each in replies[::2]] == [suggested[0][1]["answer"], "门店在人民路8号。"]
    assert (replies[1]["results"][0]["question"], replies[3]["verdict"]) == ("怎么开发票", "none")
    assert faq.decisions.keys().isdisjoint(message["text"] for message in faq.review(1000))
    assert "remove the entry" in cli("faq", "learn", "index", "review.xlsx", "--undo").refusal()
    assert cli("faq", "learn", "index", "review.xlsx", "--undo", "--yes", "--json").json()["undone"] == 5
    assert (Faq.load("index").entries, Faq.load("index").decisions) == (logged.entries, {})


@pytest.mark.parametrize(
    ("decision", "cause"), [(4, "no suggestion 4"), ("?", "No entry has"), ("怎么开发漂", "怎么开发票")]
)
def test_a_row_that_cannot_be_understood_is_named_and_nothing_is_applied(cli, logged, decision, cause):
    cli("faq", "review", "index", "--out", "review.xlsx").ok()
    filled([1, decision])
    refusal = cli("faq", "learn", "index", "review.xlsx").refusal()
    assert "row 3" in refusal and cause in refusal and Faq.load("index").decisions == {}


def test_a_decision_acts_at_once_on_messages_of_its_kind(logged):
    assert not logged.ask("请问这个包邮吗")["is_match"]
    logged.learn([("包邮吗", FREE_SHIPPING), ("买两件包邮吗", FREE_SHIPPING), ("可以寄到国外的门店吗", None)])
    assert logged.ask("请问这个包邮吗")["answer"] == FREE_SHIPPING
    assert logged.ask("能寄到国外的门店吗")["cause"] == "not_covered"
    assert Faq.load("index").decisions == {}
    logged.save()
    assert len(Faq.load("index").decisions) == 3


def test_learning_says_what_changed_on_the_test_questions(faq_of):
    checks = pd.DataFrame([("包邮吗", "满69元免运费")], columns=["query", "answer"])
    faq = faq_of([("运费多少", "满69元免运费"), ("怎么退款", "找客服")], check=checks)
    fixed = faq.learn([("包邮吗", "满69元免运费")])["checks"]["fixed"]
    assert fixed == [{"query": "包邮吗", "before": None, "now": "运费多少"}]
    assert faq.unlearn(["包邮吗？"])["checks"]["broken"][0]["query"] == "包邮吗"


def test_one_customers_message_never_reaches_another(cli, logged):
    logged.learn([(PRIVATE, FREE_SHIPPING), ("张三丰想加盟", "加盟请发邮件给我们。")])
    logged.save()
    cli("faq", "sheet", "index", "--out", "all.csv").ok()
    for faq in (logged, Faq.build("all.csv", "index")):
        replies = json.dumps(
            faq.ask_many(["我是李四13900139000，包邮吗", "李四想加盟", "包邮吗"], 30), ensure_ascii=False
        )
        assert "张三丰" not in replies and "13800138000" not in replies


def test_an_export_answers_alike_without_the_log_and_the_keeper_can_delete_it(cli, logged):
    def holds_a_message(folder):
        return any("叫个真人来".encode() in content for content in folder_content(folder).values())

    cli("export", "index", "--out", "copy").ok()
    assert Faq.load("copy").ask("找真人") == logged.ask("找真人")
    assert holds_a_message("index") and not holds_a_message("copy")
    cli("faq", "forget", "index").ok()
    assert not holds_a_message("index")
    assert "--log" in cli("faq", "review", "index").refusal()


@pytest.mark.slow
def test_topics_of_a_bare_log_make_an_faq(cli, tiny_encoder, model):
    subjects = {"申请退款": 9, "修改地址": 7, "苹果手机": 5}
    forms = ["怎么{}", "{}在哪里", "我想{}", "{}呢", "{}可以吗", "关于{}", "{}啊", "要{}", "{}么"]
    texts = [form.format(subject) for subject, count in subjects.items() for form in forms[:count]]
    write_pairs("log.tsv", [("message",), ("123",), *((text,) for text in texts)])
    command = ["faq", "topics", "log.tsv", "--count", 3, "--encoder", tiny_encoder, "--out", "topics.xlsx"]
    topics = cli(*command, "--json").json()["topics"]
    assert [topic["rows"] for topic in topics] == [[*range(1, 10)], [*range(10, 17)], [*range(17, 22)]]
    for topic, subject in zip(topics, subjects, strict=True):
        assert subject in topic["question"] and topic["keywords"][0] in subject
    filled(["点退款按钮", None, "保修一年"], "topics.xlsx")
    assert "left as it is" in cli(*command).refusal()
    entries = Faq.build("topics.xlsx", "index", run=model).entries
    assert [(entry.answer, entry.extra) for entry in entries] == [("点退款按钮", {}), ("保修一年", {})]


def test_an_indexs_topics_are_those_that_it_does_not_cover(faq_of):
    forms = ["怎么{}", "{}在哪里", "我想{}", "{}呢", "{}可以吗", "关于{}"]
    texts = [form.format(subject) for subject in ("申请退款", "修改地址", "苹果手机") for form in forms]
    faq = faq_of(
        [("申请退款", "点退款按钮"), ("修改地址", "在订单页修改")], log=pd.DataFrame({"message": texts})
    )
    assert sorted(row for topic in faq.topics() for row in topic["rows"]) == [*range(12, 18)]
