"""The paper's model, which puts its six stages together."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.config import BILSTM, validated
from letdgl.errors import ConversionError, LetdglError
from letdgl.graph import schema
from letdgl.graph.backend import DGLGraph
from letdgl.graph.heterographs import arrays_of, pair_graph
from letdgl.graph.pairing import side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Graphs, TextGraphs
from letdgl.lexicon.vectors import SememeVectors, read_vectors
from letdgl.models.base import PairModel, Traceable, moved
from letdgl.models.encoders import Encoded, Encoder, EncoderConfig
from letdgl.models.layers.dropout import quicken_dropout
from letdgl.models.layers.kernels import Relations, relations_of
from letdgl.models.layers.operators import AttentivePool
from letdgl.models.layers.sememe_sets import SEMEME_ROWS
from letdgl.models.let.annotations import Annotations
from letdgl.models.let.attention import attention_in
from letdgl.models.let.batching import encoder_batch, layers_batch, text_of
from letdgl.models.let.bilstm import BiLstmEncoder
from letdgl.models.let.classifier import Classifier
from letdgl.models.let.config import LetConfig, LetTrainingConfig
from letdgl.models.let.cross_encoder import CrossEncoder
from letdgl.models.let.explanation import Attention
from letdgl.models.let.mark_embeddings import MarkEmbeddings
from letdgl.models.let.matching import Matching
from letdgl.models.let.sagt import SaGT
from letdgl.models.let.sememe_vectors import start_sememes, with_file
from letdgl.models.let.senses import Senses
from letdgl.models.let.states import LetStates, TextInput
from letdgl.models.let.tracing import traceable_heads
from letdgl.models.own import config_of


class Let(CrossEncoder, PairModel):
    """LET (Lyu et al., AAAI 2021) gives each pair a logit that its two texts mean the same.

    Its stages are `encoder`, `words`, `annotations`, `senses`, `sagt`, `matching` and `classifier`.
    Every command calls `forward` with one batched heterograph, as a loop of one's own does. `encode` runs
    stage 1, `read` stages 2 to 4, and `compare` stages 5 and 6. docs/model.md has the equations.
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
        self.marks = MarkEmbeddings(encoder.token_embeddings()) if config.marks else None
        quicken_dropout(self)

    @classmethod
    def for_dataset(cls, dataset: Any, **settings: Any) -> Self:
        """Makes a new model for a dataset's recipe and task.

        Args:
            dataset: A `GraphDataset`, or a subset of one.
            **settings: Keys of a config's `[model]` section. The `encoder` is by default the cache's.
        """
        while hasattr(dataset, "dataset"):  # as DGL's and torch's subsets have
            dataset = dataset.dataset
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

    def forward(self, graph: DGLGraph) -> Tensor:
        """Scores a batch of pairs.

        Args:
            graph: The batch, as `collate` makes it. It stays on the CPU when the model is on a GPU.

        Returns:
            The logits, of shape (pairs,), or (pairs, classes) for a task of classes.
        """
        texts = self.text_input(graph)
        return self.compare(self.read(texts), texts.relations)

    def encode(self, pairs: Graphs, texts: Sequence[Sequence[str]] | None) -> Encoded:
        """Runs stage 1, in which the encoder gives each token a state."""
        batch = encoder_batch(pairs, texts, self.recipe, self.config, may_share=not self.training)
        rows, marks, n_copies = moved(batch, self.device)
        embedded = None if self.marks is None else self.marks(rows, marks, self.encoder.token_embeddings())
        encoded = self.encoder(rows, embedded)
        return encoded if n_copies == 1 else Encoded(*(each.repeat(n_copies, 1) for each in encoded))

    def read(self, texts: TextInput) -> LetStates:
        """Runs stages 2 to 4. Stage 2 pools each word's tokens into a state, of shape (words, width)."""
        encoded, relations = texts.encoded, texts.relations
        if texts.senses is None:
            return LetStates(encoded.rows, encoded.tokens, None)
        tokens = self.projection(encoded.tokens)
        words = self.words(relations[schema.TOKEN_IN_WORD], tokens)
        words = self.annotations(relations, words, texts.annotations)
        senses = self.senses(relations, texts.senses)
        return LetStates(encoded.rows, tokens, self.sagt(relations, words, senses))

    def compare(self, states: LetStates, pairs: Relations) -> Tensor:
        """Runs stages 5 and 6."""
        if states.lattices is None:
            return self.classifier(states.pairs)
        return self.classifier(states.pairs, self.matching(pairs, states.tokens, states.lattices.words))

    def text_input(self, graph: DGLGraph) -> TextInput:
        """Encodes the graph's tokens, and derives the relations that the later stages need."""
        pairs = arrays_of(graph)
        _check_texts(pairs, graph.batch_size)
        encoded = self.encode(pairs, getattr(graph, "texts", None))
        if self.config.encoder_alone:
            return TextInput(encoded, {}, None, {})
        batch = moved(layers_batch(pairs, self.config), self.device)
        # A stage may write features into a relation's graph, and the caller's must stay as it is.
        own = graph.local_var()
        views = {
            kind: partial(own.__getitem__, kind)
            for kind in (graph.canonical_etypes if graph.device == self.device else ())
            if not (self.config.has_default_sense and schema.SENSE in kind[::2])
        }
        features = graph.nodes[schema.WORD].data
        annotations = {
            name: features[name].to(self.device) for name in features if name not in pairs.nodes[schema.WORD]
        }
        return TextInput(encoded, relations_of(batch.edges, self.kernel, views), batch.senses, annotations)

    def batch(self, pairs: PairTable) -> DGLGraph:
        return pair_graph(side_by_side(pairs, self.recipe))

    @torch.no_grad()
    def read_logits(self, texts: TextGraphs) -> np.ndarray:
        return self.scoring()(pair_graph(texts)).cpu().numpy()

    @torch.no_grad()
    def attention(self, texts: TextGraphs) -> Attention:
        return attention_in(self.scoring(), pair_graph(texts))

    def start_training(self, training: LetTrainingConfig) -> None:
        """Marks are added to the embeddings, and so need gradients through all layers."""
        self.encoder.freeze_layers(0 if self.config.marks else training.frozen_layers)

    def heads(self) -> dict[str, Traceable]:
        untraced = ("forward", "text_input", "encode")
        if any(getattr(type(self), name) is not getattr(Let, name) for name in untraced):
            raise ConversionError(
                f"The model {self.config.kind} has a `forward` of its own, which takes a DGL graph and so "
                "cannot be exported. Replace one of its stages instead."
            )
        return traceable_heads(self)

    def exported_embeddings(self) -> np.ndarray:
        """The marks' vectors follow the tokens'."""
        tokens = super().exported_embeddings()
        return tokens if self.marks is None else np.vstack([tokens, self.marks.vectors.detach().numpy()])

    def needs_exact_embeddings(self) -> bool:
        """Rounded ones round BERT's states differently in int8, and change one decision in fifty."""
        return self.encoder.is_pretrained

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


def _check_texts(pairs: Graphs, batch_size: int) -> None:
    """DGL's transforms may lose a batch's sizes, which then counts as one graph."""
    sides = pairs.nodes[schema.TOKEN].get("side", np.zeros(0))
    n_texts = text_of(pairs, schema.TOKEN)[-1] + 1 if len(sides) and sides[0] == 0 else 1
    if n_texts % 2 or batch_size not in (1, n_texts // 2):
        raise LetdglError(
            "Each pair's graph needs tokens of both texts, with their `side`. Take the graphs from a "
            "GraphDataset or a GraphBuilder, and let no transform drop or reorder tokens."
        )
