"""All of the aligned model that needs no torch, which its exported form shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from letdgl.config import ModelConfig
from letdgl.graph import schema
from letdgl.graph.arrays import ranges, starts_of
from letdgl.graph.batching import Array, EncoderInput, LatticeBatch, as_indices, encoder_input, lattice_batch
from letdgl.graph.opposites import Opposites, opposites
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.hownet.corrections import Corrections

CONFLICT_COST = 6.0
"""For each of two words that the user calls different. It outweighs any base."""

_TOKENS_AT_A_TIME = 768
_SHORTEST_IN_GROUP = 0.7


class TextStates(NamedTuple):
    """What the encoder made of one text or, one after another, of several."""

    tokens: Array
    """(tokens, 2, width): the mean of all layers, and the last."""
    vector: Array


class Unread(NamedTuple):
    groups: list[EncoderInput]
    """Texts of like length."""
    tokens: Array
    rows: Array
    """Where each token and each text lies among those of all groups."""


class AlignedTexts(NamedTuple):
    encoding: TextStates | Unread
    token_ids: Array
    text_of_word: Array
    lattices: LatticeBatch


class AlignedBatch(NamedTuple):
    texts: AlignedTexts
    pairs: Opposites


class Verdicts(NamedTuple):
    logits: Array
    bases: Array
    """For each pair."""
    costs: Array
    """For each use."""
    alignment: Array
    """For each edge of OPPOSITE."""
    sense_weights: Array


class ApartModel(ABC):
    """A model whose encoder reads each text by itself."""

    config: ModelConfig
    recipe: Recipe
    corrections: Corrections

    @property
    @abstractmethod
    def device(self) -> object: ...

    @abstractmethod
    def encode(self, rows: EncoderInput) -> TextStates: ...

    @abstractmethod
    def judge(self, batch: AlignedBatch) -> Verdicts: ...

    def with_corrections(self, corrections: Corrections) -> Self:
        """A model that shares these weights."""
        model = copy(self)
        model.corrections = corrections
        return model

    def logits(self, pairs: PairTable) -> np.ndarray:
        return self.judge(self.arrays(self.prepared(pairs))).logits

    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        return pairs.graphs.truncated[pairs.members].any(axis=1)

    def prepared(self, pairs: PairTable) -> PairTable:
        return replace(pairs, graphs=self.with_states(pairs.graphs))

    def arrays(self, pairs: PairTable) -> AlignedBatch:
        graphs = pairs.graphs
        ids = graphs.nodes[schema.TOKEN]["id"]
        encoding: TextStates | Unread
        if any(states is None for states in graphs.states):
            encoding = self._unread(ids, graphs.count(schema.TOKEN))
        else:
            tokens, vectors = zip(*graphs.states, strict=True)
            encoding = TextStates(np.concatenate(tokens), np.stack(vectors))
        # Every sense here has sememes: a word without any keeps its own state.
        lattices = lattice_batch(
            graphs, self.config.model_copy(update={"default_sense": False, "senses": True})
        )
        texts = AlignedTexts(encoding, as_indices(ids), as_indices(graphs.owner(schema.WORD)), lattices)
        return AlignedBatch(texts, opposites(pairs, self.recipe, self.corrections))

    def with_states(
        self, graphs: TextGraphs, advance: Callable[[int], None] = lambda _: None, *, halved: bool = False
    ) -> TextGraphs:
        """The graphs, with the encoder's states for each text that had none. Kept ones are best `halved`."""
        rows = np.flatnonzero([each is None for each in graphs.states])
        if not len(rows):
            return graphs
        states, counts = graphs.states.copy(), graphs.count(schema.TOKEN)
        ids = graphs.nodes[schema.TOKEN]["id"][ranges(starts_of(counts)[rows], counts[rows])]
        for row, found in zip(
            rows, self.encode_apart(ids, counts[rows], advance, halved=halved), strict=True
        ):
            states[row] = found
        return replace(graphs, states=states)

    def encode_apart(
        self,
        ids: np.ndarray,
        counts: np.ndarray,
        advance: Callable[[int], None] = lambda _: None,
        *,
        halved: bool = False,
    ) -> list[TextStates]:
        """The states of texts whose token `ids` lie one after another."""
        found: dict[int, TextStates] = {}
        starts = starts_of(counts)
        for rows in _groups(counts):
            tokens, vectors = self.encode(self._input(ids, starts[rows], counts[rows]))
            by_text = np.split(tokens.astype(np.float16) if halved else tokens, np.cumsum(counts[rows])[:-1])
            found |= dict(zip(rows.tolist(), map(TextStates, by_text, vectors), strict=True))
            advance(len(rows))
        return [found[row] for row in range(len(counts))]

    def _unread(self, ids: np.ndarray, counts: np.ndarray) -> Unread:
        groups, starts = _groups(counts), starts_of(counts)
        order = np.concatenate(groups)
        return Unread(
            [self._input(ids, starts[rows], counts[rows]) for rows in groups],
            as_indices(np.argsort(ranges(starts[order], counts[order]))),
            as_indices(np.argsort(order)),
        )

    def _input(self, ids: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> EncoderInput:
        return encoder_input(
            ids[ranges(starts, counts)], counts, self.recipe.tokenizer.template, paired=False
        )


def _groups(counts: np.ndarray) -> list[np.ndarray]:
    """Rows of like length, longest first, so that little of the encoder's work is padding."""
    rows = np.argsort(-counts, kind="stable")
    lengths, groups, start = counts[rows] + 2, [], 0
    while start < len(rows):
        most = lengths[start : start + max(_TOKENS_AT_A_TIME // lengths[start], 1)]
        size = int((most >= _SHORTEST_IN_GROUP * lengths[start]).sum())
        groups.append(rows[start : start + size])
        start += size
    return groups
