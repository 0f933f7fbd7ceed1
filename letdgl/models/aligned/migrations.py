"""Runs of formats 3 and 4 may hold four weights that rescale each pair's distance. No training fits them."""

from typing import Any

import torch
from torch import Tensor, nn

_GREATEST_LOG_FACTOR = 3.0
_LEAST_MISMATCH, _LEAST_DISTANCE = 0.02, 0.01
_MOST_WORDS = 24


class StoredRescaling(nn.Module):
    weights: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.is_used = False
        self.register_buffer("weights", torch.zeros(4))
        self.register_load_state_dict_pre_hook(_note_stored_weights)

    def clear(self) -> None:
        self.weights.zero_()
        self.is_used = False

    def forward(self, n_words: Tensor, mismatch: Tensor, cosine: Tensor, is_marked: Tensor) -> Tensor:
        """Gives each pair's factor. A marked pair, such as one with another number, gets no cheaper."""
        length, apart = n_words.clamp_max(_MOST_WORDS), (1 - cosine).clamp_min(0)
        features = torch.stack([length, mismatch / n_words + _LEAST_MISMATCH, apart + _LEAST_DISTANCE], dim=1)
        logs = (self.weights[0] + features.log() @ self.weights[1:]).clamp(
            -_GREATEST_LOG_FACTOR, _GREATEST_LOG_FACTOR
        )
        return (logs - is_marked * logs.clamp_max(0)).exp()


def _note_stored_weights(module: StoredRescaling, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    module.is_used = bool(state.setdefault(f"{prefix}weights", torch.zeros(4)).any())
