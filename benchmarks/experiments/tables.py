"""Outcomes as Markdown tables, in percent."""

from collections.abc import Mapping, Sequence
from statistics import mean, stdev

import numpy as np

from benchmarks.experiments.running import Outcome
from letdgl.tasks.metrics import decision_figures, figures, paired_interval

Outcomes = Mapping[str, Sequence[Outcome]]
_FIGURES = {"Accuracy": "accuracy", "F1": "f1", "Average precision": "average_precision"}


def main_table(outcomes: Outcomes, labels: np.ndarray) -> str:
    rows = [["Config", "Seeds", "Dev accuracy", *_FIGURES, "Accuracy less the first row's"]]
    everything = np.ones(len(labels), bool)
    for name, seeds in outcomes.items():
        found = [figures(labels, outcome.scores) for outcome in seeds]
        cells = [_spread([each[key] for each in found]) for key in _FIGURES.values()]
        dev = _spread([outcome.dev["accuracy"] for outcome in seeds])
        rows.append([name, str(len(seeds)), dev, *cells, _difference(outcomes, name, labels, everything)])
    trivial = figures(labels, np.zeros(len(labels)))
    rows.append(["always negative", "", "", *(_spread([trivial[key]]) for key in _FIGURES.values()), ""])
    return markdown(rows)


def threshold_table(outcomes: Outcomes, labels: np.ndarray) -> str:
    rows = [["Config", "Threshold", "Accuracy", "F1"]]
    for name, seeds in outcomes.items():
        found = [decision_figures(labels, outcome.scores, outcome.threshold) for outcome in seeds]
        threshold = f"{mean(outcome.threshold for outcome in seeds):.2f}"
        rows.append(
            [name, threshold, *(_spread([each[key] for each in found]) for key in ("accuracy", "f1"))]
        )
    return markdown(rows)


def slice_table(outcomes: Outcomes, labels: np.ndarray, slices: Mapping[str, np.ndarray]) -> str:
    slices = {title: chosen for title, chosen in slices.items() if chosen.any()}
    rows = [["Config", *(f"{title} ({chosen.sum():,} pairs)" for title, chosen in slices.items())]]
    for name, seeds in outcomes.items():
        rows.append([name])
        for chosen in slices.values():
            accuracy = _spread(_is_right(seeds, labels)[:, chosen].mean(axis=1).tolist())
            rows[-1].append(", ".join(filter(None, [accuracy, _difference(outcomes, name, labels, chosen)])))
    return markdown(rows)


def _is_right(seeds: Sequence[Outcome], labels: np.ndarray) -> np.ndarray:
    """(seeds, pairs), deciding at 0.5."""
    return np.stack([(outcome.scores >= 0.5) == labels for outcome in seeds])


def _difference(outcomes: Outcomes, name: str, labels: np.ndarray, chosen: np.ndarray) -> str:
    """The interval resamples pairs, each averaged over the seeds."""
    first = next(iter(outcomes))
    if name == first:
        return ""
    ours, theirs = (_is_right(outcomes[each], labels)[:, chosen].mean(axis=0) for each in (name, first))
    low, high = paired_interval(ours - theirs)
    return f"{100 * (ours - theirs).mean():+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _spread(fractions: Sequence[float | None]) -> str:
    values = [100 * each for each in fractions if each is not None]
    if not values:
        return ""
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def markdown(rows: list[list[str]]) -> str:
    header, *body = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])
