"""Stage 3: a first state for each sense, from its sememes alone."""

import torch
from torch import Tensor, nn

from letdgl.config import ModelConfig
from letdgl.graph import schema
from letdgl.graph.batching import SenseInput
from letdgl.model.kernels import Relations
from letdgl.model.operators import AttentivePool, MultiDimGAT


class SememeSets(nn.Module):
    """o_m = relu(MD-GAT(e_m, sememes of the same sense)), then g = Pool({o_m})."""

    def __init__(
        self, *, n_sememes: int, sememe_width: int, width: int, n_heads: int, residual: bool
    ) -> None:
        super().__init__()
        self.sememes = nn.Embedding(n_sememes, sememe_width)
        self.projection = nn.Linear(sememe_width, width)
        self.attention = MultiDimGAT(in_width=width, out_width=width, n_heads=n_heads)
        self.norm = nn.LayerNorm(width) if residual else None
        self.pool = AttentivePool(width=width)

    def forward(self, relations: Relations, senses: SenseInput) -> Tensor:
        members = self.projection(self.sememes(senses.sememes)).index_select(0, senses.members)
        read = self.attention(relations[schema.MEMBER_PEERS], members, members).relu()
        members = read if self.norm is None else self.norm(members + read)
        return self.pool(relations[schema.MEMBER_IN_SET], members)  # (sets, width)


class Senses(nn.Module):
    def __init__(self, config: ModelConfig, *, n_sememes: int) -> None:
        super().__init__()
        self.sets = self.default = None
        if config.senses:
            self.sets = SememeSets(
                n_sememes=n_sememes,
                sememe_width=config.sememe_width,
                width=config.width,
                n_heads=config.n_heads,
                residual=config.residuals,
            )
        if config.default_sense or not config.senses:
            self.default = nn.Parameter(0.1 * torch.randn(1, config.width))

    def forward(self, relations: Relations, senses: SenseInput) -> Tensor:
        states = [] if self.sets is None else [self.sets(relations, senses)]
        if self.default is not None:
            states.append(self.default)
        return torch.cat(states).index_select(0, senses.sets)  # (senses, width)
