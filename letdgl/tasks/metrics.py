"""The figures of a set of scores, and the threshold that suits them. sklearn takes a second to import."""

import numpy as np

Figures = dict[str, float | None]
ABOUT_POSITIVES = ("f1", "average_precision")
_BOOTSTRAP_SAMPLES = 10_000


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


def best_threshold(labels: np.ndarray, scores: np.ndarray, metric: str) -> float:
    from sklearn import metrics

    if len(np.unique(labels)) < 2:
        return 0.5
    false_rate, true_rate, cuts = metrics.roc_curve(labels, scores, drop_intermediate=False)
    n_positive = int(labels.sum())
    hits, false_alarms = true_rate * n_positive, false_rate * (len(labels) - n_positive)
    quality = cut_quality(hits, false_alarms, n_positive, metric)
    # Halfway to the next score below, so that rounding cannot flip a dev pair.
    edges = np.concatenate([[1.0], cuts[1:], [0.0]])
    midpoints = (edges[:-1] + edges[1:]) / 2
    best = midpoints[np.isclose(quality, quality.max(), rtol=0, atol=1e-9)]
    return float(best[np.abs(best - 0.5).argmin()])


def paired_interval(gains: np.ndarray) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean. Gains take few values, so a resample is a multinomial draw."""
    values, counts = np.unique(gains, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(gains), counts / len(gains), _BOOTSTRAP_SAMPLES)
    low, high = np.quantile(draws @ values / len(gains), [0.025, 0.975])
    return float(low), float(high)


def probability(logits: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.asarray(logits, np.float64))).astype(np.float32)
