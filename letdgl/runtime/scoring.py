"""Probabilities for a table of pairs."""

from collections.abc import Callable

import numpy as np
import torch

from letdgl.cache.corpus import by_length
from letdgl.graph.pairs import PairTable
from letdgl.model.base import PairModel

SCORING_BATCH_SIZE = 32


@torch.no_grad()
def score_table(
    model: PairModel,
    table: PairTable,
    *,
    batch_size: int = SCORING_BATCH_SIZE,
    advance: Callable[[int], None] = lambda _: None,
) -> np.ndarray:
    """In the table's order. `advance` is told how many pairs each batch held."""
    model.eval()
    scores = np.zeros(len(table), np.float32)
    for rows in by_length(table, batch_size):
        scores[rows] = model(model.batch(table.take(rows))).sigmoid().cpu().numpy()
        advance(len(rows))
    return scores
