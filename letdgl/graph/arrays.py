"""Index arithmetic on items that lie group after group."""

import numpy as np


def starts_of(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts, axis=0) - counts


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`arange(start, start + count)` for each start and count, joined."""
    return np.repeat(starts - starts_of(counts), counts) + np.arange(counts.sum())


def owners(counts: np.ndarray) -> np.ndarray:
    """The group of each item."""
    return np.repeat(np.arange(len(counts)), counts)


def matches(left: np.ndarray, right: np.ndarray, n_keys: int) -> np.ndarray:
    """Every (i, j) with left[i] == right[j], in order of j. Shape (2, matches)."""
    sizes = np.bincount(left, minlength=n_keys)
    by_key = np.argsort(left, kind="stable")
    return np.stack([by_key[ranges(starts_of(sizes)[right], sizes[right])], owners(sizes[right])])
