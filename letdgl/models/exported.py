"""What every model's exported form is made of."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from letdgl.graph.recipe import Recipe
from letdgl.models.scorer import Scorer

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
    ) -> None:
        self.config, self.recipe, self.corrections = config, recipe, recipe.corrections()
        self._embeddings, self._encoder, self._heads = embeddings, encoder, heads
