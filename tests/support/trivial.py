"""A third model, which compares the means of two texts' token embeddings."""

from typing import NamedTuple

import torch

from letdgl.config import ModelConfig
from letdgl.graph.schema import TOKEN
from letdgl.models.base import PairModel, moved
from letdgl.models.layers.kernels import sum_by


class TrivialConfig(ModelConfig):
    model_class = "tests.support.trivial:Trivial"

    sharpness: float = 5.0


class Texts(NamedTuple):
    ids: torch.Tensor
    owners: torch.Tensor
    count: int


class Batch(NamedTuple):
    texts: Texts
    pairs: torch.Tensor


class Trivial(PairModel):
    def __init__(self, config, recipe, encoder):
        super().__init__(config, recipe, encoder)
        self.bias = torch.nn.Parameter(torch.zeros(()))

    def batch(self, pairs):
        graphs = pairs.graphs
        texts = Texts(graphs.nodes[TOKEN]["id"], graphs.owner(TOKEN), len(graphs))
        return moved(Batch(texts, pairs.members), self.device)

    def read(self, texts):
        return sum_by(texts.owners, self.encoder.token_embeddings()[texts.ids], texts.count)

    def compare(self, states, pairs):
        return self.bias + self.config.sharpness * torch.cosine_similarity(*states[pairs.T])
