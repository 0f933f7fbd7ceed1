"""The aligned model: LET's first four stages over texts read apart, and a score that is a sum over words."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from letdgl.config import ModelConfig
from letdgl.graph import schema
from letdgl.graph.batching import EncoderInput
from letdgl.graph.opposites import Opposites
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.model.apart import AlignedBatch, AlignedTexts, ApartModel, TextStates, Unread, Verdicts
from letdgl.model.base import PairModel, moved
from letdgl.model.choice import SenseChoice
from letdgl.model.costs import AlignedStates, Costs
from letdgl.model.encoders import Encoder
from letdgl.model.kernels import Kernel, relations_of, sum_by
from letdgl.model.operators import AttentivePool

_TEXT_WEIGHT = 2.0
_PAIRS_WORTH_A_GRAPH = 6
"""For fewer, as in one FAQ query, making DGL's graphs takes longer than the work on them."""


class Aligned(ApartModel, PairModel):
    def __init__(self, config: ModelConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__(config, recipe, encoder)
        self.corrections = recipe.corrections()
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

    def compare(self, states: AlignedStates, pairs: Opposites) -> Tensor:
        return self.costs(states, pairs, self.kernel).logits

    def batch(self, pairs: PairTable) -> AlignedBatch:
        return moved(self.arrays(pairs), self.device)

    @torch.no_grad()
    def encode(self, rows: EncoderInput) -> TextStates:
        return TextStates(*(each.cpu().numpy() for each in self.scoring().encoder(moved(rows, self.device))))

    @torch.no_grad()
    def judge(self, batch: AlignedBatch) -> Verdicts:
        texts, pairs = moved(batch, self.scoring().device)
        kernel = self.kernel if len(pairs.members) > _PAIRS_WORTH_A_GRAPH else "torch"
        verdicts = self.costs(self.read_embedded(texts, self._embedded(texts), kernel), pairs, kernel)
        return Verdicts(*(each.cpu().numpy() for each in verdicts))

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
