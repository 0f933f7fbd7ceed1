"""Which pairs a run has learnt from. The record lies among its logs, which are not shared."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from letdgl.cache.repeats import pair_keys
from letdgl.storage.files import replacing
from letdgl.tables.pairs import Pair
from letdgl.text.normalise import normalise

_RECORD = "logs/trained-pairs.npy"


def fingerprints(pairs: Sequence[Pair]) -> np.ndarray:
    """A pair and its repeats have one fingerprint, whatever the recipe."""
    return pair_keys(pairs, normalise)


def trained_pairs(run: Path) -> np.ndarray | None:
    """Gives None for a run that has no record."""
    try:
        return np.load(run / _RECORD)
    except (OSError, ValueError, EOFError):
        return None


def record_trained_pairs(run: Path, pairs: Sequence[Pair], learnt_from: Sequence[Path] = ()) -> None:
    """A run also knows the pairs of those that it has `learnt_from`. If they have no record, it has none."""
    inherited = [each for each in map(trained_pairs, learnt_from) if each is not None]
    if len(inherited) == len(learnt_from):
        with replacing(run / _RECORD) as partial, partial.open("wb") as file:
            np.save(file, np.unique(np.concatenate([fingerprints(pairs), *inherited])))
