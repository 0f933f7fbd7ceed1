"""How alike two texts are: partly by their characters and pairs of characters, and partly by the encoder.

It is linear in each text, so a query's likeness can be shared out over its characters and tokens.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from letdgl.graph.arrays import owners

_CHARACTER_SHARE, _UNLEARNED_CHARACTER_SHARE = 0.5, 0.75
_CODE_POINTS = 0x110000
_UNSEEN = -1
"""The first column, which no wording has."""


class Probe(NamedTuple):
    """A query, as the wordings see it."""

    grams: np.ndarray
    """Each character, and then each two."""
    distinct: np.ndarray
    """For each of `grams`, its place among the distinct ones."""
    columns: np.ndarray
    """For each distinct gram, its column among the wordings'."""
    values: np.ndarray
    vector: np.ndarray
    length: float
    """Of the vector, before it was scaled."""


class Likeness:
    def __init__(
        self, contents: Sequence[str], means: np.ndarray, centre: np.ndarray, *, learns: bool
    ) -> None:
        """`centre` is taken from every vector, since most of one is what all texts have in common."""
        self.centre = centre
        self._share = _CHARACTER_SHARE if learns else _UNLEARNED_CHARACTER_SHARE
        self._vectors = _unit(means - centre)
        texts, grams = _grams(contents)
        self._vocabulary, columns = np.unique(np.append(grams, _UNSEEN), return_inverse=True)
        shape = (len(contents), len(self._vocabulary))
        self._grams = sparse.csr_array((np.ones(len(grams), np.float32), (texts, columns[:-1])), shape)
        # Learning discounts what many wordings share, and does it better than a weight for rarity.
        rarity = 1 + np.log((len(contents) + 1) / (np.bincount(self._grams.indices, minlength=shape[1]) + 1))
        self._rarity = np.ones(shape[1], np.float32) if learns else rarity.astype(np.float32)
        values = (1 + np.log(self._grams.data)) * self._rarity[self._grams.indices]
        text_of_value = owners(np.diff(self._grams.indptr))
        self._grams.data = (values / np.sqrt(np.bincount(text_of_value, values**2))[text_of_value]).astype(
            np.float32
        )

    def probe(self, content: str, mean: np.ndarray) -> Probe:
        grams = _grams([content])[1]
        found, distinct, counts = np.unique(grams, return_inverse=True, return_counts=True)
        columns = np.searchsorted(self._vocabulary, found).clip(max=len(self._vocabulary) - 1)
        columns *= self._vocabulary[columns] == found
        values = _unit((1 + np.log(counts, dtype=np.float32)) * self._rarity[columns])
        vector = mean - self.centre
        return Probe(
            grams, distinct, columns, values, _unit(vector), max(float(np.linalg.norm(vector)), 1e-12)
        )

    def to_all(self, probe: Probe) -> np.ndarray:
        return self._mixed(self._by_gram[:, probe.columns] @ probe.values, self._vectors @ probe.vector)

    def among(self, rows: np.ndarray) -> np.ndarray:
        grams, vectors = self._grams[rows], self._vectors[rows]
        return self._mixed((grams @ grams.T).toarray(), vectors @ vectors.T)

    def shared_out(
        self, probe: Probe, tokens: np.ndarray, rows: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Σ weight · likeness over these rows, by the query's characters and by its tokens.

        `weights` has a column for each such sum, and so have the results.
        """
        by_gram = probe.values[:, None] * (self._by_gram[:, probe.columns].tocsr()[rows].T @ weights)
        by_use = (by_gram / np.bincount(probe.distinct)[:, None])[probe.distinct]
        n_characters = (len(probe.grams) + 1) // 2
        by_character, halves = by_use[:n_characters], by_use[n_characters:] / 2
        by_character[:-1] += halves
        by_character[1:] += halves
        by_token = (tokens - self.centre) @ (self._vectors[rows].T @ weights) / (len(tokens) * probe.length)
        return self._share * by_character, (1 - self._share) * by_token

    def _mixed(self, by_characters: np.ndarray, by_encoder: np.ndarray) -> np.ndarray:
        return self._share * by_characters + (1 - self._share) * by_encoder

    @cached_property
    def _by_gram(self) -> sparse.csc_array:
        return self._grams.tocsc()


def _grams(contents: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each gram's text, and a number that only the same characters give."""
    codes = np.frombuffer("".join(contents).encode("utf-32-le"), np.uint32).astype(np.int64)
    texts = owners(np.array([len(content) for content in contents]))
    is_pair = texts[:-1] == texts[1:]
    pairs = (codes[:-1] * _CODE_POINTS + codes[1:])[is_pair]
    return np.concatenate([texts, texts[1:][is_pair]]), np.concatenate([codes, pairs])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(min=1e-12)[..., None]
