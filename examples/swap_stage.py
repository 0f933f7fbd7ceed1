"""LET with stage 4 replaced by DGL's own GATConv, as the model `gat`. It runs where DGL's kernel does.

letdgl train --code examples/swap_stage.py --model gat --train graphs/train --out runs/gat
"""

import letdgl  # before dgl

# isort: split
from dgl.nn import GATConv
from torch import nn

from letdgl import stages
from letdgl.cli import main


class GatStage(nn.Module):
    """Senses read the words on either side, and then words read their senses."""

    def __init__(self, width):
        super().__init__()
        self.from_later, self.from_earlier, self.from_senses = (
            GATConv((width, width), width, num_heads=1, allow_zero_in_degree=True) for _ in range(3)
        )

    def forward(self, relations, words, senses):
        """Each relation's `graph` is a DGL graph of one edge type, over the whole batch."""
        later = self.from_later(relations[stages.FORWARD_WORD_TO_SENSE].graph, (words, senses))
        earlier = self.from_earlier(relations[stages.BACKWARD_WORD_TO_SENSE].graph, (words, senses))
        senses = senses + (later + earlier).squeeze(1).tanh()
        messages = self.from_senses(relations[stages.SENSE_OF_WORD].graph, (senses, words))
        return stages.Lattices(words + messages.squeeze(1), senses, choosers=words)

    def sense_weights(self, relations, lattices):
        """Only `explain` asks for these."""
        graph = relations[stages.SENSE_OF_WORD].graph
        _, weights = self.from_senses(graph, (lattices.senses, lattices.choosers), get_attention=True)
        return weights.squeeze(1)


@letdgl.model("gat", version="1")
class GatLet(letdgl.Let):
    def __init__(self, config, recipe, encoder):
        super().__init__(config, recipe, encoder)
        self.sagt = GatStage(config.width)


if __name__ == "__main__":  # as a script, it is `letdgl` with this model
    main()
