"""A pretrained encoder that runs in ONNX Runtime, inside a torch model."""

import hashlib
import logging

import numpy as np
import torch
from torch import Tensor

from letdgl.graph.batching import EncoderInput, with_leaves
from letdgl.models.base import PairModel
from letdgl.models.encoders import Encoded, Encoder, EncoderConfig
from letdgl.models.frozen_layers import FrozenLayers
from letdgl.models.samples import sample_input
from letdgl.runtime.onnx.kept import kept_model
from letdgl.runtime.onnx.sessions import Session
from letdgl.storage.files import compact_json

log = logging.getLogger(__name__)
_CONVERSION = 5
"""Raise it when a conversion changes, so that kept ones are not used."""
_MAX_INT8_ERROR = 0.25


class OnnxEncoder(Encoder):
    is_pretrained = True

    def __init__(self, model: PairModel, precision: str) -> None:
        super().__init__()
        self.width = model.encoder.width
        self._config = model.encoder.saved_config()
        self._embeddings = model.encoder.token_embeddings().detach()
        serialised, self.precision = converted_encoder(model, precision)
        self._session = Session(serialised)

    def forward(self, batch: EncoderInput, embedded: Tensor | None = None) -> Encoded:
        inputs = with_leaves(batch, lambda _, leaf: leaf.numpy()).onnx_inputs(self._embeddings.numpy())
        if embedded is not None:
            inputs["embedded"] = embedded.detach().numpy()
        return Encoded(*map(torch.from_numpy, self._session(inputs)))

    def token_embeddings(self) -> Tensor:
        return self._embeddings

    def saved_config(self) -> EncoderConfig:
        return self._config


def converted_encoder(
    model: PairModel, precision: str, frozen: FrozenLayers | None = None
) -> tuple[bytes, str]:
    """Gives the encoder or its `frozen` layers in ONNX, and the precision: fp32 where int8 is too rough."""
    from letdgl.runtime.onnx.quantising import quantised
    from letdgl.runtime.onnx.tracing import traced_encoder

    def trace() -> bytes:
        log.info("Converting the encoder for ONNX Runtime, which is done once.")
        return traced_encoder(model, frozen)

    def quantise() -> bytes:
        exact = kept_model(f"{name}.fp32", trace)
        small = quantised(exact)
        inputs = sample_input(model).onnx_inputs(model.encoder.token_embeddings().detach().numpy())
        return small if is_near(Session(small)(inputs), Session(exact)(inputs)) else b""

    name = _identity(model.encoder, frozen)
    if precision == "int8":
        if small := kept_model(f"{name}.int8", quantise):
            return small, "int8"
        log.warning("This encoder's results in int8 are too far from those in fp32, so it stays in fp32.")
    return kept_model(f"{name}.fp32", trace), "fp32"


def is_near(found: list[np.ndarray], expected: list[np.ndarray]) -> bool:
    """Tells whether rounding has moved an encoder's outputs little, beside how far they lie apart."""
    return all(
        np.linalg.norm(ours - exact) <= _MAX_INT8_ERROR * np.linalg.norm(exact - exact.mean(axis=0))
        for ours, exact in zip(found, expected, strict=True)
    )


def _identity(encoder: Encoder, frozen: FrozenLayers | None) -> str:
    found = hashlib.sha256(
        compact_json([_CONVERSION, encoder.saved_config(), *([frozen.count] if frozen else [])])
    )
    for weight in frozen.weights if frozen else encoder.parameters():
        if weight is not encoder.token_embeddings():
            found.update(weight.detach().contiguous().numpy().data)
    return found.hexdigest()[:32]
