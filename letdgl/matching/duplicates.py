"""Groups of texts that mean the same, found without scoring all pairs."""

from collections.abc import Callable, Iterable
from itertools import combinations, product

import numpy as np
from usearch.index import Index

from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs
from letdgl.models.scorer import Scorer
from letdgl.progress import progress

Link = tuple[int, int]
_NEIGHBOURS = 4
_AGREEMENT = 0.66
"""The share of the pairs between two groups that must match for them to become one."""
_MEMBERS_ASKED = 6
_PAIRS_AT_A_TIME = 4096


def duplicate_groups(model: Scorer, graphs: TextGraphs, threshold: float, *, shown: bool) -> list[list[int]]:
    """Rows of `graphs`, which are distinct texts. Every row is in one group."""
    scores: dict[Link, float] = {}

    def score(links: Iterable[Link], advance: Callable[[int], None] = lambda _: None) -> None:
        new = sorted(set(links) - scores.keys())
        for start in range(0, len(new), _PAIRS_AT_A_TIME):
            part = new[start : start + _PAIRS_AT_A_TIME]
            table = PairTable.unlabelled(graphs, np.array(part))
            scores.update(zip(part, model.probabilities(table, advance=advance).tolist(), strict=True))

    nearest = _nearest_pairs(model, graphs)
    with progress("Comparing", len(nearest), shown=shown) as advance:
        score(nearest, advance)
    waiting = sorted((link for link in nearest if scores[link] >= threshold), key=lambda link: -scores[link])
    # Following matches alone would chain unlike texts together, so each merger is put to the model.
    group_of = [[row] for row in range(len(graphs))]
    while waiting:
        mergers, waiting = _one_merger_a_group(waiting, group_of)
        asked = [_links_between(group_of[a], group_of[b]) for a, b in mergers]
        score(link for links in asked for link in links)
        for (a, b), links in zip(mergers, asked, strict=True):
            if np.mean([scores[link] >= threshold for link in links]) >= _AGREEMENT:
                smaller, larger = sorted((group_of[a], group_of[b]), key=len)
                larger += smaller
                for row in smaller:
                    group_of[row] = larger
    return [sorted(group) for row, group in enumerate(group_of) if group[0] == row]


def _nearest_pairs(model: Scorer, graphs: TextGraphs) -> list[Link]:
    if len(graphs) <= 4 * _NEIGHBOURS:
        return list(combinations(range(len(graphs)), 2))
    vectors = model.text_vectors(graphs)
    index = Index(ndim=vectors.shape[1], metric="cos", dtype="f32")
    index.add(np.arange(len(vectors)), vectors, threads=1)  # several would give another index each time
    found = index.search(vectors, _NEIGHBOURS + 1)
    neighbours = (keys[:count].tolist() for keys, count in zip(found.keys, found.counts, strict=True))  # type: ignore[union-attr]
    return sorted(
        {_link(row, other) for row, others in enumerate(neighbours) for other in others if other != row}
    )


def _one_merger_a_group(links: list[Link], group_of: list[list[int]]) -> tuple[list[Link], list[Link]]:
    """The best links that can be tried together, and those that must wait for them."""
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


def _links_between(first: list[int], second: list[int]) -> list[Link]:
    spread = (group[:: -(-len(group) // _MEMBERS_ASKED)] for group in (first, second))
    return [_link(a, b) for a, b in product(*spread)]


def _link(a: int, b: int) -> Link:
    return (a, b) if a < b else (b, a)
