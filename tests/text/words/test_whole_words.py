"""A rule does not find its word inside another."""

import pytest

from letdgl.text.words.classes import question_kinds, without_grammar
from letdgl.text.words.courtesy import core_span
from letdgl.text.words.order import has_direction, is_symmetric, passives


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("任何人都能办", set()),
        ("吗啡的副作用", set()),
        ("哪怕下雨也开门", set()),
        ("很多大学放假了", set()),
        ("怎么了解余额", {"how"}),
        ("北京被称为什么", {"what"}),
        ("因为什么停运", {"why"}),
        ("这件漂不漂亮", {"whether"}),
        ("会员有用吗", {"whether"}),
        ("在哪里取票", {"where"}),
    ],
)
def test_question_words(text, kinds):
    assert question_kinds(text) == kinds


def test_grammar_takes_no_part_of_the_next_word():
    assert without_grammar("怎么办理") == "办理"


@pytest.mark.parametrize("question", ["哈尔滨有店吗", "咯血怎么办", "呢子大衣怎么洗", "下午开门吗"])
def test_courtesy_takes_no_part_of_the_question(question):
    text = f"请问{question}"
    assert text[slice(*core_span(text))] == question


def test_passives_directions_and_distances():
    assert passives("手机被盗了") and passives("我被同事骗了")
    assert not passives("羽绒被怎么洗") and not passives("被子怎么洗")
    assert has_direction("换成") and not has_direction("在成都的")
    assert is_symmetric("到", "北京到上海多远")
    assert not is_symmetric("追尾", "货车追尾轿车时距离太近")
