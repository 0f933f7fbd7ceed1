"""From torch to ONNX: an encoder, and a model's layers above it."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.errors import ConversionError, first_line
from letdgl.graph.batching import EncoderInput
from letdgl.models.base import PairModel, Traceable
from letdgl.models.encoders import PretrainedEncoder
from letdgl.models.frozen_layers import FrozenLayers
from letdgl.runtime.onnx.sessions import Session

Inputs = dict[str, np.ndarray]
_TOLERANCE = 1e-3


def traced_encoder(model: PairModel, frozen: FrozenLayers | None = None) -> bytes:
    """With `frozen`, it traces those layers alone, which give a state for each position of each row."""
    encoder = model.encoder
    if isinstance(encoder, PretrainedEncoder):
        encoder.use_plain_attention()  # the fused one is traced as a dozen more steps a layer

    def example(counts: list[int]) -> Inputs:
        ids = np.arange(sum(counts)) % 5 + 5
        return model.encoder_rows(ids, np.array(counts)).onnx_inputs(
            encoder.token_embeddings().detach().numpy()
        )

    def forward(given: dict[str, Tensor]) -> Sequence[Tensor]:
        if frozen and isinstance(encoder, PretrainedEncoder):
            inputs = encoder.inputs(given["types"], given["embedded"], given["mask"], given["types"])
            return [frozen.states(**inputs).flatten(0, 1)]
        return encoder(
            EncoderInput(given["types"], given["types"], given["mask"], given["slots"]),
            given["embedded"],
        )

    return traced(encoder, Traceable(forward, example([2, 3, 1, 2, 3, 3]), example([3, 1])), n_open_axes=2)


class _Module(nn.Module):
    def __init__(self, weights: nn.Module, work: Callable[[Any], Sequence[Tensor]], names: list[str]) -> None:
        super().__init__()
        self.weights, self._work, self._names = weights, work, names

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        return tuple(self._work(dict(zip(self._names, inputs, strict=True))))


@torch.no_grad()
def traced(weights: nn.Module, traceable: Traceable, *, n_open_axes: int) -> bytes:
    """A trace may fix a shape or a branch unnoticed, so it is held to torch on inputs of other shapes."""
    work, example, check = traceable

    def tensors(inputs: Inputs) -> list[Tensor]:
        return [torch.tensor(each) for each in inputs.values()]

    module = _Module(weights, work, list(example)).eval()
    axes = [
        dict.fromkeys(range(min(each.ndim, n_open_axes)), torch.export.Dim.AUTO) for each in example.values()
    ]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        # Some versions of the exporter print, and stdout may be a command's JSON.
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            program: Any = torch.onnx.export(
                module, (tensors(example),), input_names=list(example), dynamic_shapes=(axes,), verbose=False
            )
        proto = program.model_proto
        # Notes on the traced source hold this machine's paths, and noted shapes may be the example's.
        del proto.graph.value_info[:], proto.graph.metadata_props[:]
        for node in proto.graph.node:
            del node.metadata_props[:]
        serialised = proto.SerializeToString()
        for found, expected in zip(Session(serialised)(check), module(tensors(check)), strict=True):
            if not np.allclose(found, expected.numpy(), atol=_TOLERANCE, rtol=_TOLERANCE):
                raise ValueError("its results differ from torch's")
    except Exception as error:  # the exporter, protobuf and the runtime each raise their own
        raise ConversionError(f"This model cannot be converted to ONNX: {first_line(error)[:200]}") from error
    return serialised
