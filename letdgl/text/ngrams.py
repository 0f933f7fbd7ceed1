"""Texts as sparse vectors of their characters and pairs of characters."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

_CODE_POINTS = 0x110000
_UNSEEN = -1


class CharNgrams:
    """The vectors of some texts, and of others in the same space. Every vector has unit length.

    scikit-learn's vectorisers take a second to import, and drop the n-grams that they were not fitted on.
    """

    def __init__(self, texts: Sequence[str], *, idf: bool = True, sublinear: bool = False) -> None:
        owners, grams = ngrams(texts)
        self.vocabulary = np.unique(np.append(grams, _UNSEEN))
        self._sublinear = sublinear
        self._weights = np.ones(len(self.vocabulary), np.float32)
        if idf:
            texts_with = np.bincount(self.columns(_counted(owners, grams)[1]), minlength=len(self._weights))
            self._weights += np.log((len(texts) + 1) / (texts_with + 1))
        self._texts = texts

    @classmethod
    def over(cls, grams: np.ndarray, *, sublinear: bool) -> "CharNgrams":
        """Without IDF, for these n-grams."""
        found = cls([], idf=False, sublinear=sublinear)
        found.vocabulary = np.union1d(grams, [_UNSEEN])
        found._weights = np.ones(len(found.vocabulary), np.float32)
        return found

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """Gives those of the fitted texts."""
        return self.transform(self._texts)

    def commonest(self, texts: Sequence[str], count: int, *, at_least: int) -> "CharNgrams":
        """Without IDF, for only so many of the n-grams that at least so many of these texts have."""
        texts_with = np.bincount(self.transform(texts).indices, minlength=len(self.vocabulary))
        kept = np.argsort(-texts_with, kind="stable")[: min(count, (texts_with >= at_least).sum())]
        return self.over(self.vocabulary[kept], sublinear=self._sublinear)

    def columns(self, grams: np.ndarray) -> np.ndarray:
        """Gives each n-gram's column. Those that none of the fitted texts has all get column 0."""
        columns = np.searchsorted(self.vocabulary, grams).clip(max=len(self.vocabulary) - 1)
        return columns * (self.vocabulary[columns] == grams)

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """An unseen n-gram matches nothing, but it still counts towards its text's length."""
        return self.of_ngrams(*ngrams(texts), len(texts))

    def of_ngrams(self, owners: np.ndarray, grams: np.ndarray, n_texts: int) -> sparse.csr_array:
        """Gives the vectors of texts that are given as `ngrams` gives them."""
        owners, grams, counts = _counted(owners, grams)
        columns = self.columns(grams)
        values = (1 + np.log(counts) if self._sublinear else counts) * self._weights[columns]
        values = (values / np.sqrt(np.bincount(owners, values**2))[owners]).astype(np.float32)
        seen = columns > 0
        starts = np.searchsorted(owners[seen], np.arange(n_texts + 1))
        return sparse.csr_array((values[seen], columns[seen], starts), (n_texts, len(self._weights)))

    def cosines(self, texts: Sequence[str]) -> np.ndarray:
        """Gives the cosines in the shape (texts, fitted texts)."""
        return (self.vectors @ self.transform(texts).T).toarray().T

    def folded(self, width: int) -> np.ndarray:
        """Gives the fitted texts' vectors as dense ones, by a random sign and place for each n-gram."""
        random, size = np.random.default_rng(0), len(self._weights)
        places = (np.arange(size), random.integers(width, size=size))
        fold = sparse.csr_array((random.choice(np.array([-1, 1], np.float32), size), places), (size, width))
        return (self.vectors @ fold).toarray()


def ngrams(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's text, and a number that only the same characters give. Characters come before pairs."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(texts)), np.fromiter(map(len, texts), np.int64))
    is_pair = owners[:-1] == owners[1:]
    pairs = ((codes[:-1] + 1) * _CODE_POINTS + codes[1:])[is_pair]
    return np.concatenate([owners, owners[1:][is_pair]]), np.concatenate([codes, pairs])


def is_character(grams: np.ndarray) -> np.ndarray:
    """Tells which numbers of `ngrams` are single characters' code points."""
    return grams < _CODE_POINTS


def _counted(owners: np.ndarray, grams: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gives each text's distinct n-grams, with how often it has them."""
    distinct, numbers = np.unique(grams, return_inverse=True)
    keys, counts = np.unique(owners * len(distinct) + numbers, return_counts=True)
    owners, numbers = np.divmod(keys, max(len(distinct), 1))
    return owners, distinct[numbers], counts
