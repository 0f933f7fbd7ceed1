"""Stage 4, the semantic-aware graph transformer: senses read the lattice, then words read their senses."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from letdgl.graph import schema
from letdgl.models.layers.kernels import Relations
from letdgl.models.layers.operators import MultiDimGAT
from letdgl.models.let.config import LetConfig


class Lattices(NamedTuple):
    """Holds the states of the words and the senses after stage 4."""

    words: Tensor
    senses: Tensor
    choosers: Tensor  # the words as they were when they last attended to their senses


class Round(nn.Module):
    """Each round has attention weights of its own, while the two GRUs serve all rounds."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.from_later_words = MultiDimGAT(in_width=width, out_width=width // 2)
        self.from_earlier_words = MultiDimGAT(in_width=width, out_width=width // 2)
        self.from_senses = MultiDimGAT(in_width=width, out_width=width)


class AddAndNorm(nn.Module):
    """Stands in for a GRU in the ablation without one."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)

    def forward(self, message: Tensor, state: Tensor) -> Tensor:
        return self.norm(state + message)


class SaGT(nn.Module):
    """Stage 4 is the semantic-aware graph transformer."""

    def __init__(self, config: LetConfig) -> None:
        super().__init__()
        width = config.width
        self.rounds = nn.ModuleList(Round(width=width) for _ in range(config.rounds))
        self.update_sense = nn.GRUCell(width, width) if config.gru else AddAndNorm(width=width)
        self.update_word = nn.GRUCell(width, width) if config.gru else AddAndNorm(width=width)

    def forward(self, relations: Relations, words: Tensor, senses: Tensor) -> Lattices:
        """Updates senses and words in turn, as in the paper's semantic-aware graph transformer.

        In each round a sense attends to the words after and before its own, and then a word to its senses.

        Args:
            relations: The batch's edges, by type.
            words: Each word's pooled tokens, of shape (words, width).
            senses: Each sense's pooled sememes, of shape (senses, width).

        Returns:
            The words and senses after the last round, in the same shapes.
        """
        for attention in self.rounds:
            assert isinstance(attention, Round)
            later = attention.from_later_words(relations[schema.FORWARD_WORD_TO_SENSE], words, senses)
            earlier = attention.from_earlier_words(relations[schema.BACKWARD_WORD_TO_SENSE], words, senses)
            senses = self.update_sense(torch.cat([later, earlier], dim=-1), senses)
            choosers = words
            words = self.update_word(
                attention.from_senses(relations[schema.SENSE_OF_WORD], senses, words), words
            )
        return Lattices(words, senses, choosers)

    def sense_weights(self, relations: Relations, lattices: Lattices) -> Tensor:
        last = self.rounds[-1]
        assert isinstance(last, Round)
        return last.from_senses.weights(relations[schema.SENSE_OF_WORD], lattices.senses, lattices.choosers)
