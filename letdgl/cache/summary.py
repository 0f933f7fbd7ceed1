"""Statistics of a cache, gathered while it is built so that showing them reads no shard."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from letdgl.cache import repeats
from letdgl.cache.word_counts import WordFigures, tally_words, word_figures
from letdgl.graph import schema
from letdgl.graph.pairing import merged, side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import is_disputed
from letdgl.tables.pairs import Pair
from letdgl.tasks.base import Task
from letdgl.text.normalise import Normalise


class Summary(BaseModel):
    pairs: int
    positives: int  # this and the next are 0 unless the task is to match
    negatives: int
    unlabelled: int
    truncated: int
    duplicates: int  # pairs that repeat an earlier one, but for order, normalisation and punctuation
    conflicts: int  # distinct pairs that have two labels
    nodes: dict[str, int]
    edges: dict[str, int]
    words_with_senses: int
    words_with_several_senses: int
    disagreeing_texts: int  # Texts that the segmenters do not all split alike. A pair has two texts.
    distributions: dict[str, dict[int, int]]  # for each measure, how often each value occurs
    words_without_senses: list[tuple[str, int]]
    # A cache of an earlier release was stored without these.
    labels: dict[str, int] = {}  # how many pairs have each
    rows_in_conflict: int | None = None
    shared_characters_accuracy: float | None = None  # also None without matches
    words: WordFigures | None = None


Tally = dict[str, dict[str, int]]
"""Counts by group and key, which add up across shards."""


def tally(pairs: PairTable, recipe: Recipe) -> Tally:
    """Counts the pairs as `inspect` shows them, so a text counts once for each pair that it is in."""
    table = side_by_side(pairs, recipe)
    graphs, n_senses, text_of_word = merged(table), table.senses_per_word(), table.owner(schema.WORD)
    disputed = is_disputed(table.nodes[schema.WORD]["sources"], recipe.bits_of(recipe.rival_segmenters))
    return tally_words(table, recipe) | {
        "totals": {
            "truncated": int(table.truncated.reshape(-1, 2).any(axis=1).sum()),
            "words_with_senses": int((n_senses > 0).sum()),
            "words_with_several_senses": int((n_senses > 1).sum()),
            "disagreeing_texts": len(np.unique(text_of_word[disputed])),
        },
        "nodes": {kind: graphs.size(kind) for kind in schema.NODE_FEATURES},
        "edges": {kind[1]: edges.shape[1] for kind, edges in table.edges.items()},
        "tokens_per_text": _histogram(table.count(schema.TOKEN)),
        "words_per_text": _histogram(table.count(schema.WORD)),
        "senses_per_word": _histogram(n_senses),
        "nodes_per_pair": _histogram(graphs.counts[:, : len(schema.NODE_FEATURES)].sum(axis=1)),
    }


def add_tally(total: dict[str, Counter[str]], part: Tally) -> None:
    for group, counts in part.items():
        total.setdefault(group, Counter()).update(counts)


def summarise(total: dict[str, Counter[str]], pairs: Sequence[Pair], recipe: Recipe, task: Task) -> Summary:
    labels = Counter(pair.label for pair in pairs if task.tells_matches)
    words, unknown = word_figures(total, recipe)
    totals: dict[str, Any] = dict(total["totals"]) | text_figures(pairs, recipe.normalise, task)
    return Summary(
        pairs=len(pairs),
        positives=labels[1],
        negatives=labels[0],
        unlabelled=labels[None],
        nodes=dict(total["nodes"]),
        edges=dict(total["edges"]),
        distributions={
            measure: dict(sorted((int(value), n) for value, n in counts.items()))
            for measure, counts in total.items()
            if "_per_" in measure
        },
        words_without_senses=unknown,
        words=words,
        **totals,
    )


def text_figures(pairs: Sequence[Pair], normalise: Normalise, task: Task) -> dict[str, Any]:
    """Gives the part of a summary that needs no graph."""
    keys, labels = repeats.pair_keys(pairs, normalise), repeats.labels_of(pairs, task)
    targets = Counter(pair.target for pair in pairs if pair.target is not None)
    in_conflict = repeats.is_in_conflict(keys, labels)
    accuracy = repeats.accuracy_of_best_cut(repeats.shared_characters(pairs), labels)
    return {
        "labels": {str(task.as_written(target)): n for target, n in sorted(targets.items())},
        "duplicates": len(keys) - len(np.unique(keys)),
        "conflicts": len(np.unique(keys[in_conflict])),
        "rows_in_conflict": int(in_conflict.sum()),
        "shared_characters_accuracy": accuracy
        if task.tells_matches and {*labels.tolist()} == {0, 1}
        else None,
    }


def _histogram(values: np.ndarray) -> dict[str, int]:
    return {str(value): int(n) for value, n in zip(*np.unique(values, return_counts=True), strict=True)}
