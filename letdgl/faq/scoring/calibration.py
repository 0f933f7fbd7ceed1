"""From the trials to the weights of a score's parts, and to the threshold."""

import numpy as np
from pydantic import BaseModel

from letdgl.faq.scoring.candidates import Weights
from letdgl.faq.scoring.leave_one_out import LeaveOneOut
from letdgl.models.scorer import probability

UNANSWERABLE_SHARE = 0.15
"""Of real queries, assumed."""
FEWEST_TRIALS = 40
_FEWEST_ANSWERED = 15
_MOST_SHORTFALL = 0.05
_LEEWAY = 0.4
"""Whatever the average, no answer is given whose own score is further than this below the target."""

# Chosen on dev queries of several FAQs, most of them with one wording an entry.
_DEFAULTS = {
    True: Weights(bias=-4.0, evidence=12.1, aligned=0.25),
    False: Weights(bias=-3.2, evidence=8.1, aligned=0.4),
}
_SPREADS = np.array([1.0, 3.0, 0.15])
"""How far one sheet's weights are expected to lie from those."""


class Calibration(BaseModel, frozen=True):
    learns: bool
    weights: Weights
    precision_target: float
    threshold: float
    expected_answered: float | None = None
    expected_precision: float | None = None
    reaches_target: bool | None = None
    """These three are None when the sheet is too small to tell."""


def calibrate(
    trials: LeaveOneOut, *, wordings_an_entry: float, learns: bool, precision_target: float
) -> Calibration:
    least = max(precision_target - _LEEWAY, 0)
    default = Calibration(
        learns=learns, weights=_DEFAULTS[learns], precision_target=precision_target, threshold=least
    )
    n_answerable, n_others = int(trials.has_answer.sum()), int((~trials.has_answer).sum())
    if min(n_answerable, n_others) < FEWEST_TRIALS:
        return default
    shares = np.where(
        trials.has_answer, (1 - UNANSWERABLE_SHARE) / n_answerable, UNANSWERABLE_SHARE / n_others
    )
    # A sheet's own wordings paraphrase each other more than queries do, which flatters the aligned score.
    start = default.weights.model_copy(update={"aligned": default.weights.aligned / wordings_an_entry})
    weights = _fitted(trials, shares * n_answerable, start) if learns else default.weights
    _, is_right, logits = trials.outcomes(weights)
    order = np.argsort(-logits, kind="stable")
    scores, answered = probability(logits[order]), np.cumsum(shares[order])
    precision = np.cumsum((shares * is_right)[order]) / answered
    cuts = np.arange(_FEWEST_ANSWERED - 1, max(int((scores >= least).sum()), _FEWEST_ANSWERED))
    # Precision falls so slowly that an exact cut would jump about with the luck of a few trials. So the
    # cut is the lowest at which they do not show the target to be missed.
    error = np.sqrt(precision_target * (1 - precision_target) / (answered[cuts] * n_answerable))
    reaching = cuts[precision[cuts] + np.minimum(2 * error, _MOST_SHORTFALL) >= precision_target]
    last = reaching[-1] if len(reaching) else cuts[precision[cuts] == precision[cuts].max()][-1]
    # Where the leeway set the cut, scores between it and the last trial's are as good as that one.
    threshold = float(scores[last]) if last < cuts[-1] else min(least, float(scores[last]))
    return Calibration(
        learns=learns,
        weights=weights,
        precision_target=precision_target,
        threshold=threshold,
        expected_answered=answered[last],
        expected_precision=precision[last],
        reaches_target=len(reaching) > 0,
    )


def _fitted(trials: LeaveOneOut, counts: np.ndarray, default: Weights) -> Weights:
    """By the likelihood of a softmax over the candidates and "no answer", whose logit is 0."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp

    start = np.array(list(dict(default).values()))

    def loss(weights: np.ndarray) -> float:
        logits = trials.features @ weights + trials.fixed
        totals = np.logaddexp(0, logsumexp(logits, axis=1))
        return (
            counts @ (totals - np.where(trials.is_right, logits, 0).sum(axis=1))
            + (((weights - start) / _SPREADS) ** 2).sum() / 2
        )

    best = minimize(loss, start, bounds=[(None, None), (1, None), (0, default.aligned)]).x
    return Weights(**dict(zip(Weights.model_fields, best.tolist(), strict=True)))
