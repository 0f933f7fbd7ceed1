"""What an evaluation says, for the terminal and the page alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import percent, signed
from letdgl.tables.pairs import Pair

if TYPE_CHECKING:
    from letdgl.evaluation.runs import Comparison, Evaluation

_DECISION_FIGURES = {"accuracy": "Accuracy", "f1": "F1", "precision": "Precision", "recall": "Recall"}
_RANKING_FIGURES = {"auc": "AUC", "average_precision": "Average precision"}


class Change(NamedTuple):
    number: int
    pair: Pair
    score: float
    other_score: float


class Changes(NamedTuple):
    title: str
    total: int
    largest: list[Change]


def figure_rows(figures: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each figure's name, its value at 0.5, and its value at the tuned threshold if that matters to it."""
    return [
        (name, percent(figures[key], 2), percent(figures["tuned"][key], 2) if key in figures["tuned"] else "")
        for key, name in (_DECISION_FIGURES | _RANKING_FIGURES).items()
    ]


def group_rows(by_value: Mapping[str, dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """Gives a header, and a row of figures at 0.5 for each value of a column."""
    names = {"accuracy": "Accuracy", "f1": "F1", "auc": "AUC"}
    rows = [
        [clip(value, 40) or "(empty)", f"{own['pairs']:,}", *(percent(own[key]) for key in names)]
        for value, own in by_value.items()
    ]
    return ["Value", "Pairs", *names.values()], rows


def comparison_facts(evaluation: "Evaluation", comparison: "Comparison") -> dict[str, str]:
    low, high = comparison.interval
    if low > 0 or high < 0:
        reading = f"This run is {'better' if low > 0 else 'worse'} on these pairs: the interval excludes 0."
    else:
        reading = "The interval includes 0, so these pairs do not tell the runs apart."
    ours, theirs = (percent(run.is_right.mean(), 2) for run in (evaluation, comparison.other))
    return {
        "Accuracy at 0.5": f"{ours} against {theirs}",
        "Difference": f"{signed(100 * comparison.difference, 2)} points",
        "95% interval": f"{signed(100 * low, 2)} to {signed(100 * high, 2)} points, by the paired bootstrap",
        "Reading": reading,
    }


def changed_pairs(evaluation: "Evaluation", comparison: "Comparison", *, limit: int) -> list[Changes]:
    """The fixed pairs and the broken ones, those whose score moved furthest first."""
    pairs, ours, theirs = list(evaluation.cache.pairs()), evaluation.scores, comparison.other.scores

    def largest(indices: list[int]) -> list[Change]:
        chosen = sorted(indices, key=lambda i: -abs(ours[i] - theirs[i]))[:limit]
        return [Change(i, pairs[i], float(ours[i]), float(theirs[i])) for i in chosen]

    return [
        Changes("Fixed: only this run is right", len(comparison.fixed), largest(comparison.fixed)),
        Changes("Broken: only the other run is right", len(comparison.broken), largest(comparison.broken)),
    ]
