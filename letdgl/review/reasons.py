"""Why a label is doubted, in terms of other pairs of the corpus, which a person can look up."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from letdgl.inspection.survey import Survey
from letdgl.review.features import Features, indicators

_FEWEST_OTHERS = 3
_PRIOR_PAIRS = 2  # which keep three of three from outweighing ninety of a hundred
_CLEAR_SUPPORT = 0.7
_BANDS = 10


class _Evidence(NamedTuple):
    """Ways in which pairs are alike, each as a column, and what the pairs of each have for labels."""

    has: sparse.csr_array
    describe: Callable[[int], str]  # gives the end of "the other pairs …" for a column
    counts: np.ndarray
    totals: np.ndarray  # shape (columns, classes), or for grades their sum, of shape (columns, 1)


class Reasons:
    def __init__(self, survey: Survey, features: Features) -> None:
        self._survey, self._features, self._task = survey, features, survey.cache.task
        self._labels = labels = survey.labels
        self._is_graded = labels.dtype.kind == "f"
        n_classes = max(self._task.n_outputs, 2)
        self._votes = labels[:, None] if self._is_graded else np.eye(n_classes, dtype=np.float32)[labels]

    def of(self, row: int, suggested: float) -> str:
        found = [self._repeat(row) or self._chain(row), self._like_pairs(row, suggested)]
        return " ".join(filter(None, found)) or "No single word decides this, but all of them together do."

    def _repeat(self, row: int) -> str | None:
        if not self._survey.conflict[row]:
            return None
        first = self._survey.first_occurrence
        other = next(each for each in self._repeats[first[row]] if self._labels[each] != self._labels[row])
        return f"Pair {other} has the same texts, and {self._described(self._labels[other])}."

    def _chain(self, row: int) -> str | None:
        """Two texts match each other if both match a third, and differ if only one does."""
        texts = {*self._features.members[row].tolist()}
        if not self._task.tells_matches or len(texts) == 1:
            return None
        a, b = map(self._partners, texts)
        for third in sorted(a.keys() & b.keys() - texts):
            same, other = sorted((a[third], b[third]), key=lambda pair: -self._labels[pair])
            if self._labels[same] == 1 and self._labels[other] != self._labels[row]:
                text = self._survey.pairs[same][int(self._features.members[same, 1] == third)]
                if self._labels[other] == 1:
                    return f"Both texts match {text}, in pairs {same} and {other}."
                return f"One text matches {text} in pair {same}, and the other does not in pair {other}."
        return None

    def _like_pairs(self, row: int, suggested: float) -> str | None:
        """Takes the most specific kind of evidence that is clear, or else the best that there is."""
        best_support, best = 0.5, None
        for evidence in self._evidence:
            for support, sentence in self._statements(evidence, row, suggested):
                if support >= _CLEAR_SUPPORT:
                    return sentence
                if support > best_support:
                    best_support, best = support, sentence
        return best

    def _statements(self, evidence: _Evidence, row: int, suggested: float) -> Iterator[tuple[float, str]]:
        """Yields the pair's column that speaks most for the suggestion and against the label, if any."""
        has = evidence.has
        columns = has.indices[has.indptr[row] : has.indptr[row + 1]]
        columns = columns[evidence.counts[columns] > _FEWEST_OTHERS]
        if not len(columns):
            return
        n_others, totals = evidence.counts[columns] - 1, evidence.totals[columns] - self._votes[row]
        if self._is_graded:
            means = totals[:, 0] / n_others
            ours, theirs = np.abs(means - self._labels[row]), np.abs(means - suggested)
            supports = (n_others * ours / (ours + theirs + 1e-9) + _PRIOR_PAIRS / 2) / (
                n_others + _PRIOR_PAIRS
            )
        else:
            supports = (totals[:, int(suggested)] + _PRIOR_PAIRS / 2) / (n_others + _PRIOR_PAIRS)
        at = supports.argmax()
        others = f"the {n_others[at]:,} other pairs {evidence.describe(columns[at])}"
        if self._is_graded:
            yield supports[at], f"The mean grade is {means[at]:.2g} in {others}."
        else:
            n_alike = int(totals[at, int(suggested)])
            yield supports[at], f"Of {others}, {n_alike:,} have {self._described(suggested)}."

    def _described(self, label: float) -> str:
        return self._task.describe(self._task.as_written(label))

    def _partners(self, text: int) -> dict[int, int]:
        """Gives the texts that this one is paired with, each with such a pair."""
        pairs = self._pairs_of_text.indices[slice(*self._pairs_of_text.indptr[text : text + 2])]
        return dict(
            zip((self._features.members[pairs].sum(axis=1) - text).tolist(), pairs.tolist(), strict=True)
        )

    @cached_property
    def _pairs_of_text(self) -> sparse.csr_array:
        members = self._features.members
        return indicators(members.ravel(), np.arange(members.size) // 2, members.max() + 1)

    @cached_property
    def _repeats(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for row in np.flatnonzero(self._survey.conflict).tolist():
            found.setdefault(self._survey.first_occurrence[row], []).append(row)
        return found

    @cached_property
    def _evidence(self) -> list[_Evidence]:
        words, names = self._features.words, self._features.vocabulary
        crossed, rivals = words.crossed()
        band = (self._survey.shared_characters * _BANDS).astype(int).clip(max=_BANDS - 1)
        n_differing = words.differing.sum(axis=1)
        is_one_word = sparse.diags_array((n_differing == 1).astype(np.float32))
        kinds: list[tuple[sparse.csr_array, Callable[[int], str]]] = [
            (
                crossed,
                lambda at: "in which {} stands against {}".format(*(names[word] for word in rivals[at])),
            ),
            (sparse.csr_array(n_differing[:, None] == 0), lambda _: "whose two texts have the same words"),
            (is_one_word @ words.differing, lambda at: f"that differ only in {names[at]}"),
            (
                indicators(np.arange(len(band)), band, len(band)),
                lambda at: f"that share {at / _BANDS:.0%} to {(at + 1) / _BANDS:.0%} of their characters",
            ),
            (words.differing, lambda at: f"in which only one text has {names[at]}"),
            (words.shared, lambda at: f"in which both texts have {names[at]}"),
        ]
        return [
            _Evidence(has, describe, has.sum(axis=0).astype(int), has.T @ self._votes)
            for has, describe in kinds
        ]
