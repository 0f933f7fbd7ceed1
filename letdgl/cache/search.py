"""Finding a cache's pairs, and showing them."""

from collections.abc import Iterable
from itertools import groupby

from letdgl.cache.folder import Cache
from letdgl.cache.summary import pair_key
from letdgl.graph.views import PairView, view_pair
from letdgl.text.normalise import normalise


def view_pairs(cache: Cache, indices: Iterable[int]) -> list[PairView]:
    """Gives the pairs in the order asked for, reading each shard once."""
    indices = list(indices)
    views = {}
    for shard, places in groupby(map(cache.locate, sorted(indices)), key=lambda place: place[0]):
        table = cache.table(shard)
        for _, row in places:
            index = cache.shard_starts[shard] + row
            views[index] = view_pair(table.take([row]), cache.recipe, index)
    return [views[index] for index in indices]


def find_pairs(cache: Cache, text: str) -> list[int]:
    """Gives the pairs that hold `text` on either side, compared once normalised."""
    wanted = normalise(text)
    return [
        i for i, (a, b, *_) in enumerate(cache.pairs()) if wanted in normalise(a) or wanted in normalise(b)
    ]


def count_overlap(cache: Cache, other: Cache) -> int:
    """How many pairs of `cache` are in `other` too, in either order and as its recipe normalises them."""
    by_recipe = cache.recipe.normalise
    theirs = {pair_key(pair, by_recipe) for pair in other.pairs()}
    return sum(pair_key(pair, by_recipe) in theirs for pair in cache.pairs())
