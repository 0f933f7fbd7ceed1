"""What every model's exported form is made of."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from letdgl.graph.recipe import Recipe
from letdgl.models.scorer import BatchLogits, BatchScorer, Scorer

OnnxModel = Callable[[dict[str, np.ndarray]], list[np.ndarray]]


class Exported(Scorer):
    device = "cpu"

    def __init__(
        self,
        config: Any,
        recipe: Recipe,
        *,
        embeddings: np.ndarray,
        encoder: OnnxModel,
        heads: Mapping[str, OnnxModel],
        batches_at_once: int,
    ) -> None:
        self.config, self.recipe, self.corrections = config, recipe, recipe.corrections()
        self._embeddings, self._encoder, self._heads = embeddings, encoder, heads
        self._batches_at_once = batches_at_once

    def over_batches(self, score: BatchScorer, batches: Sequence[np.ndarray]) -> BatchLogits:
        if min(self._batches_at_once, len(batches)) < 2:
            yield from map(score, batches)
            return
        with ThreadPoolExecutor(self._batches_at_once) as threads:
            yield from threads.map(score, batches)
