from collections import Counter

from benchmarks.balanced import balanced, overlap_band
from letdgl.tables.pairs import Pair


def test_each_band_that_dev_has_gets_as_many_matches_as_non_matches():
    close, far, other = ("怎么退款", "怎么退款呢"), ("怎么退款", "如何退钱"), ("退款", "退钱")
    train = [Pair(*close, 1)] * 9 + [Pair(*close, 0)] * 2 + [Pair(*far, 1)] * 3 + [Pair(*far, 0)] * 8
    train += [Pair(*other, 0), Pair(*other, 1)]
    chosen = balanced(train, [Pair(*close), Pair(*far)])
    counts = Counter((overlap_band(pair), pair.label) for pair in chosen)
    assert counts == {(8, 0): 2, (8, 1): 2, (1, 0): 3, (1, 1): 3}
