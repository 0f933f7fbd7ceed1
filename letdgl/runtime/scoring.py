"""Probabilities for a table of pairs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from letdgl.cache.corpus import by_length
from letdgl.graph.pairs import PairTable
from letdgl.model.apart import ApartModel

if TYPE_CHECKING:
    from letdgl.model.base import PairModel

Scorer: TypeAlias = "PairModel | ApartModel"
SCORING_BATCH_SIZE = 32
_APART_PAIRS_AT_A_TIME = 2000


def probability(logits: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.asarray(logits, np.float64))).astype(np.float32)


def score_table(
    model: Scorer, table: PairTable, *, advance: Callable[[int], None] = lambda _: None
) -> np.ndarray:
    return probability(table_logits(model, table, advance=advance))


def table_logits(
    model: Scorer,
    table: PairTable,
    *,
    batch_size: int = SCORING_BATCH_SIZE,
    advance: Callable[[int], None] = lambda _: None,
) -> np.ndarray:
    """In the table's order. `advance` is told how many pairs each batch held."""
    if not isinstance(model, ApartModel):
        return _in_batches(model, table, batch_size, advance)
    # A part at a time bounds the states in memory. Its batches can be larger, as the encoder has run.
    starts = range(0, len(table), _APART_PAIRS_AT_A_TIME)
    parts = (table.take(range(len(table))[start : start + _APART_PAIRS_AT_A_TIME]) for start in starts)
    found = [_in_batches(model, model.prepared(part), 4 * batch_size, advance) for part in parts]
    return np.concatenate([np.zeros(0, np.float32), *found])


def _in_batches(
    model: Scorer, table: PairTable, batch_size: int, advance: Callable[[int], None]
) -> np.ndarray:
    logits = np.zeros(len(table), np.float32)
    for rows in by_length(table, batch_size):
        logits[rows] = model.logits(table.take(rows))
        advance(len(rows))
    return logits
