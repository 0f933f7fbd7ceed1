import pytest

from tests.support.samples import write_pairs

TRAIN = [
    ("苹果手机怎么截图", "苹果手机如何截屏", 1),
    ("怎么退货", "退货要多久", 0),
    ("价格是1.5元", "很便宜", 1),
    ("蘋果手機如何截屏？", "苹果 手机怎么截图", 0),  # conflicts with 0
    ("价格是15元", "很便宜", 0),  # another price, so no conflict with 2
    ("怎么退货！", "退货要多久", 0),  # repeats 1
    ("想减肥", "怎么瘦下来", 1),  # is in the other cache as typed
    ("忘记密码", "密码忘了", 1),  # is there with a question mark
    ("很长" * 100, "zzqx", 0),
    ("苹果", "手机", 0),
]
TEST = [
    ("密码忘了？", "忘记密码", 1),
    ("天气", "下雨", 0),
    ("想减肥", "怎么瘦下来", 1),
    ("想减肥", "怎么退货", 0),
]


@pytest.fixture(scope="session")
def planted(tmp_path_factory, cli, recipe_flags):
    """Two caches, with known conflicts, repeats and leaks."""
    folder = tmp_path_factory.mktemp("planted")
    for name, rows in (("train", TRAIN), ("test", TEST)):
        pairs = write_pairs(folder / f"{name}.tsv", rows)
        cli("build", pairs, "--out", folder / name, *recipe_flags, "--segmenters", "jieba,thulac").ok()
    return folder / "train", folder / "test"
