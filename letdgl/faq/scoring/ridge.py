"""What all of an entry's wordings say for it: a weighted sum of the query's similarity to wordings."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from letdgl.faq.scoring.similarity import Similarity

_RIDGE = 0.25
_WHOLE_SHEET = 3000
"""Up to so many wordings, the ridge is fitted to them all. Past it, to each query's neighbours."""
_NEIGHBOURS = 200
_BEST_WORDINGS = 4


class Evidence(NamedTuple):
    rows: np.ndarray
    """The wordings that it rests on."""
    entries: np.ndarray
    """Those that these wordings belong to."""
    values: np.ndarray
    """For each of `entries`."""
    weights: Callable[[np.ndarray], np.ndarray]
    """For some entries, the weight of each of `rows` in their values: (rows, entries)."""


class KernelRidge:
    """Its methods take a query's similarity to every wording, which is −∞ for those that are left out."""

    def __init__(self, similarity: Similarity, entry_of: np.ndarray) -> None:
        self._likeness, self._entry_of = similarity, entry_of

    def learned(self, to_all: np.ndarray) -> Evidence:
        """Kernel ridge regression of "belongs to this entry". It has a closed form, so nothing is trained."""
        solve: Callable[[np.ndarray], np.ndarray]
        if len(to_all) <= _WHOLE_SHEET:
            rows = np.flatnonzero(np.isfinite(to_all))
            solve = partial(self._solve_whole, rows, np.flatnonzero(~np.isfinite(to_all)))
        else:
            rows = _nearest(to_all)
            solve = partial(np.linalg.solve, self._kernel(rows))
        entries, owner = np.unique(self._entry_of[rows], return_inverse=True)
        values = np.bincount(owner, solve(to_all[rows]))
        return Evidence(rows, entries, values, lambda chosen: solve(self._belongs(rows, chosen)))

    def unlearned(self, to_all: np.ndarray) -> Evidence:
        """The mean similarity of an entry's best few wordings."""
        entries = np.unique(self._entry_of[_nearest(to_all)])
        rows = np.flatnonzero(np.isin(self._entry_of, entries, kind="table") & np.isfinite(to_all))
        rows = rows[np.lexsort((-to_all[rows], self._entry_of[rows]))]
        owner = np.searchsorted(entries, self._entry_of[rows])
        is_best = np.arange(len(rows)) - np.searchsorted(owner, owner) < _BEST_WORDINGS
        rows, owner = rows[is_best], owner[is_best]
        weights = 1 / np.bincount(owner)[owner]
        values = np.bincount(owner, weights * to_all[rows])
        return Evidence(rows, entries, values, lambda chosen: weights[:, None] * self._belongs(rows, chosen))

    def _belongs(self, rows: np.ndarray, entries: np.ndarray) -> np.ndarray:
        return (self._entry_of[rows, None] == entries).astype(np.float32)

    def _kernel(self, rows: np.ndarray) -> np.ndarray:
        return self._likeness.among(rows) + _RIDGE * np.eye(len(rows), dtype=np.float32)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self._kernel(np.arange(len(self._entry_of))))

    def _solve_whole(self, rows: np.ndarray, left_out: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The one inverse serves without some rows too, by the formula for the inverse of a block."""
        inverse, padded = self._inverse, np.zeros((len(self._entry_of), *targets.shape[1:]), np.float32)
        padded[rows] = targets
        solved = inverse @ padded
        excess = inverse[:, left_out] @ np.linalg.solve(inverse[np.ix_(left_out, left_out)], solved[left_out])
        return (solved - excess)[rows]


def _nearest(to_all: np.ndarray) -> np.ndarray:
    rows = np.sort(np.argpartition(-to_all, min(_NEIGHBOURS, len(to_all)) - 1)[:_NEIGHBOURS])
    return rows[np.isfinite(to_all[rows])]
