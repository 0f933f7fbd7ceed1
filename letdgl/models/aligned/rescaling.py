"""A factor on a pair's distance, which runs of format 3 may have fitted. It is 1 in a new model."""

from typing import Any

import torch
from torch import Tensor, nn

_GREATEST_LOG_FACTOR = 3.0
_LEAST_MISMATCH, _LEAST_DISTANCE = 0.02, 0.01
_MOST_WORDS = 24
"""Or what was fitted on short texts would let any two long ones match."""


class Rescaling(nn.Module):
    """Weighs the logarithms of a pair's length, mismatch and distance. No epoch changes the weights."""

    weights: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(4))
        self.register_load_state_dict_pre_hook(_zeros_when_not_stored)

    def forward(self, n_words: Tensor, mismatch: Tensor, cosine: Tensor, is_marked: Tensor) -> Tensor:
        """A marked pair, which has another number, a negation or a weighty word, never gets cheaper."""
        length, apart = n_words.clamp_max(_MOST_WORDS), (1 - cosine).clamp_min(0) + _LEAST_DISTANCE
        features = torch.stack([length, mismatch / n_words + _LEAST_MISMATCH, apart], dim=1).log()
        logs = (self.weights[0] + features @ self.weights[1:]).clamp(
            -_GREATEST_LOG_FACTOR, _GREATEST_LOG_FACTOR
        )
        return (logs - is_marked * logs.clamp_max(0)).exp()


def _zeros_when_not_stored(module: Rescaling, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Runs of format 2 have none."""
    state.setdefault(f"{prefix}weights", torch.zeros_like(module.weights))
