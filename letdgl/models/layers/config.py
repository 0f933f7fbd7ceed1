"""The settings of the graph layers, which both models have."""

from typing import Literal, Self

from pydantic import Field, model_validator

from letdgl.config import ModelConfig

Neighbours = Literal["reachable", "adjacent"]


class GraphLayersConfig(ModelConfig):
    weightless_settings = ModelConfig.weightless_settings | {"dropout", "neighbours"}

    width: int = Field(default=128, ge=2, multiple_of=2)
    n_heads: int = Field(default=4, ge=1)
    rounds: int = Field(default=2, ge=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    neighbours: Neighbours = "reachable"
    senses: bool = True

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.width % self.n_heads:
            raise ValueError(f"width {self.width} must be a multiple of n_heads {self.n_heads}")
        return self
