import pytest
from hypothesis import given
from hypothesis import strategies as st

from letdgl.text.normalise import normalise
from letdgl.text.words.values import exact_key, values


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("发烧三十九度", "39度"),
        ("押金两千块", "2000元"),
        ("2,000元和1.5万", "2000元 15000"),
        ("十二月五号", "12月 5日"),
        ("三个月的利息", "3个月"),
        ("温度－5℃", "-5度"),
        ("零下八度", "-8度"),
        ("体温大于38度", ">38度"),
        ("百分之五", "5%"),
        ("千分之三和万分之三和3‰", "3‰ 3‱ 3‰"),
        ("自负30%", "30%"),
        ("负30%", "-30%"),
        ("一点五万和3万5000和12万3456元", "15000 35000 123456元"),
        ("两块电池要两块", "2块 2元"),
        ("3-5天", "3 - 5天"),
        ("两三天", "2-3天"),
        ("三点五十分", "3点 50分"),
        ("三点五折", "3.5折"),
        ("身高一点八米，借一点九万，打一点六折", "1.8米 19000 1.6折"),
        ("有一点八卦，有一点累", ""),
        ("5千米", "5公里"),
        ("周三到二零二四年", "3 2024年"),
        ("尿蛋白+++", "+++"),
        ("HBsAg（-）", "-"),
        ("C#和C++", "# ++"),
        ("看一下，万一千万不行", ""),
        ("四川的三星和百度十分统一", ""),
        ("wi-fi？好的>_<", ""),
    ],
)
def test_values_have_one_spelling(text, keys):
    assert [value.key for value in values(normalise(text))] == keys.split()


@pytest.mark.parametrize(
    ("a", "b", "is_same"),
    [
        ("三号楼怎么走？", "3号楼 怎么走", True),
        ("HBsAg(+)", "hbsag（＋）。", True),
        ("05月1.50元", "5月1.5块", True),
        ("每次1.5片", "每次15片", False),
        ("3 1.5", "31.5", False),
        ("体温<38", "体温>38", False),
        ("尿蛋白+", "尿蛋白+++", False),
        ("HBsAg(+)", "HBsAg(-)", False),
        ("版本1.10", "版本1.1", False),
        ("007", "7", False),
        ("好👍", "好👎", False),
        ("？", "！", False),
    ],
)
def test_the_exact_key_drops_only_what_means_nothing(a, b, is_same):
    assert (exact_key(normalise(a)) == exact_key(normalise(b))) == is_same


@given(st.text("019一二两十百千万亿零点负-+.,<=% 个月元号第a", max_size=30))
def test_values_lie_in_order_and_apart(text):
    edges = [edge for value in values(text) for edge in value[:2]]
    assert edges == sorted(edges) and all(value.key and value.start < value.end for value in values(text))
