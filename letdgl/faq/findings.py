"""What the trials show of the sheet itself: wordings under the wrong entry, and entries that overlap."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np

from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.calibration import Calibration
from letdgl.faq.scoring.leave_one_out import LeaveOneOut
from letdgl.models.scorer import probability

_OVERLAP = 0.5


def findings(
    sheet: FaqIndex, trials: LeaveOneOut, calibration: Calibration
) -> dict[str, list[dict[str, Any]]]:
    """Each list has the surest first."""
    winners, is_right, logits = trials.outcomes(calibration.weights)
    scores, owners = probability(logits), sheet.entry_of[trials.rows]
    is_taken = ~is_right & (scores >= max(calibration.threshold, 0.5))
    questions = [entry.wordings[0] for entry in sheet.entries]
    misfiled = [
        {
            "wording": sheet.wordings[trials.rows[trial]],
            "under": _name_of_its_entry(sheet, trials.rows[trial]),
            "looks_like": questions[winners[trial]],
            "score": float(scores[trial]),
        }
        for trial in np.argsort(-scores, kind="stable")
        if is_taken[trial] and trials.has_answer[trial]
    ]
    tried = Counter(owners[~trials.has_answer].tolist())
    crossed = Counter(
        map(tuple, np.sort([owners, winners], axis=0).T[is_taken & ~trials.has_answer].tolist())
    )
    shares = {pair: count / (tried[pair[0]] + tried[pair[1]]) for pair, count in crossed.items()}
    shared = {
        pair: sheet.wordings[rows[0]]
        for content, rows in sheet.rows_with_content.items()
        if content and len(rows) > 1
        for pair in pairwise(sorted(set(sheet.entry_of[rows].tolist())))
    }
    overlapping = shared.keys() | {pair for pair, share in shares.items() if share >= _OVERLAP}
    overlaps = [
        {
            "questions": [questions[entry] for entry in pair],
            "share": shares.get(pair, 0.0),
            "wording": shared.get(pair),
        }
        for pair in sorted(overlapping, key=lambda pair: (pair not in shared, -shares.get(pair, 0), pair))
    ]
    return {"misfiled": misfiled, "overlaps": overlaps}


def _name_of_its_entry(sheet: FaqIndex, row: int) -> str:
    """The entry's question, or its next wording if this one is the question."""
    wordings = sheet.entries[sheet.entry_of[row]].wordings
    return wordings[wordings[0] == sheet.wordings[row]]
