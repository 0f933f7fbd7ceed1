"""Every setting, with its default. Unknown keys are errors."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from letdgl.errors import LetdglError

BILSTM = "bilstm"
DEFAULT_ENCODER = "google-bert/bert-base-chinese"
ALIGNED = "aligned"
DEFAULT_SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PRECISIONS = ("auto", "fp32", "bf16", "int8")

SegmenterName = Literal["jieba", "pkuseg", "thulac", "chars"]
Metric = Literal["accuracy", "f1", "auc", "average_precision"]
Settings = Mapping[str, Mapping[str, Any]]
"""Values by section and key, as in a config file."""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RecipeConfig(_Section):
    """Where the parts of a recipe come from. The tokenizer is the encoder's."""

    segmenters: tuple[SegmenterName, ...] = Field(default=("jieba", "pkuseg", "thulac"), min_length=1)
    lexicon: tuple[str, ...] = Field(default=("openhownet",), min_length=1)
    user_dict: str | None = None
    max_tokens: int = Field(default=128, ge=8, le=512)

    @field_validator("lexicon", mode="before")
    @classmethod
    def _allow_one_lexicon(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value

    @field_validator("segmenters")
    @classmethod
    def _ignore_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in get_args(SegmenterName) if name in names)


class ModelConfig(_Section):
    kind: Literal["let", "aligned"] = "let"
    encoder: str = Field(default=DEFAULT_ENCODER, min_length=1)
    width: int = Field(default=128, ge=2, multiple_of=2)
    n_heads: int = Field(default=4, ge=1)
    n_perspectives: int = Field(default=20, ge=1)
    rounds: int = Field(default=2, ge=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    neighbours: Literal["reachable", "adjacent"] = "reachable"
    default_sense: bool = False
    sememe_vectors: str | None = None
    sememe_width: int = Field(default=200, ge=1)
    bilstm_width: int = Field(default=256, ge=2, multiple_of=2)
    bilstm_apart: bool = False
    similarity_start: bool = False
    residuals: bool = False
    senses: bool = True
    gru: bool = True
    encoder_alone: bool = False
    uses_cls: bool = True
    encoder_layers: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _parts_fit(self) -> "ModelConfig":
        if self.width % self.n_heads:
            raise ValueError(f"width {self.width} must be a multiple of n_heads {self.n_heads}")
        if self.encoder_alone and not self.uses_cls:
            raise ValueError("encoder_alone has nothing but c_CLS, so it needs uses_cls")
        if self.encoder == BILSTM and self.encoder_layers:
            raise ValueError("encoder_layers is for a pretrained encoder")
        if self.kind == ALIGNED and (self.encoder == BILSTM or self.encoder_alone or self.sememe_vectors):
            raise ValueError(
                "bilstm, encoder_alone and sememe_vectors are for the paper's model, not aligned"
            )
        return self


class TrainingConfig(_Section):
    epochs: int = Field(default=3, ge=1)
    batch_size: int = Field(default=32, ge=1)
    optimizer: Literal["adamw", "rmsprop"] = "adamw"
    learning_rate: float = Field(default=5e-4, gt=0)
    encoder_learning_rate: float = Field(default=3e-5, ge=0)
    weight_decay: float = Field(default=0.01, ge=0)
    warmup_fraction: float = Field(default=0.1, ge=0, le=1)
    max_gradient_norm: float = Field(default=1.0, gt=0)
    positive_weight: float = Field(default=1.0, gt=0)
    seed: int = Field(default=0, ge=0, lt=2**32)
    metric: Metric = "accuracy"
    patience: int = Field(default=2, ge=1)
    dev_fraction: float = Field(default=0.1, gt=0, lt=1)
    tune_encoder: bool = False
    near_misses: float = Field(default=0.12, ge=0, le=1)


class Config(_Section):
    recipe: RecipeConfig = RecipeConfig()
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()


_ALIGNED_DEFAULTS: Settings = {
    "model": {"encoder": DEFAULT_SENTENCE_ENCODER, "width": 64, "rounds": 1, "neighbours": "adjacent"},
    "training": {"epochs": 4, "batch_size": 64, "learning_rate": 2e-3, "encoder_learning_rate": 1.2e-4},
}


def make_config(*layers: Settings) -> Config:
    """Later layers override earlier ones. A value of None leaves the key unset."""
    merged: dict[str, dict[str, Any]] = {}
    for layer in layers:
        for section, values in layer.items():
            merged.setdefault(section, {}).update({k: v for k, v in values.items() if v is not None})
    if merged.get("model", {}).get("kind") == ALIGNED:
        for section, defaults in _ALIGNED_DEFAULTS.items():
            merged[section] = {**defaults, **merged.get(section, {})}
    return _validate(merged, "Bad setting")


def check_precision(precision: str) -> str:
    if precision not in PRECISIONS:
        raise LetdglError(f"Unknown precision {precision!r}. Choose from {', '.join(PRECISIONS)}.")
    return precision


def read_settings(path: Path | None) -> Settings:
    """The keys that a TOML config file sets."""
    if path is None:
        return {}
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LetdglError(f"Cannot read the config {path}: {error.strerror}.") from error
    except ValueError as error:
        raise LetdglError(f"The config {path} is not TOML in UTF-8: {error}.") from error
    _validate(settings, f"Bad setting in {path}")
    return settings


def _validate(settings: Settings, context: str) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        where = [part for part in problem["loc"] if isinstance(part, str)]
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            parent: Any = Config.model_fields[where[0]].annotation if len(where) > 1 else Config
            reason = f"unknown key; the keys here are {', '.join(parent.model_fields)}"
        elif not isinstance(problem["input"], dict):
            reason += f", not {problem['input']!r}"
        raise LetdglError(f"{context}: {'.'.join(where)}: {reason}.") from error
