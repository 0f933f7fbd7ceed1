import pytest
from hypothesis import given
from hypothesis import strategies as st

from letdgl.text.editing import EditedText
from letdgl.text.words.courtesy import courtesy_spans


def without_courtesy(text):
    return EditedText.of(text).edited((*span, "") for span in courtesy_spans(text)).text


@pytest.mark.parametrize(
    "wrapped",
    [
        "你好请问{}谢谢",
        "您好，打扰一下，我想问问{}，麻烦您了，谢谢",
        "亲在吗{}呀",
        "hello，老师您好！想请教个问题：{}？在线等，挺急的",
        "不好意思哈 麻烦问下{} 多谢啦",
    ],
)
@pytest.mark.parametrize("question", ["怎么退货", "下单后多久发货", "客服电话是多少"])
def test_courtesy_around_a_question_is_found(wrapped, question):
    assert without_courtesy(wrapped.format(question)) == question


@pytest.mark.parametrize(
    "text",
    [
        *(
            "你好用英语怎么说",
            "怎么用英语说谢谢",
            "你好像不太聪明",
            "感谢信怎么写",
            "快递还在吗",
            "我想咨询律师",
        ),
        *(
            "退货太麻烦了",
            "亲子鉴定多少钱",
            "客服 电话",
            "律师，几点下班",
            "你好",
            "在吗？谢谢",
            "有没有娃哈哈",
        ),
    ],
)
def test_a_polite_word_that_carries_meaning_stays(text):
    assert courtesy_spans(text) == []


@given(
    st.lists(st.sampled_from(["你好", "请问", "谢谢", "，", " ", "啊", "亲", "退货", "急", "a"])).map("".join)
)
def test_something_is_always_left(text):
    assert not courtesy_spans(text) or len(without_courtesy(text)) >= 2
