"""Index arithmetic on items that lie group after group."""

from sys import maxsize

import numpy as np

_SHORTEST_IN_GROUP = 0.75


def starts_of(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts, axis=0) - counts


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`arange(start, start + count)` for each start and count, joined."""
    return np.repeat(starts - starts_of(counts), counts) + np.arange(counts.sum())


def owners(counts: np.ndarray) -> np.ndarray:
    """Gives the group of each item."""
    return np.repeat(np.arange(len(counts)), counts)


def matches(left: np.ndarray, right: np.ndarray, n_keys: int) -> np.ndarray:
    """Gives every (i, j) with left[i] == right[j], in order of j. Shape (2, matches)."""
    sizes = np.bincount(left, minlength=n_keys)
    by_key = np.argsort(left, kind="stable")
    return np.stack([by_key[ranges(starts_of(sizes)[right], sizes[right])], owners(sizes[right])])


def length_groups(
    lengths: np.ndarray, *, max_rows: int = maxsize, max_tokens: int = maxsize
) -> list[np.ndarray]:
    """Groups rows of like length, to save padding. The longest come first, as they need most memory."""
    rows = np.argsort(-lengths, kind="stable")
    lengths, groups, start = lengths[rows], [], 0
    while start < len(rows):
        longest = int(lengths[start])
        most = max(min(max_rows, max_tokens // longest), 1)
        size = int((lengths[start : start + most] >= _SHORTEST_IN_GROUP * longest).sum())
        groups.append(rows[start : start + size])
        start += size
    return groups
