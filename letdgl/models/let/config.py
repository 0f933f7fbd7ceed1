"""The settings of the paper's model."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from letdgl.config import BILSTM, CountOrShare, RecipeConfig, Settings, TrainingConfig
from letdgl.models.layers.config import GraphLayersConfig

_BILSTM_DEFAULTS: Settings = {
    "model": {"width": 64, "dropout": 0.0, "bilstm_apart": True, "similarity_start": True, "residuals": True},
    "training": {"batch_size": 64, "learning_rate": 1e-3},
}
"""Chosen on LCQMC dev. With those that suit BERT, a BiLSTM learns little."""
_FROZEN_SHARE = 0.42  # five of BERT's twelve layers. Six cost 0.6 points on dev.
_RATE_ABOVE_FROZEN_LAYERS = 5e-5  # at 6e-5 with four frozen, AFQMC is hardly learnt
_GRAPH_SETTINGS = (
    *("senses", "default_sense", "gru", "neighbours", "rounds", "residuals", "similarity_start"),
    *("n_heads", "n_perspectives", "sememe_width"),
)


class LetTrainingConfig(TrainingConfig):
    frozen_layers: CountOrShare = 0
    """How many of a pretrained encoder's lowest layers stay as they are, with its embeddings.

    The default here is that of stored runs, and `training_defaults` gives that of new ones.
    """


class LetConfig(GraphLayersConfig):
    """Holds the `[model]` settings of LET. `letdgl configs default` prints them."""

    model_class = "letdgl.models.let.model:Let"
    exported_class = "letdgl.models.let.exported:ExportedLet"
    training_class = LetTrainingConfig
    initial_settings = frozenset({"sememe_vectors", "sememe_width", "similarity_start"})
    weightless_settings = GraphLayersConfig.weightless_settings | {"marks"}

    kind: Literal["let"] = "let"
    n_perspectives: int = Field(default=20, ge=1)
    default_sense: bool = False
    sememe_vectors: str | None = None
    sememe_width: int = Field(default=200, ge=1)
    bilstm_width: int = Field(default=256, ge=2, multiple_of=2)
    bilstm_apart: bool = False
    similarity_start: bool = False
    residuals: bool = False
    gru: bool = True
    encoder_alone: bool = False
    uses_cls: bool = True
    marks: bool = False

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.encoder_alone and not self.uses_cls:
            raise ValueError("encoder_alone has nothing but c_CLS, so it needs uses_cls")
        return self

    @property
    def has_default_sense(self) -> bool:
        return self.default_sense or not self.senses

    @classmethod
    def encoder_defaults(cls, encoder: object) -> Settings:
        return _BILSTM_DEFAULTS if encoder == BILSTM else {}

    @classmethod
    def robust_defaults(cls, encoder: object) -> Settings:
        return {} if encoder == BILSTM else {"model": {"marks": True}}

    def training_defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if self.encoder == BILSTM or self.marks or given.get("frozen_layers") == 0:
            return {}
        return {"frozen_layers": _FROZEN_SHARE, "encoder_learning_rate": _RATE_ABOVE_FROZEN_LAYERS}

    def ignored(self, recipe: RecipeConfig) -> dict[str, str]:
        if self.encoder == BILSTM:
            for_bert = ("encoder_layers", "marks", "frozen_layers")
            ignored = dict.fromkeys(for_bert, "it is for a pretrained encoder")
        else:
            ignored = dict.fromkeys(("bilstm_apart", "bilstm_width"), "it is for the BiLSTM")
        if self.marks:
            ignored["frozen_layers"] = "marks learn through all layers, and marks = false turns them off"
        if not self.senses:
            ignored["default_sense"] = "without senses, every word has the default one"
            ignored["sememe_width"] = "without senses, there are no sememes"
        if self.encoder_alone:
            ignored |= dict.fromkeys(_GRAPH_SETTINGS, "the encoder alone has no graph")
        return ignored
