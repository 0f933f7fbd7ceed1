"""An evaluation as one self-contained page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from letdgl.evaluation.comparisons import Comparison
from letdgl.evaluation.mistakes import WordErrors, errors_by_words
from letdgl.evaluation.runs import Evaluation
from letdgl.report.layout.charts import Chart, accuracy_bars, curve
from letdgl.report.pages.packing import Additions, PairColumn, held_rows, pack, sources_in
from letdgl.report.pages.rendering import lattice_data, write_rendered
from letdgl.report.summaries.cache import Link, SummarySection, view
from letdgl.report.summaries.evaluation import (
    as_used,
    changed_pairs,
    comparison_facts,
    figure_rows,
    group_rows,
    headline_names,
    scored,
)
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.why import why
from letdgl.report.summaries.wording import percent

_CHANGED_PAIRS = 20
_GROUPS = 6


def write_evaluation_page(
    path: Path, evaluation: Evaluation, comparison: Comparison | None, by_value: dict[str, Any] | None = None
) -> None:
    labels, scores, figures = evaluation.labels, evaluation.scores, evaluation.figures()
    used = as_used(figures)
    wrong = np.flatnonzero(~evaluation.is_right)
    survey = evaluation.survey
    held = held_rows(survey, wrong)
    task, by_words = evaluation.task, errors_by_words(evaluation)
    by_length = _grouped(evaluation.lengths, evaluation.is_right, str)
    by_coverage = _grouped(np.round(100 * evaluation.coverage).astype(int), evaluation.is_right, "{}%".format)
    write_rendered(
        path,
        "evaluation.html",
        evaluation=evaluation,
        figures=figures,
        figure_rows=figure_rows(figures),
        confusion=task.confusion(labels, evaluation.decisions),
        headlines={
            name if name.isupper() else name.lower(): percent(used[key], 2)
            for key, name in headline_names(figures).items()
        },
        precision_recall=None if figures.get("auc") is None else _precision_recall(labels, scores, used),
        calibration=task.tells_matches and _calibration(labels, scores),
        breakdowns=[
            accuracy_bars("Accuracy by length", "Tokens in the two texts together.", by_length),
            accuracy_bars("Accuracy by lexicon coverage", "The pair's words that have a sense.", by_coverage),
        ],
        n_mistakes=len(wrong),
        n_held=len(held),
        tab="Mistakes",
        sources=sources_in(survey),
        packed=pack(survey, held, _additions(evaluation, by_words)),
        by_words=_word_section(by_words, len(wrong) / len(labels)),
        groups=by_value and group_rows(by_value),
        comparison=comparison,
        comparison_facts=comparison and comparison_facts(comparison),
        changes=comparison and changed_pairs(comparison, limit=_CHANGED_PAIRS),
    )


def _word_section(by_words: list[WordErrors], rate: float) -> SummarySection:
    rows = [
        [
            [Link(clip(words, 60), view(differing=words))],
            *([Link(cell)] for cell in (f"{len(wrong):,}", f"{pairs:,}", percent(len(wrong) / pairs))),
        ]
        for words, pairs, wrong in by_words
    ]
    note = f"Of all pairs, {percent(rate)} are wrong. " + (
        "These are most surely worse. ∅ means that the other text has nothing there."
        if rows
        else "No difference recurs among the mistakes more often than that."
    )
    return SummarySection(
        "Mistakes by the words that differ", rows, ("Words", "Mistakes", "Pairs", "Error rate"), note
    )


def _additions(evaluation: Evaluation, by_words: list[WordErrors]) -> Additions:
    task, labels, scores = evaluation.task, evaluation.labels, evaluation.scores
    kinds = evaluation.mistakes
    return Additions(
        noun="mistake",
        differing={each.words: each.mistakes for each in by_words},
        marks={kind: PairColumn(kind[0].upper() + kind[1:], is_kind) for kind, is_kind in kinds.items()},
        order=PairColumn("The worst first", -task.errors(labels, scores)),
        tag=lambda row: f"scored {scored(evaluation, row, 4)}",
        explained={
            row: {"why": why(each), "a": lattice_data(each.a), "b": lattice_data(each.b)}
            for row, each in evaluation.explanations.items()
        },
    )


def _precision_recall(labels: np.ndarray, scores: np.ndarray, figures: dict[str, Any]) -> Chart:
    precision, recall, _ = precision_recall_curve(labels, scores)
    return curve(
        "Precision and recall",
        "The dot is the threshold in use. Dashed: guessing.",
        axes=("recall", "precision"),
        line=zip(recall, precision, strict=True),
        dots=[(figures["recall"], figures["precision"])],
        guide=[(0, labels.mean()), (1, labels.mean())],
    )


def _calibration(labels: np.ndarray, scores: np.ndarray) -> Chart:
    positive_share, mean_score = calibration_curve(labels, scores, pos_label=1, n_bins=10, strategy="uniform")
    points = list(zip(mean_score, positive_share, strict=True))
    return curve(
        "Calibration",
        "On the dashed line, scores are probabilities.",
        axes=("mean score, in ten bins", "share labelled 1"),
        line=points,
        dots=points,
        guide=[(0, 0), (1, 1)],
    )


def _grouped(
    values: np.ndarray, is_right: np.ndarray, name: Callable[[object], str]
) -> list[tuple[str, int, float]]:
    """Groups of about equal size, each with its range, size and accuracy. Equal values stay together."""
    group_of = np.searchsorted(np.quantile(values, np.arange(1, _GROUPS) / _GROUPS), values)
    groups = []
    for group in np.unique(group_of):
        members = group_of == group
        least, most = values[members].min(), values[members].max()
        span = name(most if least == most else f"{least}–{most}")
        groups.append((span, int(members.sum()), float(is_right[members].mean())))
    return groups
