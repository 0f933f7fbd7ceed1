"""Pairs as the aligned model compares them: each word stands opposite every word of the other text."""

from typing import NamedTuple

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import matches, owners, ranges, starts_of
from letdgl.graph.batching import Array, EdgeLists, as_indices, edge_lists
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.corrections import Corrections
from letdgl.models.aligned.features import WordFeatures, conflicts, text_features, word_features, word_shares

CONFLICT_COST = 6.0
"""For each of two words that the user calls different. It outweighs any base."""


class AlignmentBatch(NamedTuple):
    """A use is a word of one text in one pair. Uses lie pair after pair, and text a before text b."""

    members: Array
    """(pairs, 2): rows of the texts that were read."""
    words: Array
    """Each use's row among the words that were read."""
    pairs: Array
    """Each use's pair."""
    forms: Array
    """A number that is equal for uses that are spelt alike."""
    shares: Array
    facts: Array
    """(uses, len(WordFeatures._fields))."""
    conflicts: Array
    """1 where the user's corrections call the use different from one opposite."""
    edges: EdgeLists
    starts: Array
    """(pairs, 2): each text's first use."""
    longest: int
    """The most words in a text."""

    def correction_costs(self) -> Array:
        """What each use pays for the user's `different`."""
        return CONFLICT_COST * self.conflicts


def alignment_batch(pairs: PairTable, recipe: Recipe, corrections: Corrections) -> AlignmentBatch:
    texts, counts = text_features(pairs.graphs, recipe), pairs.graphs.count(schema.WORD)
    sides = pairs.members.ravel()
    words, side = ranges(starts_of(counts)[sides], counts[sides]), owners(counts[sides])
    facts: list[WordFeatures] = []
    conflicting = np.zeros(len(words), np.float32)
    for own, other in zip(sides.tolist(), pairs.members[:, ::-1].ravel().tolist(), strict=True):
        for word in conflicts(texts[own], texts[other], corrections):
            conflicting[len(facts) + word] = 1
        facts += word_features(texts[own], texts[other])
    numbers: dict[str, int] = {}
    forms = np.array([numbers.setdefault(form, len(numbers)) for text in texts for form in text.forms])
    return AlignmentBatch(
        members=as_indices(pairs.members),
        words=as_indices(words),
        pairs=as_indices(side // 2),
        forms=as_indices(forms[words]),
        shares=word_shares(pairs.graphs)[words].astype(np.float32),
        facts=np.array(facts, np.float32),
        conflicts=conflicting,
        edges=edge_lists({schema.OPPOSITE: matches(side, side ^ 1, len(sides))}, {schema.USE: len(words)}),
        starts=as_indices(starts_of(counts[sides]).reshape(-1, 2)),
        longest=int(counts[sides].max()),
    )
