"""A pretrained encoder that runs in ONNX Runtime, inside a torch model."""

import hashlib
import logging

import torch
from torch import Tensor

from letdgl.errors import LetdglError
from letdgl.graph.batching import EncoderInput, with_leaves
from letdgl.models.base import PairModel
from letdgl.models.encoders import Encoded, Encoder, EncoderConfig
from letdgl.runtime.onnx.sessions import Session
from letdgl.storage.files import compact_json, digest, write_bytes
from letdgl.storage.home import home

log = logging.getLogger(__name__)
_CONVERSION = 1
"""Raise it when a conversion changes, so that kept ones are not used."""
_DIGEST_BYTES = 64


class OnnxEncoder(Encoder):
    is_pretrained = True

    def __init__(self, model: PairModel, precision: str) -> None:
        super().__init__()
        self.width = model.encoder.width
        self._config = model.encoder.saved_config()
        self._embeddings = model.encoder.token_embeddings().detach()
        self._session = Session(converted_encoder(model, precision))

    def forward(self, batch: EncoderInput) -> Encoded:
        rows = with_leaves(batch, lambda _, leaf: leaf.numpy())
        return Encoded(*map(torch.from_numpy, self._session(rows.onnx_inputs(self._embeddings.numpy()))))

    def token_embeddings(self) -> Tensor:
        return self._embeddings

    def saved_config(self) -> EncoderConfig:
        return self._config


def converted_encoder(model: PairModel, precision: str) -> bytes:
    """Converting takes many seconds, so the result is kept under the digest of the weights."""
    path = home() / "onnx" / f"{_identity(model.encoder)}.{precision}"
    if path.is_file():
        kept = path.read_bytes()
        if digest(serialised := kept[_DIGEST_BYTES:]).encode() == kept[:_DIGEST_BYTES]:
            return serialised
    from letdgl.runtime.onnx.quantising import quantised
    from letdgl.runtime.onnx.tracing import traced_encoder

    if precision == "int8":
        serialised = quantised(converted_encoder(model, "fp32"))
    else:
        log.info("Converting the encoder for ONNX Runtime, which is done once.")
        serialised = traced_encoder(model)
    try:
        write_bytes(path, digest(serialised).encode() + serialised)
    except LetdglError as error:
        log.warning(
            "%s The encoder will be converted at every start, until LETDGL_HOME can be written.", error
        )
    return serialised


def _identity(encoder: Encoder) -> str:
    found = hashlib.sha256(compact_json([_CONVERSION, encoder.saved_config()]))
    for weight in encoder.parameters():
        if weight is not encoder.token_embeddings():
            found.update(weight.detach().contiguous().numpy().data)
    return found.hexdigest()[:32]
