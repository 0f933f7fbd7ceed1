"""The threshold that reaches a precision or a recall on dev."""

from math import ceil, log

import numpy as np
from scipy.stats import binomtest

from letdgl.errors import LetdglError
from letdgl.tasks.metrics import cuts

_CHANCE = 0.05


def threshold_for(
    labels: np.ndarray, scores: np.ndarray, figure: str, target: float
) -> tuple[float, float, float]:
    """Gives the threshold that keeps most of the other figure, and the 95% interval of this one at it."""
    if len(np.unique(labels)) < 2:
        raise LetdglError("The dev pairs all have one label, so they cannot choose a threshold.")
    thresholds, hits, false_alarms = cuts(labels, scores)
    trials = hits + false_alarms if figure == "precision" else np.full(len(hits), labels.sum())
    shares = hits / trials.clip(min=1)
    # With fewer, a run below the target would too often get them all right.
    fewest = ceil(log(_CHANCE) / log(target))
    if not (shares >= target).any():
        raise LetdglError(
            f"No threshold reaches a {figure} of {target:g} on these pairs. "
            f"The highest is {shares[trials >= min(fewest, trials.max())].max():.3f}. Nothing was changed."
        )
    reaching = np.flatnonzero((shares >= target) & (trials >= fewest))
    if not len(reaching):
        raise LetdglError(
            f"There are too few dev pairs: a {figure} of {target:g} must rest on {fewest} pairs, and here it "
            f"rests on {trials[shares >= target].max():.0f}. Give more pairs, or a lower target."
        )
    at = reaching[hits[reaching].argmax()] if figure == "precision" else reaching[0]
    low, high = binomtest(int(hits[at]), int(trials[at])).proportion_ci(method="wilson")
    return float(thresholds[at]), low, high
