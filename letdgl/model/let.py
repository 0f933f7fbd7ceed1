"""The whole model."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn

from letdgl.config import ModelConfig
from letdgl.graph import schema
from letdgl.graph.batching import Batch, make_batch
from letdgl.graph.recipe import Recipe
from letdgl.graph.table import GraphTable
from letdgl.model.classifier import Classifier
from letdgl.model.dropout import quicken_dropout
from letdgl.model.encoders import Encoder
from letdgl.model.kernels import relations_of
from letdgl.model.matching import Matching
from letdgl.model.operators import AttentivePool
from letdgl.model.sagt import SaGT
from letdgl.model.senses import Senses
from letdgl.runtime.devices import Runtime
from letdgl.runtime.precision import freeze


class Let(nn.Module):
    def __init__(self, config: ModelConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.recipe = recipe
        self.runtime = Runtime(torch.device("cpu"), "fp32", "dgl")
        self.encoder = encoder
        if not config.encoder_alone:
            self.projection = nn.Sequential(
                nn.Dropout(config.dropout), nn.Linear(encoder.width, config.width)
            )
            self.words = AttentivePool(width=config.width)
            self.senses = Senses(config, n_sememes=len(recipe.lexicon.sememes))
            self.sagt = SaGT(config)
            self.matching = Matching(config)
        self.classifier = Classifier(config, encoder_width=encoder.width)
        quicken_dropout(self)

    def forward(self, batch: Batch) -> Tensor:
        """A logit a pair."""
        return self.from_encoded(batch, *self.encode(batch))

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Stage 1 before its projection: (tokens, encoder width) and (pairs, encoder width)."""
        # A pretrained encoder is nearly all of the cost. The rest, the BiLSTM too, stays exact.
        with self.runtime.autocast() if self.encoder.is_pretrained else nullcontext():
            states, pairs = self.encoder(batch)
        return states.float(), pairs.float()

    def from_encoded(self, batch: Batch, states: Tensor, pairs: Tensor) -> Tensor:
        return self.classifier(pairs, None if self.config.encoder_alone else self.texts(batch, states))

    def texts(self, batch: Batch, states: Tensor) -> Tensor:
        """Stages 2 to 5: r_a and r_b of each pair in turn."""
        relations = relations_of(batch, self.runtime.kernel)
        tokens = self.projection(states)
        words = self.words(relations[schema.TOKEN_IN_WORD], tokens)
        senses = self.senses(relations, batch)
        words = self.sagt(relations, words, senses)
        return self.matching(relations, tokens, words)

    def batch(self, table: GraphTable) -> Batch:
        return make_batch(table, self.recipe.tokenizer.template, self.config).to(self.runtime.device)

    def run_on(self, runtime: Runtime) -> "Let":
        self.runtime = runtime
        return self.to(runtime.device)

    def score_on(self, runtime: Runtime) -> "Let":
        """`run_on`, for a model that will not be trained or saved again."""
        self.eval().run_on(runtime)
        if self.encoder.is_pretrained:
            freeze(self.encoder, runtime)
        return self

    @property
    def sememe_embedding(self) -> nn.Embedding | None:
        has_none = self.config.encoder_alone or self.senses.sets is None
        return None if has_none else self.senses.sets.sememes  # type: ignore[union-attr]
