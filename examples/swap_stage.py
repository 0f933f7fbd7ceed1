"""LET with stage 4 replaced by DGL's own GATConv. This script is `letdgl` with one more model, `gat`.

docs/model.md has its commands. The other stages are `words`, `senses`, `matching` and `classifier`.
"""

import letdgl  # noqa: F401  before dgl

# isort: split
from dgl.nn import GATConv
from torch import nn

from letdgl.cli import main
from letdgl.graph import schema
from letdgl.models.let.config import LetConfig
from letdgl.models.let.model import Let
from letdgl.models.let.sagt import Lattices
from letdgl.models.registry import MODELS


class GatStage(nn.Module):
    """Senses read the words on either side, and then words read their senses."""

    def __init__(self, width):
        super().__init__()
        self.from_later, self.from_earlier, self.from_senses = (
            GATConv((width, width), width, num_heads=1, allow_zero_in_degree=True) for _ in range(3)
        )

    def forward(self, relations, words, senses):
        """Each relation's `graph` is a DGL graph of one edge type, over the whole batch."""
        later = self.from_later(relations[schema.FORWARD_WORD_TO_SENSE].graph, (words, senses))
        earlier = self.from_earlier(relations[schema.BACKWARD_WORD_TO_SENSE].graph, (words, senses))
        senses = senses + (later + earlier).squeeze(1).tanh()
        messages = self.from_senses(relations[schema.SENSE_OF_WORD].graph, (senses, words))
        return Lattices(words + messages.squeeze(1), senses, choosers=words)

    def sense_weights(self, relations, lattices):
        """Only `explain` asks for these."""
        graph = relations[schema.SENSE_OF_WORD].graph
        _, weights = self.from_senses(graph, (lattices.senses, lattices.choosers), get_attention=True)
        return weights.squeeze(1)


class GatLet(Let):
    def __init__(self, config, recipe, encoder):
        super().__init__(config, recipe, encoder)
        self.sagt = GatStage(config.width)


class GatConfig(LetConfig):
    model_class = f"{__name__}:GatLet"

    kind: str = "gat"


MODELS["gat"] = GatConfig

if __name__ == "__main__":
    main()
