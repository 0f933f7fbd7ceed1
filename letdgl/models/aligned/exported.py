"""The aligned model as an export runs it, with neither torch nor DGL."""

import numpy as np

from letdgl.graph.batching import EncoderInput, onnx_inputs
from letdgl.models.aligned.bi_encoder import AlignedBatch, BiEncoder, ModelOutput, TextStates
from letdgl.models.exported import Exported
from letdgl.models.scorer import HEAD


class ExportedAligned(Exported, BiEncoder):
    def encode(self, rows: EncoderInput) -> TextStates:
        return TextStates(*self._encoder(rows.onnx_inputs(self._embeddings)))

    def score(self, batch: AlignedBatch) -> ModelOutput:
        return ModelOutput(*self._heads[HEAD](head_inputs(batch, self._embeddings)))


def head_inputs(batch: AlignedBatch, embeddings: np.ndarray) -> dict[str, np.ndarray]:
    return {"embedded": embeddings[batch.texts.token_ids]} | onnx_inputs(batch)
