"""Probabilities for a table of pairs."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.special import expit

from letdgl.cache.corpus import by_length
from letdgl.graph.pairs import PairTable
from letdgl.model.base import PairModel

SCORING_BATCH_SIZE = 32


def score_table(
    model: PairModel, table: PairTable, *, advance: Callable[[int], None] = lambda _: None
) -> np.ndarray:
    return expit(table_logits(model, table, advance=advance))


@torch.no_grad()
def table_logits(
    model: PairModel,
    table: PairTable,
    *,
    batch_size: int = SCORING_BATCH_SIZE,
    advance: Callable[[int], None] = lambda _: None,
) -> np.ndarray:
    """In the table's order. `advance` is told how many pairs each batch held."""
    table = model.eval().prepared(table)
    logits = np.zeros(len(table), np.float32)
    for rows in by_length(table, batch_size):
        logits[rows] = model(model.batch(table.take(rows))).cpu().numpy()
        advance(len(rows))
    return logits
