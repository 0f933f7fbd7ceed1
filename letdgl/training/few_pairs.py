"""Fitting the aligned model's rescaling, which is all that a few hundred pairs can carry."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from letdgl.cache.corpus import Corpus
from letdgl.config import Metric, TrainingConfig
from letdgl.evaluation.gains import decides_better, ranks_better
from letdgl.models.aligned.model import Aligned
from letdgl.models.aligned.rescaling import Terms, factors

_BATCH_SIZE, _MOST_BATCHES = 32, 128
_PRIOR_SPREADS = (0.5, 1.0, 0.04, 0.2, 0.2)
"""Of the link's log-slope, the intercept, and the slopes of the standardised features."""
_FIRST_SLOPE = 3.0
_LEAST_COST = 1.0


class _Labelled(NamedTuple):
    terms: Terms
    targets: Tensor


def rescale(model: Aligned, train: Corpus, dev: Corpus, training: TrainingConfig) -> bool:
    """Tells whether dev showed a gain, without which the model is left as it was."""
    fitted, judged = (_sample(model, corpus, training.seed) for corpus in (train, dev))
    base, labels = model.costs.base.item(), (judged.targets >= 0.5).numpy()
    held, weights = model.costs.rescaling.weights, _fit(fitted, base)
    after, before = (base - _costs(judged.terms, each).numpy() for each in (weights, held.cpu().double()))
    if is_kept := shows_gain(labels, after, before, training.metric):
        held.copy_(weights.float())  # Apple's GPU takes no float64
    return is_kept


def shows_gain(labels: np.ndarray, after: np.ndarray, before: np.ndarray, metric: Metric) -> bool:
    """Takes logits. A better ranking is not enough, as a slightly better one can cost points of accuracy."""
    return decides_better(labels, after >= 0, before >= 0, metric) and not ranks_better(labels, before, after)


def _sample(model: Aligned, corpus: Corpus, seed: int) -> _Labelled:
    tables = list(islice(corpus.shuffled_batches(_BATCH_SIZE, [seed]), _MOST_BATCHES))
    terms = (torch.cat(each).cpu().double() for each in zip(*map(model.terms, tables), strict=True))
    return _Labelled(
        Terms(*terms), torch.from_numpy(np.concatenate([each.targets for each in tables])).double()
    )


def _costs(terms: Terms, weights: Tensor) -> Tensor:
    return terms.fixed + factors(terms.features, terms.is_marked, weights) * terms.distance


def _fit(pairs: _Labelled, base: float) -> Tensor:
    """Fits a logistic regression on the log of the cost, with even odds where it equals the base."""
    features = pairs.terms.features[:, 1:]
    means, spreads = features.mean(dim=0), features.std(dim=0, correction=0).clamp_min(0.1)
    priors = torch.tensor(_PRIOR_SPREADS)

    def weights_of(point: Tensor) -> Tensor:
        slopes = point[2:] / spreads
        return torch.cat([point[1:2] - slopes @ means, slopes])

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(values, requires_grad=True)
        share = (_costs(pairs.terms, weights_of(point)) + _LEAST_COST) / (base + _LEAST_COST)
        logits = -_FIRST_SLOPE * point[0].exp() * share.log()
        loss = binary_cross_entropy_with_logits(logits, pairs.targets, reduction="sum")
        loss = loss + (point / priors).square().sum() / 2
        return loss.item(), torch.autograd.grad(loss, point)[0].numpy()

    found = minimize(loss_and_gradient, np.zeros(len(priors)), jac=True, method="L-BFGS-B")
    return weights_of(torch.from_numpy(found.x))
