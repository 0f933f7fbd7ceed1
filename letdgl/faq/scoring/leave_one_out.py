"""The sheet's own wordings as queries: each asked without itself, and again without its whole entry."""

from dataclasses import dataclass

import numpy as np

from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.candidates import CANDIDATES, Weights, find_candidates
from letdgl.progress import progress

_MOST_WORDINGS = 2000
_AT_A_TIME = 100
_NO_ENTRY = -1


@dataclass(frozen=True)
class LeaveOneOut:
    """A row a trial, and then a column a candidate."""

    rows: np.ndarray
    """The wording that was asked."""
    has_answer: np.ndarray
    """Whether the rest of its entry stayed in."""
    entries: np.ndarray
    is_right: np.ndarray
    features: np.ndarray
    fixed: np.ndarray
    """−∞ where there are fewer candidates than columns."""

    def outcomes(self, weights: Weights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trial's best entry, whether that is right, and its logit."""
        logits = self.features @ list(dict(weights).values()) + self.fixed
        best = np.arange(len(logits)), logits.argmax(axis=1)
        return self.entries[best], self.is_right[best], logits[best]


def leave_one_out(sheet: FaqIndex) -> LeaveOneOut:
    asked = np.sort(np.random.default_rng(0).permutation(len(sheet.wordings))[:_MOST_WORDINGS])
    planned = []
    for row in filter(sheet.contents.__getitem__, asked.tolist()):
        same, own = np.array(sheet.rows_with_content[sheet.contents[row]]), sheet.rows_of(sheet.entry_of[row])
        whole = np.union1d(same, own)
        planned += [(row, True, same)] if len(whole) > len(same) else []
        planned += [(row, False, whole)] if len(whole) < len(sheet.wordings) else []
    shape = (len(planned), CANDIDATES)
    entries, features, fixed = np.full(shape, _NO_ENTRY), np.zeros((*shape, 3)), np.full(shape, -np.inf)
    rows = np.array([row for row, _, _ in planned], int)
    has_answer = np.array([stays for _, stays, _ in planned], bool)
    with progress(
        "Trying", len(planned), unit="wordings", shown=None if len(planned) > 2 * _AT_A_TIME else False
    ) as advance:
        for start in range(0, len(planned), _AT_A_TIME):
            part = slice(start, start + _AT_A_TIME)
            queries = sheet.encoded.take(sheet.encoded_rows[rows[part]].tolist())
            found = find_candidates(sheet, queries, left_out=[hidden for *_, hidden in planned[part]])
            for trial, each in enumerate(found, start):
                own_cells = trial, slice(len(each.comparisons))
                entries[own_cells], features[own_cells] = each.shortlist.entries, each.features()
                fixed[own_cells] = each.fixed()
            advance(len(found))
    return LeaveOneOut(rows, has_answer, entries, entries == sheet.entry_of[rows, None], features, fixed)
