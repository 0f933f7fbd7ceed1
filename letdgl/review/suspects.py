"""The labels of a cache that a judge doubts, where no pair is judged by a model that saw it or its repeat."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.inspection.survey import Survey
from letdgl.progress import progress
from letdgl.review.features import Features, features_of
from letdgl.review.judges import Judge, Quality, judge_for
from letdgl.review.reasons import Reasons

FEWEST_PAIRS = 20
_FOLDS, _FOLDS_OF_MANY_PAIRS, _MANY_PAIRS = 10, 5, 100_000
_DOUBTED = 0.5


class RunOpinion(NamedTuple):
    """A trained model's scores for the pairs of a cache that it did not train on."""

    rows: np.ndarray
    scores: np.ndarray


AskRun = Callable[[Cache], RunOpinion]
Measure = Callable[[Cache], np.ndarray]
"""Gives one more measure of each pair, for the judge to weigh."""


@dataclass(frozen=True)
class Suspects:
    """The arrays have an item for each pair of the cache."""

    survey: Survey
    features: Features
    suspicion: np.ndarray
    suggested: np.ndarray
    quality: Quality
    run_quality: Quality | None = None

    def worst(self, count: int) -> np.ndarray:
        return np.argsort(-self.suspicion, kind="stable")[:count]

    def table(self, rows: np.ndarray) -> dict[str, list[Any]]:
        """Gives these pairs column by column, under the keys of `review --json`."""
        found = self.survey.pair_table(rows, names=())
        return found | {
            "suggested": list(map(self.survey.cache.task.as_written, self.suggested[rows].tolist())),
            "suspicion": self.suspicion[rows].round(4).tolist(),
            "reason": [self._reasons.of(row, self.suggested[row]) for row in rows.tolist()],
        }

    def columns(self) -> dict[str, np.ndarray]:
        """Gives a survey's columns. Only a label that is doubted has a suggestion and a reason."""
        is_doubted = self.suspicion > min(_DOUBTED, np.quantile(self.suspicion, 0.95))
        found = self.table(np.flatnonzero(is_doubted))
        columns = {"suspicion": self.suspicion.round(4)}
        for name in ("suggested", "reason"):
            columns[name] = np.full(len(is_doubted), None, object)
            columns[name][is_doubted] = found[name]
        return columns

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self.survey, self.features)


def find_suspects(survey: Survey, ask_run: AskRun | None = None, measure: Measure | None = None) -> Suspects:
    require_labels(survey)
    run = ask_run(survey.cache) if ask_run else None
    judge, labels = judge_for(survey.cache.task), survey.labels
    features = features_of([survey.lattices], [measure(survey.cache)] if measure else [])
    opinion = out_of_fold(judge, features, survey)
    quality, run_quality = judge.quality(opinion, labels), None
    if run:
        theirs = judge.of_scores(run.scores)
        opinion[run.rows] = (opinion[run.rows] + theirs) / 2
        run_quality = judge.quality(theirs, labels[run.rows])
    suspicion, suggested = judge.suspicion(opinion, labels), judge.suggested(opinion, labels)
    return Suspects(survey, features, suspicion, suggested, quality, run_quality)


def out_of_fold(judge: Judge, features: Features, survey: Survey) -> np.ndarray:
    """Judges the survey's pairs, which are the first of `features`."""
    rows = np.arange(len(survey.labels))
    return judged_in_folds(judge, features, rows, survey.labels, survey.first_occurrence)


def judged_in_folds(
    judge: Judge, features: Features, rows: np.ndarray, labels: np.ndarray, repeats: np.ndarray
) -> np.ndarray:
    """Judges these rows of `features`. Those with one number in `repeats` lie in one fold."""
    n_folds, parts = _FOLDS if len(labels) < _MANY_PAIRS else _FOLDS_OF_MANY_PAIRS, []
    with progress("Judging", len(labels)) as advance:
        for known, asked in GroupKFold(n_folds, shuffle=True, random_state=0).split(labels, groups=repeats):
            parts.append((asked, judge.opinion(features, rows[known], labels[known], rows[asked])))
            advance(len(asked))
    places, opinions = map(np.concatenate, zip(*parts, strict=True))
    return opinions[np.argsort(places)]


def require_labels(survey: Survey) -> None:
    folder = survey.cache.folder
    if survey.cache.manifest.summary.unlabelled:
        raise LetdglError(
            f"The pairs in {folder} have no labels to learn from. To choose which of them to label, build a "
            f"cache of some labelled ones, and review that with --unlabelled {folder}."
        )
    if (n_distinct := int((~survey.duplicate).sum())) < FEWEST_PAIRS:
        raise LetdglError(f"{folder} has {n_distinct} distinct pairs, and a judge needs {FEWEST_PAIRS}.")
    if not np.ptp(survey.labels):
        raise LetdglError(f"All pairs in {folder} have one label, so a judge has nothing to tell apart.")
