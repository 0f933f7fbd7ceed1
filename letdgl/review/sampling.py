"""The labelled pairs that teach a model most."""

from collections.abc import Sequence

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.inspection.lattices import read_lattices
from letdgl.review.features import features_of
from letdgl.review.judges import judge_for
from letdgl.review.suspects import judged_in_folds
from letdgl.tasks.base import Task

_NEAR_CERTAINLY_WRONG = 0.97
_EASIEST = 0.01  # a lower suspicion counts as this one, which keeps some easy pairs


def suspicion_of(caches: Sequence[Cache], rows: np.ndarray, labels: np.ndarray, task: Task) -> np.ndarray:
    """Judges the pairs at `rows` of the caches, laid end to end. It learns from no other pair."""
    judge, features = judge_for(task), features_of([read_lattices(cache) for cache in caches])
    repeats = np.unique(np.sort(features.members[rows], axis=1), axis=0, return_inverse=True)[1]
    return judge.suspicion(judged_in_folds(judge, features, rows, labels, repeats.ravel()), labels)


def drawn(suspicion: np.ndarray, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Draws `count` positions, each in proportion to the square root of its suspicion.

    Each class keeps the share that it has in the corpus, so the model learns the corpus's prior. Labels
    that are near-certainly wrong come last.
    """
    weights = np.sqrt(suspicion.clip(min=_EASIEST))
    waits = np.random.default_rng(seed).exponential(size=len(labels)) / weights
    waits[suspicion > _NEAR_CERTAINLY_WRONG] = np.inf
    classes = labels if np.issubdtype(labels.dtype, np.integer) else np.zeros(len(labels))
    turns = np.empty(len(labels))
    for each in np.unique(classes):
        own = np.flatnonzero(classes == each)
        turns[own[np.argsort(waits[own], kind="stable")]] = np.arange(len(own)) / len(own)
    return np.sort(np.argsort(turns, kind="stable")[:count])
