"""From matching pairs of rows to groups, each around the row to keep."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

Link = tuple[int, int]
Score = Callable[[Iterable[Link]], list[float]]
"""Scores links, and remembers them. Many at a time cost less, so each round first asks for all of its own."""
_AGREEMENT = 0.66
"""The share of the pairs between two groups that must match for them to become one."""
_MEMBERS_ASKED = 6


class Original(NamedTuple):
    """The row that a duplicate repeats, and its score against that row."""

    row: int
    score: float


def merged_groups(n_rows: int, matches: list[Link], score: Score, threshold: float) -> list[list[int]]:
    """Groups all rows. Following `matches` alone would chain unlike rows, so each merger is scored."""
    group_of = [[row] for row in range(n_rows)]
    while matches:
        mergers, matches = _one_merger_a_group(matches, group_of)
        asked = [list(product(_spread(group_of[a]), _spread(group_of[b]))) for a, b in mergers]
        score(link for links in asked for link in links)
        for (a, b), links in zip(mergers, asked, strict=True):
            if np.mean(np.array(score(links)) >= threshold) >= _AGREEMENT:
                smaller, larger = sorted((group_of[a], group_of[b]), key=len)
                larger += smaller
                for row in smaller:
                    group_of[row] = larger
    return [sorted(group) for row, group in enumerate(group_of) if group[0] == row]


def originals_in(groups: list[list[int]], score: Score, threshold: float) -> dict[int, Original]:
    """Gives each duplicate's kept row, which is the earliest of those that match most of the group.

    Dropping a row must lose nothing, so the rows that do not match the kept one become a group of their own.
    """
    originals = {}
    while groups := [group for group in groups if len(group) > 1]:
        score((a, b) for group in groups for a in _spread(group) for b in group if a != b)
        for group in groups:
            choices = [_matching(kept, group, score, threshold) for kept in _spread(group)]
            kept, duplicates = max(zip(_spread(group), choices, strict=True), key=lambda each: len(each[1]))
            originals.update(duplicates)
            group[:] = [row for row in group if row != kept and row not in duplicates]
    return originals


def _matching(kept: int, group: list[int], score: Score, threshold: float) -> dict[int, Original]:
    others = [row for row in group if row != kept]
    scores = zip(others, score((kept, row) for row in others), strict=True)
    return {row: Original(kept, value) for row, value in scores if value >= threshold}


def _one_merger_a_group(links: list[Link], group_of: list[list[int]]) -> tuple[list[Link], list[Link]]:
    """Gives the best links that can be tried together, and those that must wait for them."""
    busy: set[int] = set()
    now, later = [], []
    for a, b in links:
        groups = {group_of[a][0], group_of[b][0]}
        if len(groups) == 2 and busy.isdisjoint(groups):
            busy |= groups
            now.append((a, b))
        elif len(groups) == 2:
            later.append((a, b))
    return now, later


def _spread(group: list[int]) -> list[int]:
    return group[:: -(-len(group) // _MEMBERS_ASKED)]
