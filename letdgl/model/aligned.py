"""The aligned model: LET's first four stages over texts read apart, and a score that is a sum over words."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from letdgl.config import ModelConfig
from letdgl.graph import schema
from letdgl.graph.arrays import ranges, starts_of
from letdgl.graph.batching import EncoderInput, LatticeBatch, as_indices, encoder_input, lattice_batch, moved
from letdgl.graph.opposites import Opposites, opposites
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.model.base import PairModel
from letdgl.model.choice import SenseChoice
from letdgl.model.costs import AlignedStates, Costs, Reasons
from letdgl.model.encoders import Encoded, Encoder
from letdgl.model.kernels import relations_of
from letdgl.model.operators import AttentivePool

_TOKENS_AT_A_TIME = 768
_SHORTEST_IN_GROUP = 0.7
_TEXT_WEIGHT = 2.0


class TextStates(NamedTuple):
    """What the encoder made of one text."""

    vector: np.ndarray
    tokens: np.ndarray
    """(tokens, 2, width): the mean of all layers, and the last."""


class Unread(NamedTuple):
    groups: list[EncoderInput]
    """Texts of like length."""
    tokens: Tensor
    rows: Tensor
    """Where each token and each text lies among those of all groups."""


class AlignedTexts(NamedTuple):
    encoding: Encoded | Unread
    token_ids: Tensor
    text_of_word: Tensor
    lattices: LatticeBatch


class AlignedBatch(NamedTuple):
    texts: AlignedTexts
    pairs: Opposites


class Aligned(PairModel):
    def __init__(self, config: ModelConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__(config, recipe, encoder)
        self.corrections = recipe.corrections()
        # Every sense here has sememes: a word without any keeps its own state.
        self._lattice_config = config.model_copy(update={"default_sense": False, "senses": True})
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

    def read(self, texts: AlignedTexts) -> AlignedStates:
        encoded = texts.encoding if isinstance(texts.encoding, Encoded) else self._encode(texts.encoding)
        relations = relations_of(texts.lattices.edges, self.kernel)
        in_word = relations[schema.TOKEN_IN_WORD]
        embedded = self.encoder.token_embeddings()[texts.token_ids].float()
        # A sentence encoder's last layer says much the same at every token: good for senses, poor for words.
        blended, last = encoded.tokens.unbind(dim=1)
        tokens = torch.cat([layer_norm(each, each.shape[1:]) for each in (blended, embedded)], dim=1)
        words = self.words(in_word, self.projection(tokens))
        in_context, alone = in_word.mean(blended), in_word.mean(embedded)
        weights, senses = words.new_zeros(0, 1), torch.zeros_like(in_context)
        if self.senses is not None:
            topics = in_word.mean(last.detach())
            contexts = topics + _TEXT_WEIGHT * _mean_of_its_text(topics, texts.text_of_word)
            weights, senses = self.senses.choose(relations, texts.lattices.senses, contexts)
            words = self.senses(relations, texts.lattices.senses, words, weights)
        # ALBERT's and ELECTRA's embeddings are narrower than their states.
        alone = nn.functional.pad(alone, (0, in_context.shape[1] - alone.shape[1]))
        views = normalize(torch.stack([in_context, alone, senses], dim=1), dim=-1)
        return AlignedStates(normalize(encoded.rows, dim=-1), words, views, weights.squeeze(-1))

    def compare(self, states: AlignedStates, pairs: Opposites) -> Tensor:
        return self.reasons(states, pairs).logits(pairs)

    def reasons(self, states: AlignedStates, pairs: Opposites) -> Reasons:
        return self.costs(states, pairs, self.kernel)

    def batch(self, pairs: PairTable) -> AlignedBatch:
        graphs = pairs.graphs
        ids = graphs.nodes[schema.TOKEN]["id"]
        encoding: Encoded | Unread
        if any(states is None for states in graphs.states):
            encoding = self._unread(ids, graphs.count(schema.TOKEN))
        else:
            vectors, tokens = zip(*graphs.states, strict=True)
            encoding = Encoded(
                torch.from_numpy(np.vstack(tokens)).float(), torch.from_numpy(np.stack(vectors))
            )
        lattices = lattice_batch(graphs, self._lattice_config)
        texts = AlignedTexts(encoding, as_indices(ids), as_indices(graphs.owner(schema.WORD)), lattices)
        return moved(AlignedBatch(texts, opposites(pairs, self.recipe, self.corrections)), self.device)

    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        return pairs.graphs.truncated[pairs.members].any(axis=1)

    def prepared(self, pairs: PairTable) -> PairTable:
        return replace(pairs, graphs=self.with_states(pairs.graphs))

    def with_states(
        self, graphs: TextGraphs, advance: Callable[[int], None] = lambda _: None, *, halved: bool = False
    ) -> TextGraphs:
        """The graphs, with the encoder's states for each text that had none. Kept ones are best `halved`."""
        states, counts = graphs.states.copy(), graphs.count(schema.TOKEN)
        rows = np.flatnonzero([each is None for each in states])
        ids = graphs.nodes[schema.TOKEN]["id"][ranges(starts_of(counts)[rows], counts[rows])]
        for row, found in zip(
            rows, self.encode_apart(ids, counts[rows], advance, halved=halved), strict=True
        ):
            states[row] = found
        return replace(graphs, states=states)

    @torch.no_grad()
    def encode_apart(
        self,
        ids: np.ndarray,
        counts: np.ndarray,
        advance: Callable[[int], None] = lambda _: None,
        *,
        halved: bool = False,
    ) -> list[TextStates]:
        """The states, without dropout, of texts whose token `ids` lie one after another."""
        self.encoder.eval()
        found: dict[int, TextStates] = {}
        starts = starts_of(counts)
        for rows in _groups(counts):
            encoded = self.encoder(moved(self._input(ids, starts[rows], counts[rows]), self.device))
            tokens = np.split(
                (encoded.tokens.half() if halved else encoded.tokens).cpu().numpy(),
                np.cumsum(counts[rows])[:-1],
            )
            found |= dict(
                zip(rows.tolist(), map(TextStates, encoded.rows.cpu().numpy(), tokens), strict=True)
            )
            advance(len(rows))
        return [found[row] for row in range(len(counts))]

    def _encode(self, unread: Unread) -> Encoded:
        # Autocast keeps the weights that it has cast until its outermost block ends.
        with torch.autocast(self.device.type, enabled=False):
            tokens, rows = zip(*map(self.encoder, unread.groups), strict=True)
        return Encoded(torch.cat(tokens)[unread.tokens], torch.cat(rows)[unread.rows])

    def _unread(self, ids: np.ndarray, counts: np.ndarray) -> Unread:
        groups, starts = _groups(counts), starts_of(counts)
        order = np.concatenate(groups)
        return Unread(
            [self._input(ids, starts[rows], counts[rows]) for rows in groups],
            as_indices(np.argsort(ranges(starts[order], counts[order]))),
            as_indices(np.argsort(order)),
        )

    def _input(self, ids: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> EncoderInput:
        return encoder_input(
            ids[ranges(starts, counts)], counts, self.recipe.tokenizer.template, paired=False
        )


def _groups(counts: np.ndarray) -> list[np.ndarray]:
    """Rows of like length, longest first, so that little of the encoder's work is padding."""
    rows = np.argsort(-counts, kind="stable")
    lengths, groups, start = counts[rows] + 2, [], 0
    while start < len(rows):
        most = lengths[start : start + max(_TOKENS_AT_A_TIME // lengths[start], 1)]
        size = int((most >= _SHORTEST_IN_GROUP * lengths[start]).sum())
        groups.append(rows[start : start + size])
        start += size
    return groups


def _mean_of_its_text(words: Tensor, text_of_word: Tensor) -> Tensor:
    sizes = torch.bincount(text_of_word).unsqueeze(-1)
    return (words.new_zeros(len(sizes), words.shape[1]).index_add(0, text_of_word, words) / sizes)[
        text_of_word
    ]
