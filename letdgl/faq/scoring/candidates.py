"""For each query, the few entries with the most evidence, each compared with it by the aligned model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from letdgl.faq.encoding import EncodedTexts
from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.ridge import Evidence
from letdgl.faq.scoring.similarity import QueryVector
from letdgl.graph import schema
from letdgl.graph.arrays import owners
from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs

CANDIDATES = 5
EXACT_BONUS = 8.0
"""For a query that is one of the entry's wordings, but for its punctuation."""
_ALIGNED_FLOOR, _UNLEARNED_ALIGNED_FLOOR = -6.0, -1.0
_PAIRS_AT_A_TIME = 160


class Weights(BaseModel, frozen=True):
    """logit = bias + evidence · the entry's evidence + aligned · the aligned logit above its floor."""

    bias: float
    evidence: float
    aligned: float


class Shortlist(NamedTuple):
    """Of one query. The arrays have a row an entry."""

    query_vector: QueryVector
    found: Evidence
    entries: np.ndarray
    evidence: np.ndarray
    rows: np.ndarray
    """The wording that each entry is compared by."""
    is_exact: np.ndarray


class Comparison(NamedTuple):
    """The aligned model's, over the query's words and then the wording's."""

    base: float
    costs: np.ndarray
    conflicts: np.ndarray
    """Apart, since a correction counts in full however little the aligned score does."""


@dataclass(frozen=True)
class Candidates:
    shortlist: Shortlist
    comparisons: list[Comparison]

    def features(self) -> np.ndarray:
        """(entries, 3), in the order of `Weights`."""
        aligned = [each.base - each.costs.sum() for each in self.comparisons]
        return np.stack([np.ones(len(aligned)), self.shortlist.evidence, aligned], axis=1)

    def fixed(self) -> np.ndarray:
        return EXACT_BONUS * self.shortlist.is_exact - [each.conflicts.sum() for each in self.comparisons]

    def logits(self, weights: Weights) -> np.ndarray:
        return self.features() @ list(dict(weights).values()) + self.fixed()


def find_candidates(
    sheet: FaqIndex,
    queries: EncodedTexts,
    *,
    count: int = CANDIDATES,
    left_out: Sequence[np.ndarray] | None = None,
) -> list[Candidates]:
    """`left_out` gives for each query the rows that it must not see, which are never all of them."""
    hidden = left_out or [np.zeros(0, int)] * len(queries)
    shortlists = [_shortlist(sheet, queries, query, count, hidden[query]) for query in range(len(queries))]
    asked = owners(np.array([len(each.rows) for each in shortlists]))
    compared = _compared(sheet, queries.graphs, asked, np.concatenate([each.rows for each in shortlists]))
    return [Candidates(each, list(islice(compared, len(each.rows)))) for each in shortlists]


def _shortlist(
    sheet: FaqIndex, queries: EncodedTexts, query: int, count: int, left_out: np.ndarray
) -> Shortlist:
    query_vector = sheet.similarity.query_vector(queries.contents[query], queries.means[query])
    to_all = sheet.similarity.to_all(query_vector)
    to_all[left_out] = -np.inf
    found = sheet.evidence(to_all)
    same = sheet.rows_with_content.get(queries.contents[query], ())
    is_exact = np.isin(found.entries, [sheet.entry_of[row] for row in same if np.isfinite(to_all[row])])
    best = np.lexsort((-found.values, ~is_exact))[:count]
    listed = sheet.listed_words(queries.graphs.texts[query])
    rows = np.array([_wording(sheet, entry, to_all, listed) for entry in found.entries[best]])
    return Shortlist(query_vector, found, found.entries[best], found.values[best], rows, is_exact[best])


def _wording(sheet: FaqIndex, entry: int, to_all: np.ndarray, listed: set[str]) -> int:
    """The most similar, unless the entry has a word that the user calls different from the query's."""
    rows = sheet.rows_of(entry)
    rows = rows[np.isfinite(to_all[rows])]
    rows = rows[np.argsort(-to_all[rows], kind="stable")].tolist()
    different = sheet.encoder.model.corrections.different
    if not listed & different.keys():
        return rows[0]
    words = {row: sheet.listed_words(sheet.wordings[row]) for row in rows}

    def against(absent_from: set[str]) -> set[str]:
        return {rival for word in listed - absent_from for rival in different.get(word, ())} - listed

    rivals = against(set().union(*words.values()))
    opposed = [row for row in rows if words[row] & rivals]
    return (opposed or [row for row in rows if not words[row] & against(words[row])] or rows)[0]


def _compared(
    sheet: FaqIndex, queries: TextGraphs, asked: np.ndarray, rows: np.ndarray
) -> Iterator[Comparison]:
    model, floor = sheet.encoder.model, _ALIGNED_FLOOR if sheet.learns else _UNLEARNED_ALIGNED_FLOOR
    for start in range(0, len(rows), _PAIRS_AT_A_TIME):
        own = slice(start, start + _PAIRS_AT_A_TIME)
        needed, first = np.unique(asked[own], return_inverse=True)
        stored, second = np.unique(sheet.encoded_rows[rows[own]], return_inverse=True)
        graphs = TextGraphs.join([queries.take(needed), sheet.encoded.graphs.take(stored)])
        table = PairTable.unlabelled(graphs, np.stack([first, len(needed) + second], axis=1))
        batch = model.arrays(table)
        output, ends = model.score(batch), np.cumsum(table.count(schema.WORD))[:-1]
        conflicts = batch.pairs.correction_costs()
        costs = np.split((output.costs - conflicts).astype(float), ends)
        yield from map(partial(_floored, floor), output.bases.tolist(), costs, np.split(conflicts, ends))


def _floored(floor: float, base: float, costs: np.ndarray, conflicts: np.ndarray) -> Comparison:
    """Below the floor the aligned logit says only "not a paraphrase", so the costs shrink to reach it."""
    room = max(base - floor, 0)
    return Comparison(room, costs * min(room / max(costs.sum(), 1e-9), 1), conflicts)
