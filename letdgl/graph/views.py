"""A pair's graph as plain values: what `inspect --pair --json` prints and the reports draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.cache.summary import pair_key
from letdgl.graph import schema
from letdgl.graph.table import GraphTable
from letdgl.hownet.lexicon import Lexicon
from letdgl.tables.pairs import Pair
from letdgl.text.normalise import normalise
from letdgl.text.segmenters import source_names


@dataclass(frozen=True)
class TokenView:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class WordView:
    text: str
    start: int
    end: int
    segmenters: list[str]
    senses: list[list[str]]
    tokens: list[int]


@dataclass(frozen=True)
class TextView:
    text: str
    """As typed. Every start and end slices it."""
    tokens: list[TokenView]
    words: list[WordView]
    edges: list[tuple[int, int]]
    """Indices of adjacent words."""


@dataclass(frozen=True)
class PairView:
    index: int
    label: int | None
    truncated: bool
    a: TextView
    b: TextView


def view_pair(table: GraphTable, pair: Pair, lexicon: Lexicon, index: int = 0) -> PairView:
    """`table` holds this one pair."""
    a, b = (_view_text(table, side, text, lexicon) for side, text in enumerate((pair.a, pair.b)))
    return PairView(index=index, label=pair.label, truncated=bool(table.truncated[0]), a=a, b=b)


def view_pairs(cache: Cache, indices: Iterable[int]) -> list[PairView]:
    """In the order asked for, reading each shard once."""
    indices = list(indices)
    views = {}
    for shard, places in groupby(map(cache.locate, sorted(indices)), key=lambda place: place[0]):
        table, pairs = cache.table(shard), cache.shard_pairs(shard)
        for _, row in places:
            index = cache.shard_starts[shard] + row
            views[index] = view_pair(table.take([row]), pairs[row], cache.recipe.lexicon, index)
    return [views[index] for index in indices]


def find_pairs(cache: Cache, text: str) -> list[int]:
    """The pairs that hold `text` on either side, compared once normalised."""
    wanted = normalise(text)
    return [
        i for i, (a, b, *_) in enumerate(cache.pairs()) if wanted in normalise(a) or wanted in normalise(b)
    ]


def count_overlap(cache: Cache, other: Cache) -> int:
    """How many pairs of `cache` are in `other` too, once normalised and in either order."""
    theirs = set(map(pair_key, other.pairs()))
    return sum(pair_key(pair) in theirs for pair in cache.pairs())


def _view_text(table: GraphTable, side: int, text: str, lexicon: Lexicon) -> TextView:
    tokens, words = table.nodes[schema.TOKEN], table.nodes[schema.WORD]
    token_rows, word_rows = (np.flatnonzero(nodes["side"] == side).tolist() for nodes in (tokens, words))

    def span(nodes: dict[str, np.ndarray], row: int) -> tuple[str, int, int]:
        start, end = int(nodes["start"][row]), int(nodes["end"][row])
        return text[start:end], start, end

    def senders(kind: schema.EdgeType, receiver: int) -> np.ndarray:
        return table.edges[kind][0, table.edges[kind][1] == receiver]

    def sememes(sense: int) -> list[str]:
        ids = table.nodes[schema.SEMEME]["id"][senders(schema.SEMEME_IN_SENSE, sense)]
        return [lexicon.sememes[id_] for id_ in ids]

    precedes = table.edges[schema.WORD_PRECEDES_WORD]
    precedes = precedes[:, words["side"][precedes[0]] == side] - word_rows[0]
    return TextView(
        text=text,
        tokens=[TokenView(*span(tokens, row)) for row in token_rows],
        words=[
            WordView(
                *span(words, row),
                segmenters=source_names(int(words["sources"][row])),
                senses=[sememes(sense) for sense in senders(schema.SENSE_OF_WORD, row)],
                tokens=(senders(schema.TOKEN_IN_WORD, row) - token_rows[0]).tolist(),
            )
            for row in word_rows
        ],
        edges=[(earlier, later) for earlier, later in precedes.T.tolist()],
    )
