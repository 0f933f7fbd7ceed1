"""Stage 3: a first state for each sense, from its sememes alone."""

import torch
from torch import Tensor, nn

from letdgl.graph.batching import SenseInput
from letdgl.models.layers.kernels import Relations
from letdgl.models.layers.sememe_sets import SememeSets
from letdgl.models.let.config import LetConfig


class Senses(nn.Module):
    """Stage 3 embeds each sense from its sememes."""

    def __init__(self, config: LetConfig, *, n_sememes: int) -> None:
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
        if config.has_default_sense:
            self.default = nn.Parameter(0.1 * torch.randn(1, config.width))

    def forward(self, relations: Relations, senses: SenseInput) -> Tensor:
        """Embeds each sense from its sememes, as in the paper's word embedding module.

        Args:
            relations: The batch's edges, by type.
            senses: The distinct sememe sets of the batch, and which of them each sense has.

        Returns:
            Each sense's first state, of shape (senses, width).
        """
        states = [] if self.sets is None else [self.sets(relations, senses)]
        if self.default is not None:
            states.append(self.default)
        return torch.cat(states).index_select(0, senses.sets)
