"""An encoder's frozen layers in int8, while the layers above them train in torch."""

import logging

import numpy as np
import torch
from torch import Tensor

from letdgl.errors import ConversionError
from letdgl.graph.batching import EncoderInput, with_leaves
from letdgl.models.base import PairModel, moved
from letdgl.models.encoders import PretrainedEncoder
from letdgl.models.frozen_layers import FrozenLayers
from letdgl.models.samples import sample_input
from letdgl.runtime.onnx.encoder import converted_encoder, is_near
from letdgl.runtime.onnx.sessions import Session

log = logging.getLogger(__name__)


@torch.no_grad()
def run_in_int8(model: PairModel, frozen: FrozenLayers) -> None:
    """Raises a ConversionError and leaves them in torch, unless the encoder gives about the same states."""
    assert isinstance(model.encoder, PretrainedEncoder)
    model.encoder.use_plain_attention()  # as converting does, so that a resumed run computes alike
    serialised, precision = converted_encoder(model, "int8", frozen)
    if precision != "int8":
        return
    session, embeddings = Session(serialised), model.encoder.token_embeddings().numpy()

    def states(batch: EncoderInput) -> Tensor:
        inputs = with_leaves(batch, lambda _, leaf: leaf.numpy()).onnx_inputs(embeddings)
        return torch.from_numpy(session(inputs)[0]).unflatten(0, batch.ids.shape)

    def encoded() -> list[np.ndarray]:
        return [each.numpy() for each in model.scoring().encoder(moved(sample_input(model), model.device))]

    expected = encoded()
    frozen.stand_in = states
    if not is_near(encoded(), expected):
        frozen.stand_in = None
        raise ConversionError("This encoder gives other results when its frozen layers run by themselves.")
    log.info("The frozen layers run in int8.")
