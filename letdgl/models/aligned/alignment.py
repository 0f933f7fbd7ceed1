"""Pairs as the aligned model compares them: each word stands opposite every word of the other text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import matches, owners, ranges, starts_of
from letdgl.graph.batching import Array, EdgeLists, as_indices, edge_lists
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.lexicon.corrections import Corrections
from letdgl.models.aligned.words.features import (
    TextFeatures,
    WordFeatures,
    conflicts,
    word_features,
    word_shares,
)
from letdgl.models.aligned.words.replacements import NO_CUES, Replaced

CONFLICT_COST = 6.0
"""It outweighs any base."""


class AlignmentBatch(NamedTuple):
    """A use is a word of one text in one pair. Uses lie pair after pair, and text a before text b."""

    members: Array  # (pairs, 2): rows of the texts that were read
    words: Array  # each use's row among the words that were read
    pairs: Array  # each use's pair
    forms: Array  # a number that is equal for uses that are spelt alike
    shares: Array
    facts: Array  # (uses, len(WordFeatures._fields))
    conflicts: Array
    """1 where the user's corrections call it different from one opposite, or a cut hides a difference."""
    edges: EdgeLists
    agreements: Array  # for each pair, 1 when its texts agree but for one word, or in all
    cues: Array  # (pairs, len(Cues._fields)), of that word
    blames: Array  # each use's part in that word
    starts: Array  # (pairs, 2): each text's first use
    longest: int  # the most words in a text


def alignment_batch(
    pairs: PairTable,
    texts: Sequence[TextFeatures],
    replaced: Sequence[Replaced | None],
    recipe: Recipe,
    corrections: Corrections,
) -> AlignmentBatch:
    sides, counts = pairs.members.ravel(), pairs.graphs.count(schema.WORD)
    words, side = ranges(starts_of(counts)[sides], counts[sides]), owners(counts[sides])
    facts: list[WordFeatures] = []
    conflicting = np.zeros(len(words), np.float32)
    for own, other in zip(sides.tolist(), pairs.members[:, ::-1].ravel().tolist(), strict=True):
        for word in conflicts(texts[own], texts[other], corrections):
            conflicting[len(facts) + word] = 1
        facts += word_features(texts[own], texts[other])
        if hides_a_difference(pairs.graphs, own, other, texts[own], recipe):
            conflicting[len(facts) - 1] = 1
    shares = word_shares(pairs.graphs)[words]
    numbers: dict[str, int] = {}
    forms = np.array([numbers.setdefault(form, len(numbers)) for text in texts for form in text.forms])
    return AlignmentBatch(
        members=as_indices(pairs.members),
        words=as_indices(words),
        pairs=as_indices(side // 2),
        forms=as_indices(forms[words]),
        shares=shares.astype(np.float32),
        facts=np.array(facts, np.float32),
        conflicts=conflicting,
        edges=edge_lists({schema.OPPOSITE: matches(side, side ^ 1, len(sides))}, {schema.USE: len(words)}),
        starts=as_indices(starts_of(counts[sides]).reshape(-1, 2)),
        longest=int(counts[sides].max()),
        agreements=np.array([each is not None for each in replaced], np.float32),
        cues=np.array([each.cues if each else NO_CUES for each in replaced], np.float32),
        blames=_blames(pairs, replaced, words, side, shares).astype(np.float32),
    )


def hides_a_difference(graphs: TextGraphs, own: int, other: int, read: TextFeatures, recipe: Recipe) -> bool:
    """Tells whether text `own` was cut, and the other does not end in what was cut off.

    Beside a whole text that is shorter than what is read of this one, the difference is not hidden.
    """
    if not graphs.truncated[own]:
        return False
    n_read = graphs.count(schema.TOKEN)
    if not graphs.truncated[other] and n_read[other] < n_read[own] - 1:
        return False
    unread, theirs = graphs.texts[own][len(read.text) :], graphs.texts[other]
    return not recipe.normalise(theirs).replace(" ", "").endswith(recipe.normalise(unread).replace(" ", ""))


def _blames(
    pairs: PairTable, replaced: Sequence[Replaced | None], words: Array, side: Array, shares: Array
) -> np.ndarray:
    """The differing words share the cost, and the characters that they do not share count twice."""
    nodes, parts = pairs.graphs.nodes[schema.WORD], np.zeros(len(words))
    found = [each.difference if each else None for each in replaced]
    for spans in ([one and one.spans for one in found], [one and one.unshared_spans() for one in found]):
        starts, ends = np.reshape([each or ((0, 0), (0, 0)) for each in spans], (-1, 2))[side].T
        overlaps = np.minimum(ends, nodes["end"][words]) - np.maximum(starts, nodes["start"][words])
        parts += shares * overlaps.clip(0)
    return parts / np.bincount(side // 2, parts)[side // 2].clip(1e-9)
