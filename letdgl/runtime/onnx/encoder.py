"""A pretrained encoder that runs in ONNX Runtime, inside a torch model."""

import hashlib
import logging

import numpy as np
import torch
from torch import Tensor

from letdgl.graph.batching import EncoderInput, with_leaves
from letdgl.models.base import PairModel
from letdgl.models.encoders import Encoded, Encoder, EncoderConfig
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


def converted_encoder(model: PairModel, precision: str) -> tuple[bytes, str]:
    """The encoder in ONNX, and its precision: fp32 where int8 would change its results."""
    from letdgl.runtime.onnx.quantising import quantised
    from letdgl.runtime.onnx.tracing import traced_encoder

    def trace() -> bytes:
        log.info("Converting the encoder for ONNX Runtime, which is done once.")
        return traced_encoder(model)

    def quantise() -> bytes:
        exact = kept_model(f"{name}.fp32", trace)
        small = quantised(exact)
        return small if int8_error(model, exact, small) <= _MAX_INT8_ERROR else b""

    name = _identity(model.encoder)
    if precision == "int8":
        if small := kept_model(f"{name}.int8", quantise):
            return small, "int8"
        log.warning("This encoder's results in int8 are too far from those in fp32, so it stays in fp32.")
    return kept_model(f"{name}.fp32", trace), "fp32"


def int8_error(model: PairModel, exact: bytes, small: bytes) -> float:
    """How far int8 moves the outputs for sample texts, as a share of how far those lie apart."""
    inputs = sample_input(model).onnx_inputs(model.encoder.token_embeddings().detach().numpy())
    errors = [
        np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(axis=0))
        for found, expected in zip(Session(small)(inputs), Session(exact)(inputs), strict=True)
    ]
    return float(np.max(errors))


def _identity(encoder: Encoder) -> str:
    found = hashlib.sha256(compact_json([_CONVERSION, encoder.saved_config()]))
    for weight in encoder.parameters():
        if weight is not encoder.token_embeddings():
            found.update(weight.detach().contiguous().numpy().data)
    return found.hexdigest()[:32]
