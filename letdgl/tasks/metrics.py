"""The figures of a set of scores, and the threshold that suits them. sklearn takes a second to import."""

from collections.abc import Callable

import numpy as np

Figures = dict[str, float | None]
Resampled = Callable[[np.ndarray], float]
"""Gives a figure for the pairs of these rows, which may repeat."""
RANKING = ("auc", "average_precision")
ABOUT_POSITIVES = ("f1", "average_precision")
_BOOTSTRAP_SAMPLES, _COSTLY_SAMPLES = 10_000, 1000


def decision_figures(labels: np.ndarray, scores: np.ndarray, threshold: float) -> Figures:
    from sklearn import metrics

    decisions = scores >= threshold
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, decisions, average="binary", zero_division=0
    )
    accuracy = metrics.accuracy_score(labels, decisions)
    return {
        "accuracy": float(accuracy),
        "f1": float(f1),
        "precision": float(precision),
        "recall": float(recall),
    }


def figures(labels: np.ndarray, scores: np.ndarray) -> Figures:
    """Deciding at 0.5. The ranking figures are None when only one label occurs."""
    from sklearn import metrics

    has_both = len(np.unique(labels)) == 2
    return decision_figures(labels, scores, 0.5) | {
        "auc": float(metrics.roc_auc_score(labels, scores)) if has_both else None,
        "average_precision": float(metrics.average_precision_score(labels, scores)) if has_both else None,
    }


def cut_quality(
    hits: np.ndarray, false_alarms: np.ndarray, n_positive: np.ndarray | int, metric: str
) -> np.ndarray:
    """F1 when the metric is about positives, or else what rises with the accuracy."""
    if metric in ABOUT_POSITIVES:
        return 2 * hits / np.maximum(hits + false_alarms + n_positive, 1)
    return hits - false_alarms


def cuts(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gives every threshold that decides otherwise, the highest first, with its hits and false alarms."""
    values, rank = np.unique(-scores.astype(np.float64), return_inverse=True)
    hits, false_alarms = (np.append(0, np.bincount(rank, labels == each).cumsum()) for each in (1, 0))
    # Halfway to the next score below, so that rounding cannot flip a dev pair.
    edges = np.concatenate([[1.0], -values, [0.0]])
    return (edges[:-1] + edges[1:]) / 2, hits, false_alarms


def best_threshold(labels: np.ndarray, scores: np.ndarray, metric: str) -> float:
    if len(np.unique(labels)) < 2:
        return 0.5
    midpoints, hits, false_alarms = cuts(labels, scores)
    quality = cut_quality(hits, false_alarms, int(labels.sum()), metric)
    best = midpoints[np.isclose(quality, quality.max(), rtol=0, atol=1e-9)]
    return float(best[np.abs(best - 0.5).argmin()])


def paired_interval(gains: np.ndarray) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean. Gains take few values, so a resample is a multinomial draw."""
    values, counts = np.unique(gains, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(gains), counts / len(gains), _BOOTSTRAP_SAMPLES)
    low, high = np.quantile(draws @ values / len(gains), [0.025, 0.975])
    return float(low), float(high)


def resampled_interval(figure: Resampled, count: int) -> tuple[float, float]:
    """The 95% bootstrap interval of a figure that is no mean over the pairs."""
    random = np.random.default_rng(0)
    draws = [figure(random.integers(count, size=count)) for _ in range(_COSTLY_SAMPLES)]
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)


def resampled_ranking(labels: np.ndarray, scores: np.ndarray, metric: str) -> Resampled:
    """Sorts once, where sklearn would sort each resample."""
    rank = np.unique(-scores, return_inverse=True)[1]

    def figure(rows: np.ndarray) -> float:
        hits, pairs = np.bincount(rank[rows], labels[rows]), np.bincount(rank[rows])
        if metric == "auc":
            return (pairs - hits) @ (hits.cumsum() - hits / 2) / max(hits.sum() * (pairs - hits).sum(), 1)
        return hits @ (hits.cumsum() / pairs.cumsum().clip(min=1)) / max(hits.sum(), 1)

    return figure


def probability(logits: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.asarray(logits, np.float64))).astype(np.float32)
