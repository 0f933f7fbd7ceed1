import pytest

from letdgl.serving.documents import likely_questions


@pytest.mark.parametrize(
    ("document", "questions"),
    [
        ('"编号":"7";"分类":"售后";"问题":"能退吗;怎么退";"答案":"说"退款"即可"', ["能退吗;怎么退"]),
        ('{"answer": "可以", "question": "能退吗"}', ["能退吗"]),
        ("id: 7;question: 9:00开门吗;answer: 时间: 九点;\n周一闭馆", ["9:00开门吗"]),
        ("question: 能退吗\nanswer: 可以", ["能退吗"]),
        ("问：能退吗\n可以退。", ["能退吗"]),
        (
            '"标准问题":"能退吗";"相似问题":"可以退吗\n怎么退||退不退";"答案":"可以"',
            ["能退吗", "可以退吗", "怎么退", "退不退"],
        ),
    ],
)
def test_a_named_question_is_read_alone(document, questions):
    assert {text for text, _ in likely_questions(document, "退款")} == set(questions)


@pytest.mark.parametrize(
    ("document", "query", "question"),
    [
        ('"甲":"售后";"乙":"能退吗";"丙":"可以"', "可以退吗", "能退吗"),
        ("7\n售后\n能退吗\n可以。\n三天到账。", "可以退吗", "能退吗"),
        ("怎么申请退款？请点击退款。", "如何把钱退回来", "怎么申请退款？"),
        ("怎么申请退款请点击按钮。", "如何申请退款", "怎么申请退款"),
        ("12怎么申请退款请点击按钮。", "如何申请退款", "怎么申请退款"),
        ("7天能退货请点击按钮。", "7天能退货", "7天能退货"),
        ("售后怎么申请退款请点击按钮。", "怎么申请退款", "怎么申请退款"),
    ],
)
def test_an_unnamed_question_is_among_the_readings(document, query, question):
    assert question in [text for text, _ in likely_questions(document, query)]


@pytest.mark.parametrize(
    ("document", "query"),
    [
        ("怎么退款到微信？", "怎么退款"),
        ("怎么退款到微信？请点击按钮。", "怎么退款"),
        ("怎么开发票\n怎么退款", "怎么退款"),
        ('"问题":"怎么开发票";"答案":"怎么退款"', "怎么退款"),
    ],
)
def test_neither_a_part_of_a_question_nor_an_answer_passes_for_the_question(document, query):
    assert query not in [text for text, _ in likely_questions(document, query)]
