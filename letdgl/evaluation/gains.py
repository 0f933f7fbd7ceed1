"""Whether one way of scoring the same pairs is better than another by more than chance."""

import numpy as np
from scipy import stats

from letdgl.config import Metric
from letdgl.tasks.metrics import cut_quality

_CONFIDENCE = 0.95
_BOOTSTRAP_SAMPLES = 2000


def ranks_better(labels: np.ndarray, scores: np.ndarray, others: np.ndarray) -> bool:
    """DeLong's paired test of two AUCs, one-sided. It takes two pairs of each label to show anything."""
    groups = [labels == 1, labels == 0]
    n_fewer = min(group.sum() for group in groups)
    if n_fewer < 2:
        return False
    gains = [_placements(scores, group) - _placements(others, group) for group in groups]
    error = np.sqrt(sum(each.var(ddof=1) / len(each) for each in gains))
    return bool(gains[0].mean() > stats.t.ppf(_CONFIDENCE, n_fewer - 1) * error)


def _placements(scores: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Gives, for each score of the group, the share of the other scores that lie below it."""
    return (stats.rankdata(scores)[group] - stats.rankdata(scores[group])) / (~group).sum()


def decides_better(labels: np.ndarray, decisions: np.ndarray, others: np.ndarray, metric: Metric) -> bool:
    """Runs a paired bootstrap. A pair is of one of eight kinds, so a resample is a multinomial draw."""
    kinds, counts = np.unique(np.stack([labels == 1, decisions, others]), axis=1, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(labels), counts / len(labels), _BOOTSTRAP_SAMPLES)
    is_match = kinds[0]
    ours, theirs = (
        cut_quality(draws @ (each & is_match), draws @ (each & ~is_match), draws @ is_match, metric)
        for each in kinds[1:]
    )
    # Stricter than a test of two fixed cuts, as one of these was chosen on the same pairs.
    return bool((ours > theirs).mean() > 1 - (1 - _CONFIDENCE) / 5)
