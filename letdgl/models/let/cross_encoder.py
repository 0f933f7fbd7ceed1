"""All of the paper's model that needs no torch, which its exported form shares."""

from abc import abstractmethod

import numpy as np

from letdgl.errors import NoExplanation
from letdgl.graph import pairing
from letdgl.graph.batching import EncoderInput
from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs
from letdgl.models.explanation import Explanation
from letdgl.models.let.batching import encoder_rows
from letdgl.models.let.config import LetConfig
from letdgl.models.let.explanation import Attention, explain
from letdgl.models.scorer import Scorer

_UNREAD_DIFFERENCE = 20


class CrossEncoder(Scorer):
    """A model whose encoder reads both texts at once. Its methods take texts that lie side by side."""

    config: LetConfig

    @abstractmethod
    def read_logits(self, texts: TextGraphs) -> np.ndarray:
        """Gives the logits of what is read of each pair."""

    @abstractmethod
    def attention(self, texts: TextGraphs) -> Attention: ...

    def batch_logits(self, pairs: PairTable) -> np.ndarray:
        return self.less_unread(self.read_logits(pairing.side_by_side(pairs, self.recipe)), pairs)

    def less_unread(self, logits: np.ndarray, pairs: PairTable) -> np.ndarray:
        """Two texts must not match because their difference was cut off."""
        if not self.config.task.tells_matches:
            return logits
        return logits - np.float32(_UNREAD_DIFFERENCE) * pairing.differs_past_the_cut(pairs, self.recipe)

    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        return pairing.is_truncated(pairs, self.recipe)

    def encoder_rows(self, ids: np.ndarray, counts: np.ndarray) -> EncoderInput:
        return encoder_rows(ids, counts, self.recipe, self.config)

    def explain(self, pair: PairTable, typed: tuple[str, str], threshold: float) -> Explanation:
        if self.config.encoder_alone:
            raise NoExplanation(
                "This run is the encoder alone: it has no words, senses or matching to explain."
            )
        return explain(self, pair, threshold)
