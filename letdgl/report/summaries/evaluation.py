"""What an evaluation says, for the terminal and the page alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import FIGURE_NAMES, percent, signed
from letdgl.tables.pairs import Pair

if TYPE_CHECKING:
    from letdgl.evaluation.comparisons import Comparison
    from letdgl.evaluation.runs import Evaluation

_HEADLINES = ("accuracy", "f1", "auc", "macro_f1", "spearman", "pearson")


class ChangedPair(NamedTuple):
    number: int
    pair: Pair
    label: str
    score: str
    other_score: str


class ChangedPairs(NamedTuple):
    title: str
    total: int
    largest: list[ChangedPair]


def figure_rows(figures: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """Gives a header, and each figure's name and value. A match has those at the tuned threshold too."""
    rows = {key: [name, percent(figures[key], 2)] for key, name in FIGURE_NAMES.items() if key in figures}
    if not (tuned := figures.get("tuned")):
        return ["", "value"], list(rows.values())
    header = ["", "at 0.5", f"at its threshold, {tuned['threshold']:.4f}"]
    return header, [[*row, percent(tuned[key], 2) if key in tuned else ""] for key, row in rows.items()]


def as_used(figures: dict[str, Any]) -> dict[str, Any]:
    """Gives the figures at the threshold that `predict` uses."""
    return figures | figures.get("tuned", {})


def headline_names(figures: dict[str, Any]) -> dict[str, str]:
    return {key: FIGURE_NAMES[key] for key in _HEADLINES if key in figures}


def scored(evaluation: "Evaluation", row: int, decimals: int = 3) -> str:
    """Gives a pair's score, after its predicted class if it has one."""
    verdict = evaluation.task.verdict(evaluation.scores[row], evaluation.threshold)
    score = f"{verdict['score']:.{decimals}f}"
    return f"{verdict['prediction']} {score}" if "probabilities" in verdict else score


def group_rows(by_value: Mapping[str, dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """Gives a header, and a row of figures for each value of a column."""
    names = headline_names(next(iter(by_value.values())))
    rows = [
        [clip(value, 40) or "(empty)", f"{own['pairs']:,}", *(percent(as_used(own)[key]) for key in names)]
        for value, own in by_value.items()
    ]
    return ["Value", "Pairs", *names.values()], rows


def comparison_facts(comparison: "Comparison") -> dict[str, str]:
    metric, runs = comparison.metric, (comparison.ours, comparison.other)
    difference, (low, high) = comparison.difference(metric)
    if low > 0 or high < 0:
        reading = f"This run is {'better' if low > 0 else 'worse'} on these pairs: the interval excludes 0."
    else:
        reading = "The interval includes 0, so these pairs do not tell the runs apart."
    thresholds = {"Thresholds": " against ".join(f"{run.threshold:.4f}" for run in runs)}
    return (thresholds if comparison.ours.task.tells_matches else {}) | {
        FIGURE_NAMES[metric]: " against ".join(percent(run.figure(metric), 2) for run in runs),
        "Difference": f"{signed(100 * difference, 2)} points",
        "95% interval": f"{signed(100 * low, 2)} to {signed(100 * high, 2)} points, by the paired bootstrap",
        "Reading": reading,
    }


def changed_pairs(comparison: "Comparison", *, limit: int) -> list[ChangedPairs]:
    """The fixed pairs and the broken ones, those whose score moved furthest first."""
    evaluation = comparison.ours
    pairs, runs = evaluation.survey.pairs, (evaluation, comparison.other)
    ours, theirs = (run.task.errors(run.labels, run.scores) for run in runs)

    def largest(indices: list[int]) -> list[ChangedPair]:
        chosen = sorted(indices, key=lambda i: -abs(ours[i] - theirs[i]))[:limit]
        return [
            ChangedPair(
                i,
                pairs[i],
                str(evaluation.cache.task.as_written(pairs[i].target)),
                *(scored(run, i) for run in runs),
            )
            for i in chosen
        ]

    return [
        ChangedPairs("Fixed: only this run is right", len(comparison.fixed), largest(comparison.fixed)),
        ChangedPairs(
            "Broken: only the other run is right", len(comparison.broken), largest(comparison.broken)
        ),
    ]
