"""What all of an entry's texts say for it: kernel ridge regression of "belongs to this entry".

It has a closed form, so nothing is trained and a new text acts at once.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import linalg

from letdgl_faq.scoring.similarity import Vectors

RIDGE = 0.5
MOST_ROWS = 2000
"""Up to so many rows, one inverse serves every query. Past it, the rows far from the query are left out."""
_NEIGHBOURS = 500
_NEAREST_SHARE = 0.1
"""Close siblings cancel each other in the ridge, so an entry's most similar text also counts by itself."""
_FEWEST_REPRESENTATIVES, _TIMES_THE_MEDIAN = 16, 4
_CLOSE = 0.65


class Fit(NamedTuple):
    """The entries that have a row near one query, best first, with their values and the rows used."""

    entries: np.ndarray  # those that have a row near it, best first
    values: np.ndarray
    rows: np.ndarray
    similarities: np.ndarray  # to each of `rows`
    owners: np.ndarray
    solve: Callable[[np.ndarray], np.ndarray]

    def weights(self, entries: np.ndarray) -> np.ndarray:
        """Gives the weight of each row's similarity in these entries' values, as (rows, entries)."""
        belongs = self.owners[:, None] == entries
        weights = self.solve(belongs.astype(np.float32))
        nearest = np.where(belongs, self.similarities[:, None], -np.inf).argmax(axis=0)
        weights[nearest, np.arange(len(entries))] += _NEAREST_SHARE
        return weights


class Fits(NamedTuple):
    """One fit that serves many queries."""

    rows: np.ndarray
    solved: np.ndarray  # (rows, queries)
    values: np.ndarray  # (queries, the entries that have one of the rows)


class KernelRidge:
    def __init__(self, vectors: Vectors, owners: np.ndarray, representatives: np.ndarray) -> None:
        """The rows lie entry after entry. All but the representatives count only when close to a query."""
        self._vectors, self._owners, self._is_representative = vectors, owners, representatives
        self._rows = np.flatnonzero(representatives)

    def fit(self, to_all: np.ndarray) -> Fit:
        """`to_all` is the query's similarity to every row, and −∞ for those that are left out."""
        rows = np.flatnonzero(np.isfinite(to_all) & (self._is_representative | (to_all >= _CLOSE)))
        if len(self._rows) <= MOST_ROWS and self._is_representative[rows].all():
            solve = partial(self._solve_whole, np.isfinite(to_all[self._rows]))
        else:
            if len(rows) > _NEIGHBOURS:
                rows = np.sort(rows[np.argpartition(-to_all[rows], _NEIGHBOURS)[:_NEIGHBOURS]])
            factor = linalg.cho_factor(self.kernel(rows), check_finite=False)
            solve = partial(linalg.cho_solve, factor, check_finite=False)
        owners, similarities = self._owners[rows], to_all[rows]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        values = values_of(solve(similarities), similarities, starts)
        order = np.argsort(-values, kind="stable")
        return Fit(owners[starts][order], values[order], rows, similarities, owners, solve)

    def fit_together(self, to_all: np.ndarray) -> Fits:
        """Makes one fit for all queries, on the rows that are nearest to any of them."""
        rows = np.sort(self._rows[np.argsort(-to_all.max(axis=0)[self._rows])[:MOST_ROWS]])
        similarities = to_all[:, rows].T
        solved = linalg.cho_solve(linalg.cho_factor(self.kernel(rows)), similarities)
        starts = np.flatnonzero(np.diff(self._owners[rows], prepend=-1))
        return Fits(rows, solved, values_of(solved, similarities, starts).T)

    def kernel(self, rows: np.ndarray) -> np.ndarray:
        vectors = self._vectors.take(rows)
        return vectors.similarities(vectors) + RIDGE * np.eye(len(rows), dtype=np.float32)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return linalg.inv(self.kernel(self._rows), check_finite=False)

    def _solve_whole(self, is_kept: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The one inverse serves without some rows too, by the formula for the inverse of a block."""
        inverse = self._inverse
        if is_kept.all():
            # The inverse is symmetric, so the targets of a few entries need only those entries' rows of it.
            used = np.flatnonzero(targets.any(axis=1)) if targets.ndim > 1 else slice(None)
            return inverse[used].T @ targets[used]
        padded, left_out = np.zeros((len(is_kept), *targets.shape[1:]), np.float32), np.flatnonzero(~is_kept)
        padded[is_kept] = targets
        solved = inverse @ padded
        excess = inverse[:, left_out] @ np.linalg.solve(inverse[np.ix_(left_out, left_out)], solved[left_out])
        return (solved - excess)[is_kept]


def values_of(solved: np.ndarray, similarities: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Gives each entry's value, from its rows' along the first axis."""
    return np.add.reduceat(solved, starts) + _NEAREST_SHARE * np.maximum.reduceat(similarities, starts)


def representatives(sizes: np.ndarray) -> np.ndarray:
    """Marks the rows that stand for each entry. With them all, a large entry would win any query."""
    most = max(_FEWEST_REPRESENTATIVES, _TIMES_THE_MEDIAN * int(np.sort(sizes)[(len(sizes) - 1) // 2]))
    marks = np.ones(sizes.sum(), bool)
    for start, size in zip((np.cumsum(sizes) - sizes)[sizes > most], sizes[sizes > most], strict=True):
        marks[start : start + size] = False
        marks[start + np.linspace(0, size - 1, most).astype(int)] = True
    return marks
