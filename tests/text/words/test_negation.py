import pytest

from letdgl.text.words.negation import negation_spans

NEGATIONS = "不能用 没收到货 打不开 别发货 未到账 无法登录 非会员 无糖 还没发货 还是没收到退款 退款还是没到"
OTHERS = "非常好用 无线网 未来 别人 性别 南非 无锡 不错 能不能用 可不可以 有没有货 到了没有"
OTHERS += " 去还是不去 收到了还是没收到"


@pytest.mark.parametrize("text", NEGATIONS.split())
def test_negations(text):
    assert negation_spans(text)


@pytest.mark.parametrize("text", OTHERS.split())
def test_other_words_and_questions_are_none(text):
    assert not negation_spans(text)
