"""From torch to ONNX: an encoder, and the aligned model's layers above it."""

import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.errors import LetdglError, first_line
from letdgl.graph.assembly import Assembler
from letdgl.graph.batching import EncoderInput, encoder_input, with_leaves
from letdgl.model.aligned import Aligned
from letdgl.model.apart import AlignedBatch
from letdgl.model.base import PairModel
from letdgl.model.encoders import PretrainedEncoder
from letdgl.runtime.sessions import Session, encoder_inputs, head_inputs
from letdgl.tables.pairs import Pair
from letdgl.text.segmenters import CHARS

Inputs = dict[str, np.ndarray]
_TOLERANCE = 1e-3


class TracingError(LetdglError):
    pass


def embeddings_of(model: PairModel) -> np.ndarray:
    return model.encoder.token_embeddings().detach().numpy()


def traced_encoder(model: PairModel) -> bytes:
    encoder = model.encoder
    assert isinstance(encoder, PretrainedEncoder)

    def example(counts: list[int]) -> Inputs:
        ids = np.arange(sum(counts)) % 5 + 5
        template = model.recipe.tokenizer.template
        rows = encoder_input(ids, np.array(counts), template, paired=encoder.pooling is None)
        return encoder_inputs(rows, embeddings_of(model))

    def forward(given: dict[str, Tensor]) -> Sequence[Tensor]:
        return encoder(
            EncoderInput(given["types"], given["types"], given["mask"], given["slots"], None),
            given["embedded"],
        )

    return _traced(encoder, forward, example([2, 3, 1, 2, 3, 3]), example([3, 1]), n_open_axes=2)


def traced_head(model: Aligned) -> bytes:
    """DGL's operations cannot be traced, so this takes the plain torch kernel."""
    batch = _example_batch(model, n_pairs=3)

    def forward(given: dict[str, Tensor]) -> Sequence[Tensor]:
        texts, pairs = with_leaves(
            batch, lambda name, leaf: given[name].shape[0] if isinstance(leaf, int) else given[name]
        )
        return model.costs(model.read_embedded(texts, given["embedded"], "torch"), pairs, "torch")

    first, second = (
        head_inputs(each, embeddings_of(model)) for each in (batch, _example_batch(model, n_pairs=1))
    )
    return _traced(model, forward, first, second, n_open_axes=1)


def _example_batch(model: Aligned, *, n_pairs: int) -> AlignedBatch:
    """Of words with senses, so that no relation is empty."""
    recipe = model.recipe
    words = sorted(recipe.lexicon.words, key=lambda word: -len(recipe.lexicon.words[word]))[: n_pairs + 3]
    pairs = [Pair("".join(words[i : i + 3]), "".join(words[i + 1 :])) for i in range(n_pairs)]
    assembler = Assembler(replace(recipe, segmenters={CHARS: ""}, user_terms=tuple(words)))
    return model.arrays(model.prepared(assembler.table(pairs)))


class _Traceable(nn.Module):
    def __init__(self, weights: nn.Module, work: Callable[[Any], Sequence[Tensor]], names: list[str]) -> None:
        super().__init__()
        self.weights, self._work, self._names = weights, work, names

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        return tuple(self._work(dict(zip(self._names, inputs, strict=True))))


@torch.no_grad()
def _traced(
    weights: nn.Module,
    work: Callable[[Any], Sequence[Tensor]],
    example: Inputs,
    check: Inputs,
    *,
    n_open_axes: int,
) -> bytes:
    """A trace may fix a shape or a branch unnoticed, so it is held to torch on inputs of other shapes."""

    def tensors(inputs: Inputs) -> list[Tensor]:
        return [torch.tensor(each) for each in inputs.values()]

    module = _Traceable(weights, work, list(example)).eval()
    axes = [
        dict.fromkeys(range(min(each.ndim, n_open_axes)), torch.export.Dim.AUTO) for each in example.values()
    ]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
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
        raise TracingError(f"This model cannot be converted to ONNX: {first_line(error)[:200]}") from error
    return serialised
