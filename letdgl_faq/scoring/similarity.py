"""How alike two texts are: by their characters, by the encoder, and through any graph of messages."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from letdgl.text.ngrams import CharNgrams, ngrams
from letdgl_faq.encoding.texts import EncodedText

EVERYDAY_TEXTS = """
    今天天气怎么样 这个多少钱 请问怎么联系你们 我想问一下这件事 明天几点开始 为什么打不开
    附近有什么好吃的 孩子发烧了怎么办 这部电影好看吗 火车站怎么走 好的谢谢 我不知道该选哪一个
    需要准备哪些材料 手机没有电了 周末可以去哪里玩 这个词是什么意思
""".split()  # noqa: SIM905
"""These join the wordings in the centre. Alone, a few wordings would look far apart, however close."""
_CHARACTER_SHARE = 0.45
_LAYER_SHARES = np.array([[0.4], [0.15]], np.float32)
"""These weigh the mean of all layers, and the last layer. All three were set by hand: see docs/results.md."""


class Vectors(NamedTuple):
    """Each text has a row. Two texts' similarity is the sum of the products of their parts."""

    grams: sparse.csr_array
    dense: np.ndarray

    def take(self, rows: np.ndarray) -> "Vectors":
        return Vectors(self.grams[rows], self.dense[rows])

    def similarities(self, other: "Vectors") -> np.ndarray:
        return (self.grams @ other.grams.T).toarray() + self.dense @ other.dense.T

    def joined(self, linked: np.ndarray, share: float) -> "Vectors":
        """Appends the unit vectors from the graph of messages, which make up `share` of a similarity."""
        plain = np.float32(np.sqrt(1 - share))
        return Vectors(
            self.grams * plain, np.hstack([self.dense * plain, linked * np.float32(np.sqrt(share))])
        )


class Vectoriser(NamedTuple):
    ngrams: CharNgrams
    centre: np.ndarray
    """It is taken from the encoder's vectors, since most of one is what all texts have in common."""

    def __call__(self, texts: Sequence[EncodedText]) -> Vectors:
        grams = self.ngrams.of_ngrams(*_ngrams_of(texts), len(texts))
        grams.data *= np.float32(np.sqrt(_CHARACTER_SHARE))
        layers = np.array([text.vectors for text in texts], np.float16).reshape(-1, *self.centre.shape)
        layers = unit(layers - self.centre) * np.sqrt(_LAYER_SHARES)
        return Vectors(grams, layers.reshape(len(texts), self.centre.size))

    @classmethod
    def fitted(cls, texts: Sequence[EncodedText], typical: Sequence[EncodedText]) -> "Vectoriser":
        """It knows the n-grams of `texts`, and is centred on the `typical` ones."""
        # The ridge discounts what many wordings share, and does it better than a weight for rarity.
        grams = CharNgrams.over(_ngrams_of(texts)[1], sublinear=True)
        return cls(grams, np.array([text.vectors for text in typical]).mean(axis=0, dtype=np.float32))


class Similarity:
    """A query's similarity to each of an FAQ's texts, and that similarity shared out over the query."""

    def __init__(self, vectoriser: Vectoriser, vectors: Vectors, plain_share: float) -> None:
        self.vectoriser, self.vectors, self._plain_share = vectoriser, vectors, plain_share

    def to_all(self, queries: Vectors) -> np.ndarray:
        """Gives the similarities in the shape (queries, texts)."""
        return (queries.grams @ self._by_gram).toarray() + queries.dense @ self.vectors.dense.T

    def without_graph(self, dense: np.ndarray, to_all: np.ndarray, rows: range) -> float:
        """Gives what a query's greatest similarity to these rows would be without the graph."""
        own, linked = slice(rows.start, rows.stop), slice(self.vectoriser.centre.size, None)
        plain = to_all[own] - self.vectors.dense[own, linked] @ dense[linked]
        return float(plain.max().clip(0) / self._plain_share)

    def shared_out(
        self, query: EncodedText, tokens: np.ndarray, rows: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Σ weight · similarity over these rows, by the query's characters and by its tokens.

        `weights` has a column for each such sum, and so have the results. The graph's part is in neither.
        """
        grams, distinct, counts = np.unique(
            ngrams([query.content])[1], return_inverse=True, return_counts=True
        )
        values = unit(1 + np.log(counts)) * np.sqrt(_CHARACTER_SHARE * self._plain_share) / counts
        padded = np.zeros((len(self.vectors.dense), weights.shape[1]), np.float32)
        padded[rows] = weights
        by_gram = self._by_gram[self.vectoriser.ngrams.columns(grams)] @ padded
        by_use, n_characters = (values[:, None] * by_gram)[distinct], len(query.content)
        by_character, halves = by_use[:n_characters], by_use[n_characters:] / 2
        by_character[:-1] += halves
        by_character[1:] += halves

        centre = self.vectoriser.centre
        lengths = np.linalg.norm(query.vectors - centre, axis=1, keepdims=True).clip(1e-12)
        parts = (tokens - centre) * (np.sqrt(_LAYER_SHARES * self._plain_share) / (lengths * len(tokens)))
        dense = self.vectors.dense if len(rows) == len(padded) else self.vectors.dense[rows]
        directions = (weights.T.astype(np.float32) @ dense).T[: centre.size]
        return by_character, parts.reshape(len(tokens), -1) @ directions

    @cached_property
    def _by_gram(self) -> sparse.csr_array:
        return self.vectors.grams.T.tocsr()


def _ngrams_of(texts: Sequence[EncodedText]) -> tuple[np.ndarray, np.ndarray]:
    stored = enumerate(each.grams for each in texts)
    parts = [(np.full(len(grams), row), grams) for row, grams in stored if grams is not None]
    owners, grams = map(np.concatenate, zip(ngrams([text.content for text in texts]), *parts, strict=True))
    return owners, grams


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(min=1e-12)[..., None]
