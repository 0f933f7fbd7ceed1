"""All of the aligned model that needs no torch, which its exported form shares."""

from abc import abstractmethod
from collections import ChainMap
from collections.abc import Iterable, MutableMapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import length_groups, ranges, starts_of
from letdgl.graph.batching import Array, EncoderInput, LatticeBatch, as_indices, lattice_batch
from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs
from letdgl.models.aligned.alignment import AlignmentBatch, alignment_batch
from letdgl.models.aligned.config import AlignedConfig
from letdgl.models.aligned.explanation import explain
from letdgl.models.aligned.words.features import TextFeatures, text_features
from letdgl.models.aligned.words.reading import as_read
from letdgl.models.aligned.words.replacements import Replaced, replaced_words
from letdgl.models.explanation import Explanation
from letdgl.models.scorer import SCORING_BATCH_SIZE, Scorer
from letdgl.progress import Advance, no_progress

_TOKENS_AT_A_TIME = 768
_PAIRS_AT_A_TIME = 2000
_TOKENS_OF_A_WORD = 6
_KEPT_WORDS = 2**14
_WORD_PAIRS_AT_A_TIME = 30_000


class TextStates(NamedTuple):
    """What the encoder made of one text or, one after another, of several."""

    tokens: Array  # (tokens, 2, width): the mean of all layers, and the last
    vector: Array


class Unread(NamedTuple):
    groups: list[EncoderInput]  # texts of like length
    tokens: Array
    rows: Array  # where each token and each text lies among those of all groups


class AlignedTexts(NamedTuple):
    encoding: TextStates | Unread
    token_ids: Array
    text_of_word: Array
    lattices: LatticeBatch


class AlignedBatch(NamedTuple):
    texts: AlignedTexts
    pairs: AlignmentBatch


class ModelOutput(NamedTuple):
    logits: Array
    bases: Array  # for each pair
    costs: Array  # for each use
    alignment: Array  # for each edge of OPPOSITE
    sense_weights: Array


class BiEncoder(Scorer):
    """A model whose encoder reads each text by itself."""

    config: AlignedConfig
    known_texts: MutableMapping[str, TextStates] | None = None
    """What the encoder made of the texts that were read ahead."""

    @abstractmethod
    def encode(self, rows: EncoderInput) -> TextStates: ...

    @abstractmethod
    def score(self, batch: AlignedBatch) -> ModelOutput: ...

    def logits(
        self, pairs: PairTable, *, batch_size: int = SCORING_BATCH_SIZE, advance: Advance = no_progress
    ) -> np.ndarray:
        """A part at a time bounds the states in memory. Its batches can be larger, as the encoder has run."""
        logits = np.zeros(len(pairs), np.float32)
        for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
            rows = range(len(pairs))[start : start + _PAIRS_AT_A_TIME]
            model, part = self.prepared(pairs.take(rows))
            logits[rows] = Scorer.logits(model, part, batch_size=4 * batch_size, advance=advance)
        return logits

    def batches(self, pairs: PairTable, batch_size: int) -> Iterable[np.ndarray]:
        """Memory grows with the square of a pair's length, so long pairs go a few at a time."""
        word_pairs = pairs.graphs.count(schema.WORD)[pairs.members].max(axis=1) ** 2
        rows = np.argsort(-word_pairs, kind="stable")
        while len(rows):
            size = min(max(_WORD_PAIRS_AT_A_TIME // int(word_pairs[rows[0]]), 1), batch_size)
            yield rows[:size]
            rows = rows[size:]

    def batch_logits(self, pairs: PairTable) -> np.ndarray:
        """This model and the pairs must have come from `prepared`."""
        return self.score(self.arrays(pairs)).logits

    def text_vectors(self, graphs: TextGraphs) -> np.ndarray:
        assert self.known_texts is not None
        return np.stack([self.known_texts[text].vector for text in graphs.texts])

    def explain(self, pair: PairTable, typed: tuple[str, str], threshold: float) -> Explanation:
        return explain(self, pair, typed, threshold)

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        return self.unit_vectors(words, _TOKENS_OF_A_WORD)

    def unit_vectors(self, texts: Sequence[str], most_tokens: int) -> np.ndarray:
        """Gives the encoder's vector for each normalised text."""
        tokenizer = self.recipe.tokenizer
        # A text that gives no token is read as the padding token.
        ids = [
            [token.id for token in tokenizer.tokenize(text)[:most_tokens]] or [tokenizer.template.pad]
            for text in texts
        ]
        states = self.encode_apart(np.concatenate(ids), np.array([len(each) for each in ids]))
        vectors = np.stack([each.vector for each in states])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)

    def prepared(self, pairs: PairTable) -> tuple[Self, PairTable]:
        """Gives a model that has read the texts, and the pairs as it has read them."""
        model, pairs = self.remembering(), self.as_read(pairs)
        model.read_ahead(pairs.graphs)
        return model, pairs

    def remembering(self) -> Self:
        model = copy(self)
        model.kept_words, model.known_texts = self.kept_words, ChainMap({}, self.known_texts or {})
        return model

    def as_read(self, pairs: PairTable) -> PairTable:
        return as_read(pairs, self.recipe) if self.config.word_knowledge else pairs

    def compared(self, pairs: PairTable) -> tuple[list[TextFeatures], list[Replaced | None]]:
        """Gives what is known of each text, and the word that decides each pair."""
        texts = text_features(pairs.graphs, self.recipe, word_knowledge=self.config.word_knowledge)
        if not self.config.word_knowledge:
            return texts, [None] * len(pairs)
        return texts, replaced_words(pairs, texts, self.recipe.lexicon, self.kept_word_vectors)

    @cached_property
    def kept_words(self) -> dict[str, np.ndarray] | None:
        """Gives the vectors of recent words. It is None while the encoder learns."""
        return {}

    def kept_word_vectors(self, words: Sequence[str]) -> np.ndarray:
        kept = {} if self.kept_words is None else self.kept_words
        found = {word: vector for word in words if (vector := kept.get(word)) is not None}
        if new := [word for word in words if word not in found]:
            if len(kept) > _KEPT_WORDS:
                kept.clear()
            found |= zip(new, self.word_vectors(new), strict=True)
            kept |= found
        return np.stack([found[word] for word in words])

    def arrays(self, pairs: PairTable) -> AlignedBatch:
        graphs = pairs.graphs
        ids = graphs.nodes[schema.TOKEN]["id"]
        encoding: TextStates | Unread
        if self.known_texts is None:
            encoding = self._unread(ids, graphs.count(schema.TOKEN))
        else:
            tokens, vectors = zip(*(self.known_texts[text] for text in graphs.texts), strict=True)
            encoding = TextStates(np.concatenate(tokens), np.stack(vectors))
        lattices = lattice_batch(graphs, neighbours=self.config.neighbours)
        texts = AlignedTexts(encoding, as_indices(ids), as_indices(graphs.owner(schema.WORD)), lattices)
        return AlignedBatch(
            texts, alignment_batch(pairs, *self.compared(pairs), self.recipe, self.corrections)
        )

    def read_ahead(self, graphs: TextGraphs, advance: Advance = no_progress, *, halved: bool = False) -> None:
        assert self.known_texts is not None
        new = {text: row for row, text in enumerate(graphs.texts) if text not in self.known_texts}
        rows, counts = np.fromiter(new.values(), int), graphs.count(schema.TOKEN)
        ids = graphs.nodes[schema.TOKEN]["id"][ranges(starts_of(counts)[rows], counts[rows])]
        self.known_texts.update(
            zip(new, self.encode_apart(ids, counts[rows], advance, halved=halved), strict=True)
        )

    def encode_apart(
        self,
        ids: np.ndarray,
        counts: np.ndarray,
        advance: Advance = no_progress,
        *,
        halved: bool = False,
    ) -> list[TextStates]:
        """Gives the states of texts whose token `ids` lie one after another."""
        found: dict[int, TextStates] = {}
        starts = starts_of(counts)
        for rows in _groups(counts):
            tokens, vectors = self.encode(self._input(ids, starts[rows], counts[rows]))
            by_text = np.split(tokens.astype(np.float16) if halved else tokens, np.cumsum(counts[rows])[:-1])
            found |= dict(zip(rows.tolist(), map(TextStates, by_text, vectors), strict=True))
            advance(len(rows))
        return [found[row] for row in range(len(counts))]

    def _unread(self, ids: np.ndarray, counts: np.ndarray) -> Unread:
        groups, starts = _groups(counts), starts_of(counts)
        order = np.concatenate(groups)
        return Unread(
            [self._input(ids, starts[rows], counts[rows]) for rows in groups],
            as_indices(np.argsort(ranges(starts[order], counts[order]))),
            as_indices(np.argsort(order)),
        )

    def _input(self, ids: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> EncoderInput:
        return self.encoder_rows(ids[ranges(starts, counts)], counts)


def _groups(counts: np.ndarray) -> list[np.ndarray]:
    return length_groups(counts + 2, max_tokens=_TOKENS_AT_A_TIME)  # with the special tokens
