"""How an encoder's token states become one vector for a text. sentence-transformers reads its folder.

The arithmetic is repeated here, since the library's cannot be traced, and a saved run has no such folder.
"""

from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn.functional import normalize

from letdgl.storage.hub import MODULES

Mode = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
_SAMPLE = "怎么申请退款"


LOADING: dict[str, Any] = {"dtype": torch.float32, "use_kernels": False, "attn_implementation": None}
"""transformers would otherwise download native kernels and run them: on a GPU, or if a config names one."""


class Dense(BaseModel):
    in_features: int
    out_features: int
    bias: bool = True
    activation_function: Literal["Tanh", "Identity", "ReLU", "GELU", "Sigmoid"] = "Tanh"


class PoolingConfig(BaseModel):
    """A plain BERT has no such settings, and takes the mean."""

    modes: list[Mode] = ["mean"]
    dense: list[Dense] = []
    prompt: list[int] = []  # the tokens that are read before each text
    prompt_start: int = 0  # how many special tokens come before them
    pools_prompt: bool = True


class Pooling(nn.Module):
    def __init__(self, config: PoolingConfig) -> None:
        super().__init__()
        self.config = config
        self.dense = nn.Sequential()
        for layer in config.dense:
            self.dense.append(nn.Linear(layer.in_features, layer.out_features, layer.bias))
            self.dense.append(getattr(nn, layer.activation_function)())

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Turns states of shape (rows, length, width) into vectors of shape (rows, pooled width)."""
        if not self.config.pools_prompt:
            prompt_end = self.config.prompt_start + len(self.config.prompt)
            states, mask = states[:, prompt_end:], mask[:, prompt_end:]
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


def load_pooling(folder: Path) -> Pooling:
    """Raises ValueError where the library's vectors cannot be had from it."""
    if not (folder / MODULES).is_file():
        return Pooling(PoolingConfig())

    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), device="cpu", local_files_only=True, model_kwargs=dict(LOADING))
    kinds = [type(each).__name__ for each in model]
    if kinds[:2] != ["Transformer", "Pooling"] or not {*kinds[2:]} <= {"Dense", "Normalize", "Dropout"}:
        raise ValueError(
            f"its modules are {', '.join(kinds)}, and letdgl runs Transformer, Pooling and Dense"
        )
    dense: list[Any] = [each for each, kind in zip(model, kinds, strict=True) if kind == "Dense"]
    pooling = Pooling(_config_of(model, dense))
    for ours, theirs in zip(list(pooling.dense)[::2], dense, strict=True):
        ours.load_state_dict(theirs.linear.state_dict())
    _check(pooling, model)
    return pooling


def _config_of(model: Any, dense: list[Any]) -> PoolingConfig:
    modes: Any = model[1].pooling_mode
    marked = model.tokenizer(model.prompts.get(model.default_prompt_name, "").strip())
    in_prompt = [place for place, text in enumerate(marked.sequence_ids()) if text is not None]
    return PoolingConfig(
        modes=list(modes) if isinstance(modes, tuple) else [modes],
        dense=[
            each.get_config_dict() | {"activation_function": type(each.activation_function).__name__}
            for each in dense
        ],
        prompt=[marked["input_ids"][place] for place in in_prompt],
        prompt_start=min(in_prompt, default=0),
        pools_prompt=model[1].include_prompt or not in_prompt,
    )


@torch.no_grad()
def _check(pooling: Pooling, model: Any) -> None:
    """Modules have more settings than are read here."""
    theirs = model.encode(_SAMPLE, output_value=None, show_progress_bar=False)
    ours = pooling(theirs["token_embeddings"][None], theirs["attention_mask"][None].bool())[0]
    found, expected = normalize(ours, dim=0), normalize(theirs["sentence_embedding"], dim=0)
    if found.shape != expected.shape or not torch.allclose(found, expected, atol=1e-4):
        raise ValueError("its modules have settings that letdgl does not follow")
