"""The paper's model as an export runs it, with neither torch nor DGL."""

import numpy as np

from letdgl.errors import NoExplanation
from letdgl.graph import schema
from letdgl.graph.batching import onnx_inputs
from letdgl.graph.blocks import with_blocks
from letdgl.graph.pairing import merged
from letdgl.graph.texts import Graphs, TextGraphs
from letdgl.models.exported import Exported
from letdgl.models.let.batching import LayersBatch, encoder_batch, layers_batch
from letdgl.models.let.config import LetConfig
from letdgl.models.let.cross_encoder import CrossEncoder
from letdgl.models.let.explanation import ATTENDED, Attention, dense
from letdgl.models.let.marks import MARKS
from letdgl.models.scorer import HEAD

ATTENTION_HEAD = "attention"
_DENSE = schema.FORWARD_WORD_TO_SENSE, schema.BACKWARD_WORD_TO_SENSE, schema.SAME_TEXT, schema.OTHER_TEXT
"""These relations have many edges for each node."""


class ExportedLet(Exported, CrossEncoder):
    def read_logits(self, texts: TextGraphs) -> np.ndarray:
        return self._heads[HEAD](self._head_inputs(texts)[0])[0]

    def attention(self, texts: TextGraphs) -> Attention:
        if ATTENTION_HEAD not in self._heads:
            raise NoExplanation("This export's stages give no attention, so it cannot explain a score.")
        inputs, batch = self._head_inputs(texts)
        assert batch is not None
        found = zip(ATTENDED, self._heads[ATTENTION_HEAD](inputs), strict=True)
        return Attention(*(dense(batch.edges[kind], weights) for kind, weights in found))

    def _head_inputs(self, texts: TextGraphs) -> tuple[dict[str, np.ndarray], LayersBatch | None]:
        pairs, typed = merged(texts), texts.texts.reshape(-1, 2).tolist()
        rows, marks, n_copies = encoder_batch(pairs, typed, self.recipe, self.config, may_share=True)
        inputs = rows.onnx_inputs(self._embeddings)
        if marks is not None:  # their vectors follow the tokens'
            by_slot = inputs["embedded"].reshape(rows.ids.size, -1)
            by_slot[rows.token_slots] += marks @ self._embeddings[np.arange(-len(MARKS), 0)]
        tokens, cls = (np.tile(each, (n_copies, 1)) for each in self._encoder(inputs))
        batch = None if self.config.encoder_alone else exported_batch(pairs, self.config)
        return head_inputs(tokens, cls, batch), batch


def exported_batch(pairs: Graphs, config: LetConfig) -> LayersBatch:
    batch = layers_batch(pairs, config)
    return batch._replace(edges=batch.edges | {kind: with_blocks(batch.edges[kind]) for kind in _DENSE})


def head_inputs(tokens: np.ndarray, cls: np.ndarray, batch: LayersBatch | None) -> dict[str, np.ndarray]:
    return {"tokens": tokens, "cls": cls} | onnx_inputs(batch)
