"""A run's mistakes as a table, and grouped by the words in which their texts differ."""

from typing import Any, NamedTuple

import numpy as np

from letdgl.evaluation.runs import Evaluation
from letdgl.inspection.survey import Survey
from letdgl.text.words.differences import set_against

_MOST_GROUPS, _FEWEST_MISTAKES = 20, 2


class WordErrors(NamedTuple):
    words: str
    pairs: int
    mistakes: list[int]


def errors_by_words(evaluation: Evaluation, survey: Survey) -> list[WordErrors]:
    """Gives the differences that have the most mistakes beyond what the whole rate would give them."""
    is_wrong, groups = ~evaluation.is_right, dict[str, list[int]]()
    for row in range(len(is_wrong)):
        for words in {
            set_against(sorted(each.words, reverse=True)) for each in survey.lattices.differences(row)
        }:
            groups.setdefault(words, []).append(row)
    found = [
        WordErrors(words, len(rows), [row for row in rows if is_wrong[row]]) for words, rows in groups.items()
    ]
    rate = is_wrong.mean()
    worse = [each for each in found if len(each.mistakes) >= max(_FEWEST_MISTAKES, rate * each.pairs)]
    return sorted(worse, key=lambda each: (rate * each.pairs - len(each.mistakes), each.words))[:_MOST_GROUPS]


def mistake_table(evaluation: Evaluation, survey: Survey) -> dict[str, list[Any]]:
    """Gives the mistakes column by column, the worst first."""
    task = evaluation.task
    rows = np.argsort(-task.errors(evaluation.labels, evaluation.scores), kind="stable")
    rows = rows[~evaluation.is_right[rows]]
    kinds = {row: kind for kind, is_kind in evaluation.mistakes.items() for row in np.flatnonzero(is_kind)}
    differences = map(survey.lattices.differences, rows.tolist())
    return {
        **survey.pair_table(rows, names=()),
        **task.columns(evaluation.scores[rows], evaluation.threshold),
        "kind": [kinds[row] for row in rows],
        "differing": ["; ".join(set_against(each.words) for each in found) for found in differences],
    }
