"""`--sample`: the part of the training pairs that teaches most."""

import logging
from pathlib import Path

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.config import TrainingConfig, count_of
from letdgl.errors import LetdglError
from letdgl.review.sampling import drawn, suspicion_of
from letdgl.review.suspects import FEWEST_PAIRS
from letdgl.storage.files import digest
from letdgl.storage.kept import kept_numbers
from letdgl.tasks.base import Task

log = logging.getLogger(__name__)
_JUDGE = 1
"""Raise it when the judge changes, so that kept opinions are not used."""


def sampled(train: Corpus, task: Task, config: TrainingConfig, *, parent: Path, identity: str) -> Corpus:
    """`identity` tells `train` from other pairs. The judge's opinion of them is kept in `parent`."""
    if not config.sample or (count := count_of(config.sample, len(train))) >= len(train):
        return train
    targets = np.concatenate([table.targets for table in train.tables()])
    if np.isnan(targets).any():
        raise LetdglError("--sample judges the pairs by their labels, and some have none. Leave it out.")
    if count < FEWEST_PAIRS:
        raise LetdglError(f"--sample leaves {count} of {len(train):,} pairs. Take {FEWEST_PAIRS} or more.")
    labels, (caches, rows) = task.labels(targets), train.places()
    key = digest(repr((_JUDGE, identity, caches[0].manifest.recipe_digest)).encode())[:10]
    suspicion = kept_numbers(parent / f"judged-{key}", lambda: suspicion_of(caches, rows, labels, task))
    log.info("Training on the %s of %s pairs that teach most.", f"{count:,}", f"{len(train):,}")
    return train.take(drawn(suspicion, labels, count, config.seed))
