import pytest

from letdgl.text.words.order import is_symmetric


@pytest.mark.parametrize(
    ("before", "link", "after", "expected"),
    [
        ("北京", "和", "上海哪个大", True),
        ("高铁", "还是", "飞机快", True),
        ("北京", "到", "上海多远", True),
        ("北京", "到", "上海有多少公里", True),
        ("北京", "到", "上海每公里运费多少", False),
        ("房东", "同意", "租客退租", False),
        ("丈夫", "离开", "妻子", False),
        ("甲方", "起诉", "乙方", False),
    ],
)
def test_only_whole_words_make_two_sides_interchangeable(before, link, after, expected):
    assert is_symmetric(link, before + link + after) == expected
