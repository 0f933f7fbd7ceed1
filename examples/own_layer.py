"""LET with one more layer, written in DGL's message passing, as the model `smooth`.

letdgl train --code examples/own_layer.py --model smooth --train graphs/train --out runs/smooth
"""

import letdgl  # before dgl

# isort: split
import dgl.function as fn
from torch import nn

from letdgl import stages


class GatedNeighbours(nn.Module):
    """Each word takes in the words that precede it in the lattice, through a gate on each edge."""

    def __init__(self, width):
        super().__init__()
        self.sender, self.receiver, self.message = (nn.Linear(width, width) for _ in range(3))

    def forward(self, relations, words, annotations):
        lattice = relations[stages.WORD_PRECEDES_WORD].graph
        with lattice.local_scope():
            lattice.ndata.update(u=self.sender(words), v=self.receiver(words), h=self.message(words))
            lattice.apply_edges(fn.u_add_v("u", "v", "gate"))
            lattice.edata["gate"] = lattice.edata["gate"].sigmoid()
            lattice.update_all(fn.u_mul_e("h", "gate", "message"), fn.mean("message", "context"))
            return words + lattice.ndata["context"]


@letdgl.model("smooth", version="1")
class SmoothLet(letdgl.Let):
    def __init__(self, config, recipe, encoder):
        super().__init__(config, recipe, encoder)
        self.annotations = GatedNeighbours(config.width)  # the stage between the words and their senses
