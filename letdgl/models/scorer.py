"""What every model can be asked, in torch or exported. This module needs no torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from copy import copy
from typing import Self

import numpy as np

from letdgl.config import ModelConfig
from letdgl.errors import NoExplanation
from letdgl.graph.arrays import length_groups
from letdgl.graph.batching import EncoderInput, encoder_input
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import TOKEN
from letdgl.graph.texts import TextGraphs
from letdgl.lexicon.corrections import Corrections
from letdgl.models.explanation import Explanation
from letdgl.progress import Advance, no_progress, stop_if_abandoned

SCORING_BATCH_SIZE = 32
HEAD = "head"
"""The name under which an export holds the layers above the encoder."""
_NGRAM_VECTOR_WIDTH = 512
BatchScorer = Callable[[np.ndarray], np.ndarray]
BatchLogits = Generator[np.ndarray, None, None]


class Scorer(ABC):
    config: ModelConfig
    recipe: Recipe
    corrections: Corrections

    @property
    @abstractmethod
    def device(self) -> object: ...

    @abstractmethod
    def batch_logits(self, pairs: PairTable) -> np.ndarray:
        """Gives the logits of one batch of pairs."""

    def logits(
        self, pairs: PairTable, *, batch_size: int = SCORING_BATCH_SIZE, advance: Advance = no_progress
    ) -> np.ndarray:
        """Gives the logits of any number of pairs, in their order."""
        logits, batches = self.no_logits(len(pairs)), list(self.batches(pairs, batch_size))
        with closing(self.over_batches(lambda rows: self.batch_logits(pairs.take(rows)), batches)) as found:
            for rows in batches:
                stop_if_abandoned()
                logits[rows] = next(found)
                advance(len(rows))
        return logits

    def over_batches(self, score: BatchScorer, batches: Sequence[np.ndarray]) -> BatchLogits:
        """Gives each batch's logits in turn."""
        yield from map(score, batches)

    def no_logits(self, n_pairs: int) -> np.ndarray:
        """Gives zeros in the shape of so many pairs' logits."""
        n_outputs = self.config.task.n_outputs
        return np.zeros((n_pairs, n_outputs) if n_outputs > 1 else n_pairs, np.float32)

    def batches(self, pairs: PairTable, batch_size: int) -> Iterable[np.ndarray]:
        """Gives the rows of each batch."""
        return length_groups(pairs.count(TOKEN), max_rows=batch_size)

    def probabilities(self, pairs: PairTable, *, advance: Advance = no_progress) -> np.ndarray:
        """Gives the task's scores, which for grades are grades."""
        return self.config.task.scores(self.logits(pairs, advance=advance))

    def is_truncated(self, pairs: PairTable) -> np.ndarray:
        """Gives, for each pair, whether the model reads only a part of it."""
        return pairs.graphs.truncated[pairs.members].any(axis=1)

    def encoder_rows(self, ids: np.ndarray, counts: np.ndarray) -> EncoderInput:
        """Gives texts, whose token `ids` lie one after another, as the rows that the encoder reads."""
        return encoder_input(ids, counts, self.recipe.tokenizer.template, paired=False)

    def as_read(self, pairs: PairTable) -> PairTable:
        """Gives the pairs as the model reads them. `logits` does this itself."""
        return pairs

    def remembering(self) -> Self:
        """Gives a model with these weights, which keeps what it reads ahead until it is dropped."""
        return self

    def read_ahead(self, graphs: TextGraphs, advance: Advance = no_progress, *, halved: bool = False) -> None:
        """Keeps what a `remembering` model makes of each text alone, in fp16 if `halved`."""
        return

    def text_vectors(self, graphs: TextGraphs) -> np.ndarray:
        """Gives a vector for each text that was read ahead, by which likely matches are found."""
        from letdgl.text.ngrams import CharNgrams  # it needs SciPy, and scoring does not

        ngrams = CharNgrams(list(map(self.recipe.normalise, graphs.texts)), idf=False)
        return ngrams.folded(_NGRAM_VECTOR_WIDTH)

    def explain(self, pair: PairTable, typed: tuple[str, str], threshold: float) -> Explanation:
        """Explains the one pair of a table, whose `typed` texts the corrections may have respelt."""
        raise NoExplanation(f"The {self.config.kind} model gives no explanation.")

    def with_corrections(self, corrections: Corrections) -> Self:
        """Gives a model that shares these weights."""
        model = copy(self)
        model.corrections = corrections
        return model
