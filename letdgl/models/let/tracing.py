"""Stages 2 to 6 as work on named tensors. DGL's operations cannot be traced, so it takes the torch kernel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor

from letdgl.graph import schema
from letdgl.graph.batching import from_onnx_inputs
from letdgl.graph.pairing import merged, side_by_side
from letdgl.models.base import Traceable
from letdgl.models.encoders import Encoded
from letdgl.models.layers.kernels import relations_of
from letdgl.models.let.attention import edge_weights, gives_attention
from letdgl.models.let.batching import LayersBatch
from letdgl.models.let.exported import ATTENTION_HEAD, exported_batch, head_inputs
from letdgl.models.let.states import TextInput
from letdgl.models.samples import example_pairs
from letdgl.models.scorer import HEAD


def traceable_heads(model: Any) -> dict[str, Traceable]:
    (example, batch), (check, _) = _example(model, n_pairs=3), _example(model, n_pairs=1)

    def text_input(given: dict[str, Tensor]) -> TextInput:
        encoded = Encoded(given["tokens"], given["cls"])
        if batch is None:
            return TextInput(encoded, {}, None, {})
        edges, senses, annotations = from_onnx_inputs(batch, given)
        return TextInput(encoded, relations_of(edges, "torch"), senses, annotations)

    def logits(given: dict[str, Tensor]) -> Sequence[Tensor]:
        texts = text_input(given)
        return [model.compare(model.read(texts), texts.relations)]

    def attention(given: dict[str, Tensor]) -> Sequence[Tensor]:
        texts = text_input(given)
        _, tokens, lattices = model.read(texts)
        return edge_weights(model, lattices, texts.relations, tokens, lattices.words)

    works = {HEAD: logits} | ({ATTENTION_HEAD: attention} if gives_attention(model) else {})
    return {name: Traceable(work, example, check) for name, work in works.items()}


def _example(model: Any, *, n_pairs: int) -> tuple[dict[str, np.ndarray], LayersBatch | None]:
    pairs = merged(side_by_side(example_pairs(model.recipe, n_pairs), model.recipe))
    random, width = np.random.default_rng(0), model.encoder.width
    tokens, cls = (
        random.standard_normal((n, width), np.float32) for n in (pairs.size(schema.TOKEN), n_pairs)
    )
    batch = None if model.config.encoder_alone else exported_batch(pairs, model.config)
    return head_inputs(tokens, cls, batch), batch
