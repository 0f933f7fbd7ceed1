"""What a few hundred pairs can teach: one factor on a pair's distance, from four weights."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_GREATEST_LOG_FACTOR = 3.0
_LEAST_MISMATCH, _LEAST_DISTANCE = 0.02, 0.01
_MOST_WORDS = 24
"""Or what was fitted on short texts would let any two long ones match."""


class Terms(NamedTuple):
    """For each pair. Its logit is the base, less `fixed`, less the factor times `distance`."""

    features: Tensor
    is_marked: Tensor
    """1 for another number, a negation, or a word that likely changes the meaning. None gets cheaper."""
    distance: Tensor  # the gap, or the replaced word's cost
    fixed: Tensor


def pair_features(n_words: Tensor, mismatch: Tensor, cosine: Tensor) -> Tensor:
    """Gives the logarithms of length, mismatch and distance. Richer features did no better on 300 pairs."""
    length, apart = n_words.clamp_max(_MOST_WORDS), (1 - cosine).clamp_min(0)
    logs = torch.stack([length, mismatch / n_words + _LEAST_MISMATCH, apart + _LEAST_DISTANCE], dim=1).log()
    return torch.cat([torch.ones_like(logs[:, :1]), logs], dim=1)


def factors(features: Tensor, is_marked: Tensor, weights: Tensor) -> Tensor:
    logs = (features @ weights).clamp(-_GREATEST_LOG_FACTOR, _GREATEST_LOG_FACTOR)
    return (logs - is_marked * logs.clamp_max(0)).exp()


class Rescaling(nn.Module):
    """The factor is 1 until `letdgl.training.few_pairs` fits the weights. No epoch changes them."""

    weights: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(4))
        self.register_load_state_dict_pre_hook(_zeros_when_not_stored)

    def forward(self, features: Tensor, is_marked: Tensor) -> Tensor:
        return factors(features, is_marked, self.weights)


def _zeros_when_not_stored(module: Rescaling, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Runs of format 2 have none."""
    state.setdefault(f"{prefix}weights", torch.zeros_like(module.weights))
