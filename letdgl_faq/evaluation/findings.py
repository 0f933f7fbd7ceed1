"""What the sheet's own wordings show as queries: how much is answered, and what is misfiled or said twice."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from letdgl.progress import progress
from letdgl_faq.results import ANSWER
from letdgl_faq.scoring.judging import judge
from letdgl_faq.scoring.ranking import rank
from letdgl_faq.scoring.search_index import SearchIndex

_MOST_WORDINGS = 1000
_AT_A_TIME = 250
_FEWEST_TRIALS = 40
_UNANSWERABLE_SHARE = 0.15
_OVERLAP = 0.6


class Trial(NamedTuple):
    """A wording, asked without itself or without its whole entry."""

    row: int
    entry: int
    has_answer: bool
    answered_by: int | None
    score: float


def findings(index: SearchIndex, threshold: float, precision_target: float) -> dict[str, Any]:
    """Asks the sheet's own wordings, and reports what they show. Each list has the surest first."""
    trials = _leave_one_out(index, threshold)
    misfiled = [
        {
            "wording": index.typed(trial.row),
            "under": _name_of_its_entry(index, trial),
            "looks_like": index.entries[trial.answered_by].wordings[0],
            "score": trial.score,
        }
        for trial in sorted(trials, key=lambda trial: -trial.score)
        if trial.has_answer and trial.answered_by is not None and trial.answered_by != trial.entry
    ]
    found = {"misfiled": misfiled, "overlaps": _overlaps(index, trials)}
    return {"tried": len({trial.row for trial in trials})} | _expected(trials, precision_target) | found


def _leave_one_out(index: SearchIndex, threshold: float) -> list[Trial]:
    rows = [row for row in np.flatnonzero(index.is_representative).tolist() if index.is_wording(row)]
    planned = []
    for row in sorted(np.random.default_rng(0).permutation(rows)[:_MOST_WORDINGS].tolist()):
        same = np.array(index.rows_with_key[index.texts[row].key])
        whole = np.union1d(same, index.rows_of(index.owners[row]))
        planned += [(row, True, same)] if len(whole) > len(same) else []
        planned += [(row, False, whole)] if len(whole) < len(index.texts) else []
    trials = []
    shown = len(planned) > _AT_A_TIME and None
    with progress("Trying", len(planned), unit="wordings", shown=shown) as advance:
        for start in range(0, len(planned), _AT_A_TIME):
            part = planned[start : start + _AT_A_TIME]
            rankings = rank(index, [index.texts[row] for row, _, _ in part], 1, [out for *_, out in part])
            for (row, has_answer, _), each in zip(part, judge(index, rankings, threshold), strict=True):
                best = each.results[0] if each.verdict == ANSWER else None
                outcome = (best.candidate.entry, best.score) if best else (None, 0.0)
                trials.append(Trial(row, int(index.owners[row]), has_answer, *outcome))
            advance(len(part))
    return trials


def _expected(trials: list[Trial], precision_target: float) -> dict[str, Any]:
    own, foreign = ([trial for trial in trials if trial.has_answer is kind] for kind in (True, False))
    answered = precision = None
    if min(len(own), len(foreign)) >= _FEWEST_TRIALS:
        shares = [np.mean([trial.answered_by is not None for trial in each]) for each in (own, foreign)]
        answered = float(np.average(shares, weights=(1 - _UNANSWERABLE_SHARE, _UNANSWERABLE_SHARE)))
        right = (1 - _UNANSWERABLE_SHARE) * np.mean([trial.answered_by == trial.entry for trial in own])
        precision = float(right / answered) if answered else None
    reaches = None if precision is None else precision >= precision_target - 0.05
    return {"expected_answered": answered, "expected_precision": precision, "reaches_target": reaches}


def _overlaps(index: SearchIndex, trials: list[Trial]) -> list[dict[str, Any]]:
    """Siblings differ in a word, or only one of them answers the other's wordings. These do neither."""
    foreign = [trial for trial in trials if not trial.has_answer]
    tried = Counter(trial.entry for trial in foreign)
    crossed = Counter((trial.entry, trial.answered_by) for trial in foreign if trial.answered_by is not None)
    shares = {
        (one, other): min(count / tried[one], crossed[other, one] / max(tried[other], 1))
        for (one, other), count in crossed.items()
        if one < other
    }
    shared = {
        pair: index.typed(own[0])
        for rows in index.rows_with_key.values()
        if len(rows) > 1 and (own := [row for row in rows if index.is_wording(row)])
        for pair in pairwise(sorted(set(index.owners[own].tolist())))
    }
    overlapping = shared.keys() | {pair for pair, share in shares.items() if share >= _OVERLAP}
    return [
        {
            "questions": [index.entries[entry].wordings[0] for entry in pair],
            "share": shares.get(pair, 0.0),
            "wording": shared.get(pair),
        }
        for pair in sorted(overlapping, key=lambda pair: (pair not in shared, -shares.get(pair, 0), pair))
    ]


def _name_of_its_entry(index: SearchIndex, trial: Trial) -> str:
    """Gives the entry's question, or its next wording if this one is the question."""
    wordings = index.entries[trial.entry].wordings
    return next((each for each in wordings if each != index.typed(trial.row)), wordings[0])
