"""How an encoder's token states become one vector for a text, as its sentence-transformers folder says."""

import json
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel
from safetensors.torch import load_file
from torch import Tensor, nn

from letdgl.errors import LetdglError

Mode = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
_OLDER_KEYS: dict[str, Mode] = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}


class Dense(BaseModel):
    in_features: int
    out_features: int
    bias: bool = True
    activation_function: Literal["Tanh", "Identity", "ReLU", "GELU", "Sigmoid"] = "Tanh"


class PoolingConfig(BaseModel):
    """A plain BERT has no such settings, and takes the mean."""

    modes: list[Mode] = ["mean"]
    dense: list[Dense] = []


class Pooling(nn.Module):
    def __init__(self, config: PoolingConfig) -> None:
        super().__init__()
        self.config = config
        self.dense = nn.Sequential()
        for layer in config.dense:
            self.dense.append(nn.Linear(layer.in_features, layer.out_features, layer.bias))
            self.dense.append(getattr(nn, layer.activation_function)())

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """(rows, length, width) → (rows, pooled width)."""
        return self.dense(torch.cat([_pool(mode, states, mask) for mode in self.config.modes], dim=-1))


def _pool(mode: Mode, states: Tensor, mask: Tensor) -> Tensor:
    if mode == "cls":
        return states[:, 0]
    if mode == "lasttoken":
        return states[torch.arange(len(states)), mask.sum(dim=1) - 1]
    if mode == "max":
        return states.masked_fill(~mask.unsqueeze(-1), -torch.inf).amax(dim=1)
    weights = (mask.cumsum(dim=1) * mask if mode == "weightedmean" else mask).unsqueeze(-1).float()
    total = weights.sum(dim=1)
    return (states * weights).sum(dim=1) / (total.sqrt() if mode == "mean_sqrt_len_tokens" else total)


def pooling_files(source: str) -> dict[str, Path]:
    """The files that describe the pooling of a folder or a hub name, by their paths within it."""
    from transformers.utils import cached_file

    def find(name: str) -> dict[str, Path]:
        try:
            return {name: Path(str(cached_file(source, name)))}
        except OSError:
            return {}

    files = find("modules.json")
    for kind, folder in _modules(files):
        names = {"Pooling": ["config.json"], "Dense": ["config.json", "model.safetensors"]}.get(kind, [])
        for name in names:
            files |= find(f"{folder}/{name}")
    return files


def load_pooling(source: str) -> Pooling:
    files, config, weights = pooling_files(source), PoolingConfig(), []
    try:
        for kind, folder in _modules(files):
            if kind in ("Pooling", "Dense"):
                saved = json.loads(files[f"{folder}/config.json"].read_bytes())
            if kind == "Pooling":
                config = PoolingConfig(modes=_modes(saved))
            elif kind == "Dense":
                activation = saved.get("activation_function", "Tanh").rpartition(".")[2]
                config.dense.append(Dense.model_validate(saved | {"activation_function": activation}))
                weights.append(load_file(files[f"{folder}/model.safetensors"]))
            elif kind not in ("Transformer", "Normalize"):
                raise ValueError(f"letdgl has no {kind} module")
    except (KeyError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())[:200]
        raise LetdglError(
            f"Cannot read the pooling of {source}: {cause}. Choose another --encoder."
        ) from error
    pooling = Pooling(config)
    for layer, saved in zip(list(pooling.dense)[::2], weights, strict=True):
        layer.load_state_dict({name.removeprefix("linear."): value for name, value in saved.items()})
    return pooling


def _modules(files: dict[str, Path]) -> list[tuple[str, str]]:
    listed = json.loads(files["modules.json"].read_bytes()) if files else []
    return [(module["type"].rpartition(".")[2], module["path"]) for module in listed]


def _modes(saved: dict[str, Any]) -> list[Any]:
    older = [mode for key, mode in _OLDER_KEYS.items() if saved.get(f"pooling_mode_{key}")]
    modes = saved.get("pooling_mode") or older or "mean"
    return [modes] if isinstance(modes, str) else modes
