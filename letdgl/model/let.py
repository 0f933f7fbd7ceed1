"""The paper's model. Its encoder reads both texts at once, so its `read` takes pairs."""

from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from letdgl.config import ModelConfig
from letdgl.graph import pairing, schema
from letdgl.graph.batching import EdgeLists, LetBatch, TextBatch, let_batch
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.model.base import PairModel, moved
from letdgl.model.classifier import Classifier
from letdgl.model.dropout import quicken_dropout
from letdgl.model.encoders import Encoded, Encoder
from letdgl.model.kernels import relations_of
from letdgl.model.matching import Matching
from letdgl.model.operators import AttentivePool
from letdgl.model.sagt import Lattices, SaGT
from letdgl.model.senses import Senses


class LetStates(NamedTuple):
    pairs: Tensor
    """c_CLS."""
    tokens: Tensor
    lattices: Lattices | None
    """None for the encoder alone."""


class Attention(NamedTuple):
    """A weight for each edge of the batch, averaged over features."""

    senses: Tensor
    """On SENSE_OF_WORD, in the last round."""
    words: Tensor
    """On WORD_CONTAINS_TOKEN."""
    cross: Tensor
    """On OTHER_TEXT."""


class Let(PairModel):
    def __init__(self, config: ModelConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__(config, recipe, encoder)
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

    def read(self, texts: TextBatch) -> LetStates:
        return self.read_encoded(texts, self.encoder(texts.tokens))

    def read_encoded(self, texts: TextBatch, encoded: Encoded) -> LetStates:
        if self.config.encoder_alone:
            return LetStates(encoded.rows, encoded.tokens, None)
        relations = relations_of(texts.edges, self.kernel)
        tokens = self.projection(encoded.tokens)
        words = self.words(relations[schema.TOKEN_IN_WORD], tokens)
        senses = self.senses(relations, texts.senses)
        return LetStates(encoded.rows, tokens, self.sagt(relations, words, senses))

    def compare(self, states: LetStates, pairs: EdgeLists) -> Tensor:
        return self.classifier(states.pairs, self.match(states, pairs))

    def match(self, states: LetStates, pairs: EdgeLists) -> Tensor | None:
        """Stage 5: r_a and r_b of each pair in turn."""
        if states.lattices is None:
            return None
        return self.matching(relations_of(pairs, self.kernel), states.tokens, states.lattices.words)

    def attention(self, states: LetStates, batch: LetBatch) -> Attention:
        assert states.lattices is not None
        relations = relations_of(batch.texts.edges | batch.pairs, self.kernel)
        weights = (
            self.sagt.sense_weights(relations, states.lattices),
            *self.matching.weights(relations, states.tokens, states.lattices.words),
        )
        return Attention(*(each.mean(dim=1) for each in weights))

    def batch(self, pairs: PairTable) -> LetBatch:
        return self.batch_side_by_side(pairing.side_by_side(pairs, self.recipe))

    def batch_side_by_side(self, texts: TextGraphs) -> LetBatch:
        return moved(let_batch(texts, self.recipe.tokenizer.template, self.config), self.device)

    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        return pairing.is_truncated(pairs, self.recipe)

    @property
    def sememe_embedding(self) -> nn.Embedding | None:
        has_none = self.config.encoder_alone or self.senses.sets is None
        return None if has_none else self.senses.sets.sememes  # type: ignore[union-attr]
