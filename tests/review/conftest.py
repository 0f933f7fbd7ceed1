import random
from pathlib import Path

import pytest

from tests.support.commands import run_cli
from tests.support.samples import write_pairs

THINGS = ["会员", "账户", "订单", "密码", "发票", "快递", "手机", "电脑", "银行", "地址"]
OPENINGS = ["怎么", "如何", "我想", "请问怎么", "哪里可以", "帮我"]
ALIKE = [("开通", "开启"), ("关闭", "取消"), ("修改", "更改")]
UNLIKE = [("开通", "关闭"), ("开启", "取消"), ("修改", "删除")]
FLIPPED = [7, 58, 123, 201]


def ruled_pairs():
    """The verbs decide each label, and no pair repeats."""
    rows = [
        (f"{opening}{a}{thing}", f"{opening}{b}{thing}", int((a, b) in ALIKE))
        for thing in THINGS
        for opening in OPENINGS
        for a, b in ALIKE + UNLIKE
    ]
    random.Random(0).shuffle(rows)
    return rows


@pytest.fixture(scope="session")
def noisy_rows():
    return [(a, b, label ^ (at in FLIPPED)) for at, (a, b, label) in enumerate(ruled_pairs()[:240])]


@pytest.fixture(scope="session")
def noisy(tmp_path_factory, recipe_flags, noisy_rows):
    folder = tmp_path_factory.mktemp("review")
    write_pairs(folder / "pairs.tsv", noisy_rows)
    run_cli("build", folder / "pairs.tsv", *recipe_flags, "--out", folder / "cache").ok()
    return folder / "cache"


@pytest.fixture
def cache_of(cli, recipe_flags):
    def built(rows, *flags, name="own"):
        write_pairs(f"{name}.tsv", rows)
        cli("build", f"{name}.tsv", *recipe_flags, *flags, "--out", name).ok()
        return Path(name)

    return built
