import pytest

from letdgl.text.editing import EditedText
from letdgl.text.words.homophones import Homophones


@pytest.mark.parametrize(
    ("known", "typed"),
    [
        ("医保 怎么 报销", "医宝怎么报消"),
        ("修改 密码", "修改蜜码"),
        ("怎么 退货", "怎么退或"),
        ("怎么 预约 挂号", "怎么预约guahao"),
        ("银行 在 哪里", "yin hang在哪里"),
        ("急诊 在 几楼", "jizhenzaijilou"),
    ],
)
def test_a_slip_is_read_as_the_known_word(known, typed):
    meant = known.replace(" ", "")
    assert EditedText.of(typed).edited(Homophones(known.split(), [meant]).slips(typed)).text == meant


@pytest.mark.parametrize(
    ("known", "typed"),
    [
        ("眼睛 检查", "眼镜检查"),
        ("怎么 买药", "怎么卖药"),
        ("期中 考试", "期终考试"),
        ("大蒜 致癌 吗", "大蒜治癌吗"),
        ("蓟州区 邮编", "冀州区邮编"),
        ("张伟 医生", "章伟医生"),
        ("号码 味道", "质量好吗还没到"),
        ("怎么 挂号", "怎么tijian"),
        ("忘了 拼", "忘了pin"),
    ],
)
def test_what_makes_sense_stays(known, typed):
    assert Homophones(known.split(), [known.replace(" ", "")]).slips(typed) == []
