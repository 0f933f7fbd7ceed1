"""Outcomes as tables, in percent. Each config is compared with the first, on the first one's metric."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mean, stdev
from typing import NamedTuple

import numpy as np

from letdgl.experiments.running import RunScores
from letdgl.report.summaries.wording import FIGURE_NAMES
from letdgl.tasks.base import MetricDifference
from letdgl.tasks.metrics import ABOUT_POSITIVES, Figures

VariantScores = Mapping[str, Sequence[RunScores]]
"""Each config's outcomes, one for each seed."""


class ResultTable(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header


def main_table(outcomes: VariantScores) -> ResultTable:
    first = _first(outcomes)
    task, metric = first.task, FIGURE_NAMES[first.metric]
    rows = [
        [
            "Config",
            "Seeds",
            f"{metric} on dev",
            *map(FIGURE_NAMES.__getitem__, task.metrics),
            f"{metric} less the first row's",
        ]
    ]
    for name, seeds in outcomes.items():
        cells = [_spread(_values(_figures(seeds), key)) for key in task.metrics]
        dev = _spread(_values([each.dev for each in seeds], first.metric))
        rows.append([name, str(len(seeds)), dev, *cells, _worded(_difference(outcomes, name))])
    if task.tells_matches:
        trivial = [task.figures(first.labels, np.zeros(len(first.labels)))]
        rows.append(
            ["always negative", "", "", *(_spread(_values(trivial, key)) for key in task.metrics), ""]
        )
    title = f"On {len(first.labels):,} pairs" + ", deciding at 0.5" * task.tells_matches
    return ResultTable(f"{title}, scored in {first.precision}", rows)


def threshold_table(outcomes: VariantScores) -> ResultTable:
    metric = "f1" if _first(outcomes).metric in ABOUT_POSITIVES else "accuracy"
    rows = [["Config", "Threshold", "Accuracy", "F1", f"{FIGURE_NAMES[metric]} less the first row's"]]
    decided = {
        name: [
            replace(each, metric=metric, scores=each.task.decided(each.scores, each.threshold))
            for each in seeds
        ]
        for name, seeds in outcomes.items()
    }
    for name, seeds in outcomes.items():
        found = [each.task.tuned_figures(each.labels, each.scores, each.threshold)["tuned"] for each in seeds]
        threshold = f"{mean(each.threshold for each in seeds):.2f}"
        cells = [_spread(_values(found, key)) for key in ("accuracy", "f1")]
        rows.append([name, threshold, *cells, _worded(_difference(decided, name))])
    return ResultTable("At the threshold chosen on dev", rows)


def slice_table(outcomes: VariantScores, slices: Mapping[str, np.ndarray], subject: str) -> ResultTable:
    """A slice is a mask over the pairs. One that holds all of them or none says nothing."""
    slices = {title: chosen for title, chosen in slices.items() if chosen.any() and not chosen.all()}
    metric = _first(outcomes).metric
    rows = [["Config", *(f"{title} ({chosen.sum():,} pairs)" for title, chosen in slices.items())]]
    for name, seeds in outcomes.items():
        cells = (
            (_spread(_values(_figures(seeds, chosen), metric)), _worded(_difference(outcomes, name, chosen)))
            for chosen in slices.values()
        )
        rows.append([name, *(", ".join(filter(None, parts)) for parts in cells)])
    return ResultTable(f"{FIGURE_NAMES[metric]} {subject}", rows)


def number_table(outcomes: VariantScores) -> ResultTable:
    """The main table with one number in each cell, for a spreadsheet or a plot."""
    metric, metrics = _first(outcomes).metric, _first(outcomes).task.metrics
    names = [f"dev_{metric}", *metrics]
    rows = [
        [
            "config",
            "seeds",
            *(name + part for name in names for part in ("", "_sd")),
            "difference",
            "low",
            "high",
        ]
    ]
    for name, seeds in outcomes.items():
        columns = [
            _values([each.dev for each in seeds], metric),
            *(_values(_figures(seeds), key) for key in metrics),
        ]
        numbers = [
            each for own in columns for each in (mean(own) if own else None, stdev(own) if own[1:] else None)
        ]
        found = _difference(outcomes, name)
        numbers += [100 * each for each in (found.value, *found.interval)] if found else [None] * 3
        rows.append([name, str(len(seeds)), *("" if each is None else f"{each:z.2f}" for each in numbers)])
    return ResultTable("", rows)


def _first(outcomes: VariantScores) -> RunScores:
    return next(iter(outcomes.values()))[0]


def _figures(seeds: Sequence[RunScores], rows: np.ndarray | slice = slice(None)) -> list[Figures]:
    return [each.task.figures(each.labels[rows], each.scores[rows]) for each in seeds]


def _values(figures: Sequence[Figures], key: str) -> list[float]:
    return [100 * value for each in figures if (value := each[key]) is not None]


def _difference(
    outcomes: VariantScores, name: str, rows: np.ndarray | slice = slice(None)
) -> MetricDifference | None:
    """The interval resamples pairs, each averaged over the seeds."""
    first, outcome = next(iter(outcomes)), _first(outcomes)
    ours, theirs = ([seed.scores[rows] for seed in outcomes[each]] for each in (name, first))
    if name == first or _figures([outcome], rows)[0][outcome.metric] is None:
        return None
    return outcome.task.difference(outcome.labels[rows], ours, theirs, outcome.metric)


def _worded(difference: MetricDifference | None) -> str:
    if difference is None:
        return ""
    return "{:+z.1f} ({:+z.1f} to {:+z.1f})".format(
        *(100 * each for each in (difference.value, *difference.interval))
    )


def _spread(values: Sequence[float]) -> str:
    if not values:
        return ""
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def sliced(outcomes: VariantScores, rows: np.ndarray) -> VariantScores:
    return {
        name: [replace(each, labels=each.labels[rows], scores=each.scores[rows]) for each in seeds]
        for name, seeds in outcomes.items()
    }
