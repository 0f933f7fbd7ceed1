"""A query's best entries, each with the evidence for it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from letdgl.faq.encoding import EncodedText
from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.ridge import Fit
from letdgl.faq.scoring.shared_words import Case, has_same_words
from letdgl.faq.scoring.verdict import EXACT_BONUS, IS_RIGHT, SUGGESTIONS, Evidence

DIFFERENT_COST = 6.0
"""For each of two words that the user's corrections call different."""
_SPARE_CANDIDATES = 2
_MOST_OTHER_TEXTS = 30


class Candidate(NamedTuple):
    entry: int
    row: int
    """Its wording that is most like the query."""
    case: Case
    evidence: Evidence
    is_exact: bool
    opposed: frozenset[str]
    """The query's words and the entry's that the corrections call different."""

    @property
    def adjustment(self) -> float:
        return EXACT_BONUS * self.is_exact - DIFFERENT_COST * len(self.opposed)

    @property
    def logit(self) -> float:
        return IS_RIGHT.logit(self.evidence) + self.adjustment


class Ranking(NamedTuple):
    query: EncodedText
    fit: Fit
    candidates: list[Candidate]
    """Best first."""
    is_not_covered: bool
    """Whether it is, or is most like, a message that was decided to have no entry."""


def rank(
    index: FaqIndex, queries: Sequence[EncodedText], count: int, left_out: Sequence[np.ndarray] | None = None
) -> list[Ranking]:
    """At least `count` candidates for each. `left_out` holds rows that a query must do without."""
    vectors = index.vectors(queries)
    similarities = index.similarity.to_all(vectors)
    for to_all, rows in zip(similarities, left_out or (), strict=False):
        to_all[rows] = -np.inf
    count = max(count, SUGGESTIONS + _SPARE_CANDIDATES)
    return [_ranking(index, *each, count) for each in zip(queries, similarities, vectors.dense, strict=True)]


def _ranking(
    index: FaqIndex, query: EncodedText, to_all: np.ndarray, dense: np.ndarray, count: int
) -> Ranking:
    fit, exact = index.ridge.fit(to_all), _exact_entries(index, query, to_all)
    is_entry = fit.entries != index.not_covered
    not_covered = float(fit.values[~is_entry].max(initial=0))
    entries, values = fit.entries[is_entry], fit.values[is_entry]
    chosen = [*range(len(entries))[:count], *np.flatnonzero(np.isin(entries, exact)).tolist()]
    value_of = dict(zip(entries[chosen].tolist(), values[chosen].tolist(), strict=True))
    opposed = {entry: _opposed_words(index, query, entry) for entry in value_of}
    rivals = [entry for entry in value_of if not opposed[entry]][:2]
    squares = float(fit.values @ fit.values) - sum(
        value_of[entry] ** 2 for entry in value_of if opposed[entry]
    )
    unproven = 0.0
    if index.graph and value_of:  # the same for all, since the graph ranks well even where it must not answer
        plain = index.similarity.without_graph(dense, to_all, index.rows_of(entries[0]))
        unproven = index.graph_share * index.sparsity * (1 - plain)
    candidates = []
    for entry, value in value_of.items():
        rival = next((value_of[other] for other in rivals if other != entry), 0.0)
        row, case = _nearest(index, query, entry, to_all, opposed[entry])
        others = math.sqrt(max(squares - value**2 * (not opposed[entry]), 0))
        evidence = Evidence(
            value,
            others,
            rival,
            not_covered,
            has_same_words(case),
            len(index.entries) ** -0.5,
            unproven,
        )
        candidates.append(Candidate(entry, row, case, evidence, entry in exact, opposed[entry]))
    candidates.sort(key=lambda each: (not each.is_exact, -each.logit))
    is_not_covered = index.not_covered in exact or (not exact and not_covered > values.max(initial=0))
    return Ranking(query, fit, candidates, is_not_covered)


def _exact_entries(index: FaqIndex, query: EncodedText, to_all: np.ndarray) -> list[int]:
    """A decision is later than the sheet, so it counts where they disagree."""
    rows = [row for row in index.rows_with_key.get(query.key, ()) if np.isfinite(to_all[row])]
    decided = [row for row in rows if not index.is_wording(row)]
    return index.owners[decided or rows].tolist()


def _opposed_words(index: FaqIndex, query: EncodedText, entry: int) -> frozenset[str]:
    """They hold against the whole entry, unless it also has the query's word."""
    corrections = index.encoder.corrections
    ours = set(corrections.listed(query.text).values()) if corrections.different else set()
    if ours.isdisjoint(corrections.different):
        return frozenset()
    theirs = index.listed_words(entry)
    pairs = ((word, other) for word in ours - theirs for other in corrections.different.get(word, ()))
    return frozenset(each for word, other in pairs if other in theirs - ours for each in (word, other))


def _nearest(
    index: FaqIndex, query: EncodedText, entry: int, to_all: np.ndarray, opposed: frozenset[str]
) -> tuple[int, Case]:
    own = index.rows_of(entry)
    order = own.start + np.argsort(-to_all[own.start : own.stop], kind="stable")
    rows = [row for row in order[:_MOST_OTHER_TEXTS].tolist() if np.isfinite(to_all[row])]
    wordings = order[order < index.wording_rows(entry).stop]
    holding = (row for row in wordings if opposed.intersection(index.texts[row].words.split()))
    row = int(next(holding, wordings[0]) if opposed else wordings[0])
    return row, Case(query, index.texts[row], [index.texts[each] for each in rows])
