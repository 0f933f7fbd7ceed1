"""Ranking the entries for a query."""

import math
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from letdgl_faq.encoding.texts import EncodedText
from letdgl_faq.results import SUGGESTIONS
from letdgl_faq.scoring.confidence import EXACT_BONUS, IS_RIGHT, EntryFeatures
from letdgl_faq.scoring.ridge import Fit
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.words.shared_words import WordComparison, has_same_words

DIFFERENT_COST = 6.0
"""The logit loses this for each of two words that the user's corrections call different."""
_SPARE_CANDIDATES = 2
_MOST_OTHER_TEXTS = 30


class Candidate(NamedTuple):
    """An entry, with the row of its nearest wording and the words that the corrections call different."""

    entry: int
    row: int
    comparison: WordComparison
    features: EntryFeatures
    is_exact: bool
    opposed: frozenset[str]
    logit: float


class Ranking(NamedTuple):
    """A query's candidates, best first, and whether it is most like a message that has no entry."""

    query: EncodedText
    fit: Fit
    candidates: list[Candidate]
    is_not_covered: bool


def rank(
    index: SearchIndex,
    queries: Sequence[EncodedText],
    count: int,
    left_out: Sequence[np.ndarray] = (),
    are_guesses: Sequence[bool] = (),
) -> list[Ranking]:
    """Gives each query at least `count` candidates, without the rows that are `left_out` for it.

    A query whose spelling was guessed is never an exact hit.
    """
    if not index.entries or any(len(rows) == len(index.texts) for rows in left_out):
        nothing = Fit(none := np.zeros(0), none, none, none, none, np.asarray)
        return [Ranking(query, nothing, [], index.is_known(query.text)) for query in queries]
    vectors = index.vectors(queries)
    similarities = index.similarity.to_all(vectors)
    for to_all, rows in zip(similarities, left_out, strict=False):
        to_all[rows] = -np.inf
    count = max(count, SUGGESTIONS + _SPARE_CANDIDATES)
    asked = zip(queries, similarities, vectors.dense, are_guesses or repeat(False), strict=False)
    return [_ranking(index, *each, count) for each in asked]


def _ranking(
    index: SearchIndex, query: EncodedText, to_all: np.ndarray, dense: np.ndarray, is_guess: bool, count: int
) -> Ranking:
    fit, exact = index.ridge.fit(to_all), [] if is_guess else _exact_entries(index, query, to_all)
    is_entry = fit.entries != index.not_covered
    not_covered = float(fit.values[~is_entry].max(initial=0))
    entries, values = fit.entries[is_entry], fit.values[is_entry]
    chosen = [*range(len(entries))[:count], *np.flatnonzero(np.isin(entries, exact)).tolist()]
    value_of = dict(zip(entries[chosen].tolist(), values[chosen].tolist(), strict=True))
    opposed = {entry: _opposed_words(index, query, entry) for entry in value_of}
    rivals = [entry for entry in value_of if not opposed[entry]][:2]
    ruled_out = sum(value_of[entry] ** 2 for entry in value_of if opposed[entry])
    squares = float(fit.values @ fit.values) - ruled_out
    unproven = 0.0
    if index.graph and value_of:  # the same for all, since the graph ranks well even where it must not answer
        plain = index.similarity.without_graph(dense, to_all, index.rows_of(entries[0]))
        unproven = index.graph_share * index.sparsity * (1 - plain)
    n_entries = np.count_nonzero(np.isfinite(to_all[index.starts[:-1]]))  # a filter makes the sheet smaller
    candidates, smallness = [], max(int(n_entries), 1) ** -0.5
    for entry, value in value_of.items():
        rival = next((value_of[other] for other in rivals if other != entry), 0.0)
        row, comparison = _nearest(index, query, entry, to_all, opposed[entry])
        others = math.sqrt(max(squares - value**2 * (not opposed[entry]), 0))
        features = EntryFeatures(
            value, others, rival, not_covered, has_same_words(comparison), smallness, unproven
        )
        logit = (
            IS_RIGHT.logit(features) + EXACT_BONUS * (entry in exact) - DIFFERENT_COST * len(opposed[entry])
        )
        candidates.append(Candidate(entry, row, comparison, features, entry in exact, opposed[entry], logit))
    candidates.sort(key=lambda each: (not each.is_exact, -each.logit))
    is_not_covered = index.not_covered in exact or (not exact and not_covered > values.max(initial=0))
    return Ranking(query, fit, candidates, is_not_covered)


def _exact_entries(index: SearchIndex, query: EncodedText, to_all: np.ndarray) -> list[int]:
    """Finds the entries that have this very text. A decided message outranks a wording, as it is later."""
    rows = [row for row in index.rows_like(query.key) if np.isfinite(to_all[row])]
    decided = [row for row in rows if not index.is_wording(row)]
    return index.owners[decided or rows].tolist()


def _opposed_words(index: SearchIndex, query: EncodedText, entry: int) -> frozenset[str]:
    """Finds words of the query and the entry that are called different, unless one side has both."""
    corrections = index.encoder.corrections
    ours = set(corrections.listed(query.text).values()) if corrections.different else set()
    if ours.isdisjoint(corrections.different):
        return frozenset()
    theirs = index.listed_words(entry)
    pairs = ((word, other) for word in ours - theirs for other in corrections.different.get(word, ()))
    return frozenset(each for word, other in pairs if other in theirs - ours for each in (word, other))


def _nearest(
    index: SearchIndex, query: EncodedText, entry: int, to_all: np.ndarray, opposed: frozenset[str]
) -> tuple[int, WordComparison]:
    own = index.rows_of(entry)
    order = own.start + np.argsort(-to_all[own.start : own.stop], kind="stable")
    rows = [row for row in order[:_MOST_OTHER_TEXTS].tolist() if np.isfinite(to_all[row])]
    wordings = order[order < index.wording_rows(entry).stop]
    holding = (row for row in wordings if opposed.intersection(index.texts[row].words.split()))
    row = int(next(holding, wordings[0]) if opposed else wordings[0])
    return row, WordComparison(query, index.texts[row], [index.texts[each] for each in rows])
