"""The settings of the paper's model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from letdgl.config import BILSTM
from letdgl.models.layers.config import GraphLayersConfig


class LetConfig(GraphLayersConfig):
    model_class = "letdgl.models.let.model:Let"
    initial_settings = frozenset({"sememe_vectors", "sememe_width", "similarity_start"})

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

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.encoder_alone and not self.uses_cls:
            raise ValueError("encoder_alone has nothing but c_CLS, so it needs uses_cls")
        return self

    def ignored(self) -> dict[str, str]:
        if self.encoder == BILSTM:
            ignored = {"encoder_layers": "it is for a pretrained encoder"}
        else:
            ignored = {"bilstm_apart": "it is for the BiLSTM"}
        if not self.senses:
            ignored["default_sense"] = "without senses, every word has the default one"
        if self.encoder_alone:
            switches = ("senses", "default_sense", "gru", "neighbours", "rounds")
            ignored |= dict.fromkeys(switches, "the encoder alone has no graph")
        return ignored
