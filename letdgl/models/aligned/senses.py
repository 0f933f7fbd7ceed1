"""Stages 3 and 4 of the aligned model, in which a word's context chooses its sense."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from letdgl.graph import schema
from letdgl.graph.batching import SenseInput
from letdgl.models.aligned.config import AlignedConfig
from letdgl.models.layers.kernels import Relations
from letdgl.models.layers.operators import MultiDimGAT
from letdgl.models.layers.sememe_sets import SememeSets

_CHOICE_SHARPNESS = 20.0


class SenseChoice(nn.Module):
    """A sense is the sum of the encoder's vectors for its sememes' names, less the mean name.

    A word takes the sense nearest to its context, which needs no labels and no training.
    """

    def __init__(self, config: AlignedConfig, *, n_sememes: int, encoder_width: int) -> None:
        super().__init__()
        width = config.width
        self.sets = SememeSets(
            n_sememes=n_sememes,
            sememe_width=encoder_width,
            width=width,
            n_heads=config.n_heads,
            residual=True,
        )
        self.sets.sememes.requires_grad_(False)
        self.from_later_words, self.from_earlier_words = (
            nn.ModuleList(MultiDimGAT(in_width=width, out_width=width // 2) for _ in range(config.rounds))
            for _ in range(2)
        )
        self.update_sense = nn.GRUCell(width, width)
        self.update_word = nn.GRUCell(width, width)
        self.gain = nn.Parameter(torch.tensor(0.1))

    def choose(self, relations: Relations, senses: SenseInput, contexts: Tensor) -> tuple[Tensor, Tensor]:
        """Gives each sense's weight within its word, and each word's senses mixed by those weights."""
        of_word, in_set = relations[schema.SENSE_OF_WORD], relations[schema.MEMBER_IN_SET]
        if of_word.is_empty:
            return contexts.new_zeros(0, 1), torch.zeros_like(contexts)
        members = self.sets.sememes(senses.sememes).index_select(0, senses.members)
        vectors = normalize(in_set.mean(members), dim=-1).index_select(
            0, senses.sets
        )  # (senses, encoder width)
        weights = of_word.softmax(_CHOICE_SHARPNESS * of_word.dot(vectors, normalize(contexts, dim=-1)))
        return weights, of_word.weighted_sum(vectors, weights)

    def forward(self, relations: Relations, inputs: SenseInput, words: Tensor, weights: Tensor) -> Tensor:
        """Senses read the lattice, and then words read their senses by `weights`."""
        of_word = relations[schema.SENSE_OF_WORD]
        if of_word.is_empty:
            return words
        has_senses = (of_word.in_degrees > 0).unsqueeze(-1)
        senses = self.sets(relations, inputs).index_select(0, inputs.sets)
        for from_later, from_earlier in zip(self.from_later_words, self.from_earlier_words, strict=True):
            later = from_later(relations[schema.FORWARD_WORD_TO_SENSE], words, senses)
            earlier = from_earlier(relations[schema.BACKWARD_WORD_TO_SENSE], words, senses)
            senses = self.update_sense(torch.cat([later, earlier], dim=-1), senses)
            words = words + self.gain * has_senses * self.update_word(
                of_word.weighted_sum(senses, weights), words
            )
        return words
