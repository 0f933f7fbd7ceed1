"""Statistics of a cache, gathered while it is built so that showing them reads no shard."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from letdgl.graph import schema
from letdgl.graph.pairing import merged, side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.tables.pairs import Pair
from letdgl.text.normalise import Normalise

_COMMONEST_WORDS = 50


class Summary(BaseModel):
    pairs: int
    positives: int
    negatives: int
    unlabelled: int
    truncated: int
    duplicates: int  # pairs that repeat an earlier one, once normalised and in either order
    conflicts: int  # distinct pairs that are labelled both 0 and 1
    nodes: dict[str, int]
    edges: dict[str, int]
    words_with_senses: int
    words_with_several_senses: int
    disagreeing_texts: int  # Texts that the segmenters do not all split alike. A pair has two texts.
    distributions: dict[str, dict[int, int]]  # for each measure, how often each value occurs
    words_without_senses: list[tuple[str, int]]


Tally = dict[str, dict[str, int]]
"""Counts by group and key, which add up across shards."""


def pair_key(pair: Pair, normalise: Normalise) -> tuple[str, str]:
    a, b = normalise(pair.a).strip(), normalise(pair.b).strip()
    return (a, b) if a <= b else (b, a)


def tally(pairs: PairTable, recipe: Recipe) -> Tally:
    """Counts the pairs as `inspect` shows them, so a text counts once for each pair that it is in."""
    table = side_by_side(pairs, recipe)
    graphs, n_senses, text_of_word = merged(table), table.senses_per_word(), table.owner(schema.WORD)
    texts = [recipe.normalise(text) for text in table.texts]
    words = table.nodes[schema.WORD]
    unknown = (column[n_senses == 0].tolist() for column in (text_of_word, words["start"], words["end"]))
    return {
        "totals": {
            "truncated": int(table.truncated.reshape(-1, 2).any(axis=1).sum()),
            "words_with_senses": int((n_senses > 0).sum()),
            "words_with_several_senses": int((n_senses > 1).sum()),
            "disagreeing_texts": len(np.unique(text_of_word[table.is_disputed(list(recipe.segmenters))])),
        },
        "nodes": {kind: graphs.size(kind) for kind in schema.NODE_FEATURES},
        "edges": {kind[1]: table.edges[kind].shape[1] for kind in schema.EDGE_TYPES},
        "unknown": Counter(texts[text][start:end] for text, start, end in zip(*unknown, strict=True)),
        "tokens_per_text": _histogram(table.count(schema.TOKEN)),
        "words_per_text": _histogram(table.count(schema.WORD)),
        "senses_per_word": _histogram(n_senses),
        "nodes_per_pair": _histogram(graphs.counts[:, : len(schema.NODE_FEATURES)].sum(axis=1)),
    }


def add_tally(total: dict[str, Counter[str]], part: Tally) -> None:
    for group, counts in part.items():
        total.setdefault(group, Counter()).update(counts)


def summarise(total: dict[str, Counter[str]], pairs: Sequence[Pair], normalise: Normalise) -> Summary:
    labels = Counter(pair.label for pair in pairs)
    keys = np.fromiter((hash(pair_key(pair, normalise)) for pair in pairs), np.int64, len(pairs))
    is_positive = np.fromiter((pair.label == 1 for pair in pairs), bool, len(pairs))
    # Punctuation is in no lexicon, and would crowd out the words worth adding to one.
    unknown = [(word, n) for word, n in total["unknown"].items() if any(map(str.isalnum, word))]
    totals: dict[str, Any] = dict(total["totals"])
    return Summary(
        pairs=len(pairs),
        positives=labels[1],
        negatives=labels[0],
        unlabelled=labels[None],
        duplicates=len(keys) - len(np.unique(keys)),
        conflicts=len(np.intersect1d(keys[is_positive], keys[~is_positive])),
        nodes=dict(total["nodes"]),
        edges=dict(total["edges"]),
        distributions={
            measure: dict(sorted((int(value), n) for value, n in counts.items()))
            for measure, counts in total.items()
            if "_per_" in measure
        },
        words_without_senses=sorted(unknown, key=lambda item: (-item[1], item[0]))[:_COMMONEST_WORDS],
        **totals,
    )


def _histogram(values: np.ndarray) -> dict[str, int]:
    return {str(value): int(n) for value, n in zip(*np.unique(values, return_counts=True), strict=True)}
