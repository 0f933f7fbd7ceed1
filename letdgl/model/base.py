"""What every model is: `read` turns texts into states, and `compare` turns states into a logit a pair."""

from abc import ABC, abstractmethod
from typing import Any, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.config import ModelConfig
from letdgl.graph.batching import with_leaves
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.model.encoders import Encoder
from letdgl.model.kernels import Kernel

_Nested = TypeVar("_Nested")


class PairModel(nn.Module, ABC):
    def __init__(self, config: ModelConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.recipe = recipe
        self.encoder = encoder
        self.kernel: Kernel = "dgl"

    def forward(self, batch: Any) -> Tensor:
        return self.compare(self.read(batch.texts), batch.pairs)

    @abstractmethod
    def read(self, texts: Any) -> Any: ...

    @abstractmethod
    def compare(self, states: Any, pairs: Any) -> Tensor: ...

    @abstractmethod
    def batch(self, pairs: PairTable) -> Any:
        """What `forward` takes, on the model's device: `texts` to read, and `pairs` to compare."""

    @abstractmethod
    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        """For each pair, whether the model reads only a part of it."""

    @torch.no_grad()
    def logits(self, pairs: PairTable) -> np.ndarray:
        return self.scoring()(self.batch(pairs)).cpu().numpy()

    def scoring(self) -> Self:
        """`eval`, without walking every module for every batch."""
        return self.eval() if self.training else self

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def moved(batch: _Nested, device: torch.device) -> _Nested:
    """The batch with its arrays as tensors on the device."""
    return with_leaves(
        batch, lambda _, leaf: torch.from_numpy(leaf).to(device) if isinstance(leaf, np.ndarray) else leaf
    )
