"""The aligned model: LET's first four stages over texts read apart, and a score that is a sum over words."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from letdgl.cache.corpus import Corpus
from letdgl.graph import schema
from letdgl.graph.batching import EncoderInput, from_onnx_inputs
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.models.aligned.alignment import AlignmentBatch
from letdgl.models.aligned.bi_encoder import (
    AlignedBatch,
    AlignedTexts,
    BiEncoder,
    ModelOutput,
    TextStates,
    Unread,
)
from letdgl.models.aligned.calibration import scale_factor
from letdgl.models.aligned.config import AlignedConfig, AlignedTrainingConfig
from letdgl.models.aligned.costs import AlignedStates, Costs
from letdgl.models.aligned.exported import head_inputs
from letdgl.models.aligned.senses import SenseChoice
from letdgl.models.base import PairModel, Traceable, moved
from letdgl.models.encoders import Encoder, pretrained_encoder
from letdgl.models.layers.kernels import Kernel, relations_of, sum_by
from letdgl.models.layers.operators import AttentivePool
from letdgl.models.layers.sememe_sets import SEMEME_ROWS, name_tokens
from letdgl.models.samples import example_pairs
from letdgl.models.scorer import HEAD
from letdgl.progress import progress

_TEXT_WEIGHT = 2.0
_MARGIN_OF_ITSELF = 0.01


class Aligned(BiEncoder, PairModel):
    config: AlignedConfig
    works_untrained = True

    def __init__(self, config: AlignedConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__(config, recipe, encoder)
        self.projection = nn.Sequential(
            nn.Dropout(config.dropout),
            nn.Linear(encoder.width + encoder.token_embeddings().shape[1], config.width),
        )
        self.words = AttentivePool(width=config.width)
        n_sememes = len(recipe.lexicon.sememes)
        self.senses = (
            SenseChoice(config, n_sememes=n_sememes, encoder_width=encoder.width) if config.senses else None
        )
        self.costs = Costs(config)

    @property
    def device(self) -> torch.device:
        return self.costs.base.device

    def train(self, mode: bool = True) -> Self:
        """The encoder's dropout stays off: it is slow, and would set a text apart from itself."""
        super().train(mode)
        self.encoder.eval()
        return self

    def read(self, texts: AlignedTexts) -> AlignedStates:
        return self.read_embedded(texts, self._embedded(texts), self.kernel)

    def read_embedded(self, texts: AlignedTexts, embedded: Tensor, kernel: Kernel) -> AlignedStates:
        encoded = texts.encoding if isinstance(texts.encoding, TextStates) else self._encode(texts.encoding)
        relations = relations_of(texts.lattices.edges, kernel)
        in_word = relations[schema.TOKEN_IN_WORD]
        # A sentence encoder's last layer says much the same at every token: good for senses, poor for words.
        blended, last = encoded.tokens[:, 0].float(), encoded.tokens[:, 1].detach().float()
        tokens = torch.cat([layer_norm(each, each.shape[1:]) for each in (blended, embedded)], dim=1)
        words = self.words(in_word, self.projection(tokens))
        in_context, alone = in_word.mean(blended), in_word.mean(embedded)
        weights, senses = words.new_zeros(0, 1), torch.zeros_like(in_context)
        if self.senses is not None:
            topics = in_word.mean(last)
            of_texts = _mean_of_its_text(topics, texts.text_of_word, encoded.vector.shape[0])
            weights, senses = self.senses.choose(
                relations, texts.lattices.senses, topics + _TEXT_WEIGHT * of_texts
            )
            words = self.senses(relations, texts.lattices.senses, words, weights)
        # ALBERT's and ELECTRA's embeddings are narrower than their states.
        alone = nn.functional.pad(alone, (0, in_context.shape[1] - alone.shape[1]))
        views = torch.stack([normalize(each, dim=-1) for each in (in_context, alone, senses)], dim=1)
        return AlignedStates(normalize(encoded.vector, dim=-1), words, views, weights.squeeze(-1))

    def compare(self, states: AlignedStates, pairs: AlignmentBatch) -> Tensor:
        return self.costs(states, pairs, self.kernel).logits

    def batch(self, pairs: PairTable) -> AlignedBatch:
        return moved(self.arrays(pairs), self.device)

    @torch.no_grad()
    def encode(self, rows: EncoderInput) -> TextStates:
        # Not `scoring`, as a training asks for words' vectors between its steps.
        encoder = self.encoder.eval() if self.encoder.training else self.encoder
        return TextStates(*(each.cpu().numpy() for each in encoder(moved(rows, self.device))))

    @torch.no_grad()
    def score(self, batch: AlignedBatch) -> ModelOutput:
        texts, pairs = moved(batch, self.scoring().device)
        output = self.costs(self.read(texts), pairs, self.kernel)
        return ModelOutput(*(each.cpu().numpy() for each in output))

    @classmethod
    def fresh(cls, config: AlignedConfig, recipe: Recipe) -> Self:
        model = cls(config, recipe, pretrained_encoder(config, recipe, pooled=True))
        model._encode_sememes()
        model.costs.rescale(scale_factor(model))
        return model

    def lexicon_weights(self, earlier: Self) -> dict[str, Tensor]:
        if self.senses is None or self.recipe.lexicon.sememes == earlier.recipe.lexicon.sememes:
            return {}
        self._encode_sememes()
        return {SEMEME_ROWS: self.senses.sets.sememes.weight}

    def make_room_to_learn(self, n_steps: int) -> None:
        if self._tunes_encoder():
            self.costs.trust_the_encoder()
        else:
            self.costs.make_room_to_learn(n_steps)

    def _tunes_encoder(self) -> bool:
        return any(each.requires_grad for each in self.encoder.parameters())

    def highest_threshold(self) -> float:
        """A text matches itself, at the base."""
        return (self.costs.base - _MARGIN_OF_ITSELF).sigmoid().item()

    def start_training(self, training: AlignedTrainingConfig) -> None:
        self.encoder.requires_grad_(training.tune_encoder)
        self.kept_words = None if training.tune_encoder else {}
        # Most of a multilingual encoder is rows that no step would touch.
        self.encoder.token_embeddings().requires_grad_(False)

    def prepare_for_training(self, corpora: Sequence[Corpus]) -> list[Corpus]:
        """A frozen encoder reads each text once, for all epochs."""
        corpora = [corpus.mapped(self.as_read) for corpus in corpora]
        if not self._tunes_encoder():
            self.known_texts = {}
            texts = {text for corpus in corpora for table in corpus.tables() for text in table.graphs.texts}
            with progress("Encoding", len(texts), unit="texts") as advance:
                for table in (table for corpus in corpora for table in corpus.tables()):
                    self.read_ahead(table.graphs, advance, halved=True)
        return corpora

    def heads(self) -> dict[str, Traceable]:
        """DGL's operations cannot be traced, so this takes the plain torch kernel."""
        example, check = self._example_batch(n_pairs=3), self._example_batch(n_pairs=1)

        def forward(given: dict[str, Tensor]) -> Sequence[Tensor]:
            texts, pairs = from_onnx_inputs(example, given)
            return self.costs(self.read_embedded(texts, given["embedded"], "torch"), pairs, "torch")

        embeddings = self.encoder.token_embeddings().detach().numpy()
        return {HEAD: Traceable(forward, head_inputs(example, embeddings), head_inputs(check, embeddings))}

    def _example_batch(self, *, n_pairs: int) -> AlignedBatch:
        model, pairs = self.prepared(example_pairs(self.recipe, n_pairs))
        return model.arrays(pairs)

    @torch.no_grad()
    def _encode_sememes(self) -> None:
        if self.senses is None or not self.recipe.lexicon.sememes:
            return
        # A name that gives no token is read as the padding token.
        names = [ids or [self.recipe.tokenizer.template.pad] for ids in name_tokens(self.recipe)]
        states = self.encode_apart(np.concatenate(names), np.array([len(ids) for ids in names]))
        vectors = np.stack([each.tokens[:, -1].mean(axis=0) for each in states])
        vectors -= vectors.mean(axis=0)
        self.senses.sets.sememes.weight.copy_(torch.from_numpy(vectors / max(vectors.std(), 1e-12)))

    def _embedded(self, texts: AlignedTexts) -> Tensor:
        return self.encoder.token_embeddings()[texts.token_ids].float()

    def _encode(self, unread: Unread) -> TextStates:
        # Autocast keeps the weights that it has cast until its outermost block ends.
        with torch.autocast(self.device.type, enabled=False):
            tokens, rows = zip(*map(self.encoder, unread.groups), strict=True)
        return TextStates(
            torch.cat(tokens).index_select(0, unread.tokens), torch.cat(rows).index_select(0, unread.rows)
        )


def _mean_of_its_text(words: Tensor, text_of_word: Tensor, n_texts: int) -> Tensor:
    sums, sizes = (sum_by(text_of_word, each, n_texts) for each in (words, torch.ones_like(words[:, :1])))
    return (sums / sizes).index_select(0, text_of_word)
