"""How alike two texts are: partly by their characters and pairs of characters, and partly by the encoder.

It is linear in each text, so a query's similarity can be shared out over its characters and tokens.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from letdgl.text.ngrams import CharNgrams, ngrams

_CHARACTER_SHARE, _UNLEARNED_CHARACTER_SHARE = 0.5, 0.75


class QueryVector(NamedTuple):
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


class Similarity:
    def __init__(
        self, contents: Sequence[str], means: np.ndarray, centre: np.ndarray, *, learns: bool
    ) -> None:
        """`centre` is taken from every vector, since most of one is what all texts have in common."""
        self.centre = centre
        self._share = _CHARACTER_SHARE if learns else _UNLEARNED_CHARACTER_SHARE
        self._vectors = _unit(means - centre)
        # Learning discounts what many wordings share, and does it better than a weight for rarity.
        self._ngrams = CharNgrams(contents, idf=not learns, sublinear=True)
        self._grams = self._ngrams.vectors

    def query_vector(self, content: str, mean: np.ndarray) -> QueryVector:
        grams = ngrams([content])[1]
        found, distinct = np.unique(grams, return_inverse=True)
        columns, vector = self._ngrams.columns(found), mean - self.centre
        values = self._ngrams.transform([content]).toarray()[0, columns]
        return QueryVector(
            grams, distinct, columns, values, _unit(vector), max(float(np.linalg.norm(vector)), 1e-12)
        )

    def to_all(self, query_vector: QueryVector) -> np.ndarray:
        return self._mixed(
            self._by_gram[:, query_vector.columns] @ query_vector.values, self._vectors @ query_vector.vector
        )

    def among(self, rows: np.ndarray) -> np.ndarray:
        grams, vectors = self._grams[rows], self._vectors[rows]
        return self._mixed((grams @ grams.T).toarray(), vectors @ vectors.T)

    def shared_out(
        self, query_vector: QueryVector, tokens: np.ndarray, rows: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Σ weight · similarity over these rows, by the query's characters and by its tokens.

        `weights` has a column for each such sum, and so have the results.
        """
        by_gram = query_vector.values[:, None] * (
            self._by_gram[:, query_vector.columns].tocsr()[rows].T @ weights
        )
        by_use = (by_gram / np.bincount(query_vector.distinct)[:, None])[query_vector.distinct]
        n_characters = (len(query_vector.grams) + 1) // 2
        by_character, halves = by_use[:n_characters], by_use[n_characters:] / 2
        by_character[:-1] += halves
        by_character[1:] += halves
        by_token = (
            (tokens - self.centre) @ (self._vectors[rows].T @ weights) / (len(tokens) * query_vector.length)
        )
        return self._share * by_character, (1 - self._share) * by_token

    def _mixed(self, by_characters: np.ndarray, by_encoder: np.ndarray) -> np.ndarray:
        return self._share * by_characters + (1 - self._share) * by_encoder

    @cached_property
    def _by_gram(self) -> sparse.csc_array:
        return self._grams.tocsc()


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(min=1e-12)[..., None]
