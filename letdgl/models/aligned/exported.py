"""The aligned model as an export runs it, with neither torch nor DGL."""

from collections.abc import Callable
from typing import Any

import numpy as np

from letdgl.graph.batching import EncoderInput, with_leaves
from letdgl.graph.recipe import Recipe
from letdgl.models.aligned.bi_encoder import AlignedBatch, BiEncoder, ModelOutput, TextStates
from letdgl.models.aligned.config import AlignedConfig

Session = Callable[[dict[str, np.ndarray]], list[np.ndarray]]


class ExportedAligned(BiEncoder):
    device = "cpu"

    def __init__(
        self,
        config: AlignedConfig,
        recipe: Recipe,
        *,
        embeddings: np.ndarray,
        encoder: Session,
        head: Session,
    ) -> None:
        self.config, self.recipe, self.corrections = config, recipe, recipe.corrections()
        self._embeddings, self._encoder, self._head = embeddings, encoder, head

    def encode(self, rows: EncoderInput) -> TextStates:
        return TextStates(*self._encoder(rows.onnx_inputs(self._embeddings)))

    def score(self, batch: AlignedBatch) -> ModelOutput:
        return ModelOutput(*self._head(head_inputs(batch, self._embeddings)))


def head_inputs(batch: AlignedBatch, embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """A size travels as the length of an array, which is how a trace keeps it open."""
    inputs = {"embedded": embeddings[batch.texts.token_ids]}

    def collect(name: str, leaf: Any) -> None:
        leaf = leaf if isinstance(leaf, np.ndarray) else np.zeros(leaf, bool)
        inputs[name] = leaf.astype(np.float32) if leaf.dtype == np.float16 else leaf

    with_leaves(batch, collect)
    return inputs
