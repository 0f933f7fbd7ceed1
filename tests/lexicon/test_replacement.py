import pytest

from letdgl.lexicon.lexicon import Lexicon
from letdgl.lexicon.replacement import are_synonyms, evidence, weighed
from letdgl.lexicon.sources import load_lexicon

LEXICON = Lexicon.of(
    [
        ("启用", [["启动"]]),
        ("停用", [["止动"]]),
        ("修改", [["改变"]]),
        ("变更", [["改变"]]),
        ("牛肉", [["食品"]]),
        ("羊肉", [["食品"]]),
        ("甲肝", [["疾病"]]),
        ("乙肝", [["疾病"]]),
    ]
)


@pytest.mark.parametrize(
    ("word", "other", "matters", "reason"),
    [
        ("启用", "停用", True, "contrary sememes"),
        ("甲肝", "乙肝", True, "another of a series"),
        ("三天", "5天", True, "another number"),
        ("能", "不能", True, "a negation"),
        ("北京", "上海", True, "another name"),
        ("致癌", "治癌", True, "another word of that sound"),
        ("期中", "期终", True, "another word of that sound"),
        ("报销", "报消", False, "the same sound"),
        ("修改", "变更", False, "the same sense"),
        ("怎么", "如何", False, "only grammar"),
    ],
)
def test_what_is_known_of_two_words_decides_at_the_same_cosine(word, other, matters, reason):
    found = weighed(evidence(word, other, LEXICON, 0.8))
    assert (found.weight > 0.5, found.reason) == (matters, reason)
    assert found == weighed(evidence(other, word, LEXICON, 0.8))


def test_without_a_lexicon_the_cosine_decides():
    none = load_lexicon(["none"])
    near, far = (weighed(evidence("修改", "删除", none, cosine)).weight for cosine in (0.95, 0.4))
    assert not none.words and near < 0.5 < far


def test_one_sense_makes_synonyms_of_verbs_and_not_of_nouns():
    pairs = [("修改", "变更"), ("牛肉", "羊肉"), ("启用", "停用"), ("修改", "改动")]
    assert [are_synonyms(*pair, LEXICON) for pair in pairs] == [True, False, False, False]
