"""The paper's model, which puts its six stages together."""

import os
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from torch import Tensor, nn

from letdgl.config import BILSTM, validated
from letdgl.graph import pairing, schema
from letdgl.graph.backend import DGLGraph
from letdgl.graph.batching import EdgeLists
from letdgl.graph.heterographs import sides_of
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Graphs
from letdgl.lexicon.vectors import SememeVectors, read_vectors
from letdgl.models.base import PairModel, moved
from letdgl.models.encoders import Encoded, Encoder, EncoderConfig
from letdgl.models.layers.dropout import quicken_dropout
from letdgl.models.layers.kernels import relations_of
from letdgl.models.layers.operators import AttentivePool
from letdgl.models.layers.sememe_sets import SEMEME_ROWS
from letdgl.models.let.annotations import Annotations
from letdgl.models.let.batching import LetBatch, TextBatch, let_batch
from letdgl.models.let.bilstm import BiLstmEncoder
from letdgl.models.let.classifier import Classifier
from letdgl.models.let.config import LetConfig
from letdgl.models.let.marks import Marks
from letdgl.models.let.matching import Matching
from letdgl.models.let.sagt import Lattices, SaGT
from letdgl.models.let.sememe_vectors import start_sememes, with_file
from letdgl.models.let.senses import Senses
from letdgl.models.own import config_of
from letdgl.tasks.base import Task

_UNREAD_DIFFERENCE = 20


class LetStates(NamedTuple):
    pairs: Tensor  # c_CLS
    tokens: Tensor
    lattices: Lattices | None  # None for the encoder alone


class Attention(NamedTuple):
    """A weight for each edge of the batch, averaged over features."""

    senses: Tensor  # on SENSE_OF_WORD, in the last round
    words: Tensor  # on WORD_CONTAINS_TOKEN
    cross: Tensor  # on OTHER_TEXT


class Dataset(Protocol):
    """What a new model takes from a `GraphDataset`."""

    @property
    def recipe(self) -> Recipe: ...
    @property
    def task(self) -> Task: ...
    @property
    def encoder(self) -> str: ...


class Let(PairModel):
    """LET (Lyu et al., AAAI 2021) gives each pair a logit that its two texts mean the same.

    Its stages are `encoder`, `words`, `annotations`, `senses`, `sagt`, `matching` and `classifier`.
    `read` runs stages 1 to 4, and takes pairs, since the encoder reads both texts at once. `compare` runs
    stages 5 and 6. docs/model.md has the equations.
    """

    config: LetConfig
    config_class: ClassVar[type[LetConfig]] = LetConfig
    """A model of one's own may name a subclass, with more settings."""

    def __init__(self, config: LetConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__(config, recipe, encoder)
        if not config.encoder_alone:
            self.projection = nn.Sequential(
                nn.Dropout(config.dropout), nn.Linear(encoder.width, config.width)
            )
            self.words = AttentivePool(width=config.width)
            self.annotations = Annotations()
            self.senses = Senses(config, n_sememes=len(recipe.lexicon.sememes))
            self.sagt = SaGT(config)
            self.matching = Matching(config)
        self.classifier = Classifier(config, encoder_width=encoder.width)
        self.marks = Marks(encoder.token_embeddings()) if config.marks else None
        quicken_dropout(self)

    @classmethod
    def for_dataset(cls, dataset: Dataset, **settings: Any) -> Self:
        """Makes a model for a dataset's recipe and task. The keywords are a config's `[model]` keys."""
        encoder, schema = os.fspath(settings.pop("encoder", None) or dataset.encoder), config_of(cls)
        values = {
            **schema.encoder_defaults(encoder).get("model", {}),
            "encoder": encoder,
            "task": dataset.task,
        }
        config: Any = validated(schema, "model", values | settings)
        if config.encoder not in (BILSTM, dataset.encoder):
            dataset.recipe.require_tokenizer_of(config.encoder)
        return cls.fresh(config, dataset.recipe).train()

    def forward(self, batch: DGLGraph | LetBatch) -> Tensor:
        """Gives the logits of the graph that `collate` makes, which may stay on the CPU.

        Their shape is (pairs,), or (pairs, classes) for a task of classes.
        """
        if isinstance(batch, DGLGraph):
            batch = self.batch_side_by_side(sides_of(batch))
        return super().forward(batch)

    def read(self, texts: TextBatch) -> LetStates:
        """Runs stage 1, in which the encoder gives each token a state, and then `read_encoded`."""
        return self.read_encoded(texts, self.encode(texts))

    def encode(self, texts: TextBatch) -> Encoded:
        """Runs stage 1."""
        if self.marks is None:
            return self.encoder(texts.tokens)
        return self.encoder(
            texts.tokens, self.marks(texts.tokens, texts.marks, self.encoder.token_embeddings())
        )

    def read_encoded(self, texts: TextBatch, encoded: Encoded) -> LetStates:
        """Runs stages 2 to 4. Stage 2 pools each word's tokens into a state, of shape (words, width)."""
        if texts.lattices is None:
            return LetStates(encoded.rows, encoded.tokens, None)
        relations = relations_of(texts.lattices.edges, self.kernel)
        tokens = self.projection(encoded.tokens)
        words = self.words(relations[schema.TOKEN_IN_WORD], tokens)
        words = self.annotations(relations, words, texts.annotations)
        senses = self.senses(relations, texts.lattices.senses)
        return LetStates(encoded.rows, tokens, self.sagt(relations, words, senses))

    def compare(self, states: LetStates, pairs: EdgeLists) -> Tensor:
        return self.classifier(states.pairs, self.match(states, pairs))

    def match(self, states: LetStates, pairs: EdgeLists) -> Tensor | None:
        """Runs stage 5, and gives r_a and r_b of each pair in turn, or None for the encoder alone."""
        if states.lattices is None:
            return None
        return self.matching(relations_of(pairs, self.kernel), states.tokens, states.lattices.words)

    def attention(self, states: LetStates, batch: LetBatch) -> Attention:
        assert states.lattices is not None and batch.texts.lattices is not None
        relations = relations_of(batch.texts.lattices.edges | batch.pairs, self.kernel)
        weights = (
            self.sagt.sense_weights(relations, states.lattices),
            *self.matching.weights(relations, states.tokens, states.lattices.words),
        )
        return Attention(*(each.mean(dim=1) for each in weights))

    def batch(self, pairs: PairTable) -> LetBatch:
        return self.batch_side_by_side(pairing.side_by_side(pairs, self.recipe))

    def batch_side_by_side(self, texts: Graphs) -> LetBatch:
        return moved(let_batch(texts, self.recipe, self.config), self.device)

    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        return pairing.is_truncated(pairs, self.recipe)

    def batch_logits(self, pairs: PairTable) -> np.ndarray:
        return self.less_unread(super().batch_logits(pairs), pairs)

    def less_unread(self, logits: np.ndarray, pairs: PairTable) -> np.ndarray:
        """Two texts must not match because their difference was cut off."""
        if not self.config.task.tells_matches:
            return logits
        return logits - _UNREAD_DIFFERENCE * pairing.differs_past_the_cut(pairs, self.recipe).astype(
            np.float32
        )

    @classmethod
    def fresh(cls, config: LetConfig, recipe: Recipe) -> Self:
        vectors = read_vectors(Path(config.sememe_vectors)) if config.sememe_vectors else None
        if vectors is not None:
            config = config.model_copy(update={"sememe_width": vectors.matrix.shape[1]})
        model = cls.blank(config, recipe, {}) if config.encoder == BILSTM else super().fresh(config, recipe)
        model._start_sememes(vectors, "the vector file")
        return model

    @classmethod
    def blank(cls, config: LetConfig, recipe: Recipe, saved: EncoderConfig) -> Self:
        if config.encoder != BILSTM:
            return super().blank(config, recipe, saved)
        encoder = BiLstmEncoder(
            vocabulary_size=recipe.tokenizer.vocabulary_size,
            width=config.bilstm_width,
            dropout=config.dropout,
            apart=config.bilstm_apart,
        )
        return cls(config, recipe, encoder)

    def continued(self, config: LetConfig, recipe: Recipe) -> Self:
        return super().continued(config.model_copy(update={"sememe_width": self.config.sememe_width}), recipe)

    def lexicon_weights(self, earlier: Self) -> dict[str, Tensor]:
        """Gives each sememe the vector that it had in `earlier`, going by its name."""
        if self.sememe_embedding is None:
            return {}
        learned = SememeVectors(earlier.recipe.lexicon.sememes, earlier.state_dict()[SEMEME_ROWS].numpy())
        origin, file = "the earlier run", self.config.sememe_vectors
        if file and file != earlier.config.sememe_vectors:
            learned, origin = with_file(learned, Path(file)), f"{origin} or the vector file"
        self._start_sememes(learned, origin)
        return {SEMEME_ROWS: self.sememe_embedding.weight}

    def _start_sememes(self, known: SememeVectors | None, origin: str) -> None:
        if self.sememe_embedding is not None:
            start_sememes(
                self.sememe_embedding.weight, self.recipe, self.encoder.token_embeddings(), known, origin
            )

    @property
    def sememe_embedding(self) -> nn.Embedding | None:
        has_none = self.config.encoder_alone or self.senses.sets is None
        return None if has_none else self.senses.sets.sememes  # type: ignore[union-attr]
