"""The embeddings and the lowest layers of a pretrained encoder, which training leaves as they are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from letdgl.graph.batching import EncoderInput


def layer_stack(transformer: Any) -> str | None:
    """Names the list of a transformer's layers. One whose layers share their weights, as ALBERT, has none."""
    n_layers = getattr(transformer.config, "num_hidden_layers", 0)
    modules = transformer.named_modules()
    return next(
        (name for name, each in modules if isinstance(each, nn.ModuleList) and len(each) == n_layers), None
    )


class FrozenLayers:
    """They take no gradient and no dropout, so a step runs only their forward products."""

    def __init__(self, transformer: Any, stack: str, count: int) -> None:
        self.count = count
        self.stand_in: Callable[[EncoderInput], Tensor] | None = None
        """A quicker form of these layers, which gives their padded states."""
        self._transformer, self._stack = transformer, stack
        self._layers = transformer.get_submodule(stack)
        # Architectures name their parts differently, so the gradient tells what lies below a layer.
        weights = [each for each in transformer.parameters() if each.requires_grad]
        states = self.states(input_ids=torch.ones(1, 4, dtype=torch.long, device=transformer.device))
        gradients = torch.autograd.grad(states.sum(), weights, allow_unused=True)
        self.weights = [each for each, found in zip(weights, gradients, strict=True) if found is not None]
        for weight in self.weights:
            weight.requires_grad_(False)

    def stop_dropout(self) -> None:
        for module in self._transformer.modules():
            weights = list(module.parameters())
            if weights and not any(each.requires_grad for each in weights):
                module.eval()

    def states(self, **inputs: Tensor | None) -> Tensor:
        """Gives what the first trained layer reads, of shape (rows, length, width)."""
        with self._only(slice(self.count + 1)):
            return self._transformer(**inputs, output_hidden_states=True).hidden_states[self.count]

    @contextmanager
    def skipped(self, batch: EncoderInput) -> Iterator[None]:
        """Inside, the transformer runs only its trained layers, on the stand-in's states."""
        assert self.stand_in is not None
        states, first = self.stand_in(batch), self._layers[self.count]
        with (
            self._only(slice(self.count, None)),
            first.register_forward_pre_hook(lambda _, given: (states, *given[1:])),
        ):
            yield

    @contextmanager
    def _only(self, layers: slice) -> Iterator[None]:
        self._transformer.set_submodule(self._stack, self._layers[layers])
        try:
            yield
        finally:
            self._transformer.set_submodule(self._stack, self._layers)
