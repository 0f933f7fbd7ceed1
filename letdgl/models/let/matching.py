"""Stage 5: each token compares its own text with the other, and each text is pooled."""

import torch
from torch import Tensor, nn

from letdgl.graph import schema
from letdgl.models.layers.kernels import Relations
from letdgl.models.layers.operators import AttentivePool, MultiDimGAT, feed_forward
from letdgl.models.let.config import LetConfig

_SMALLEST_SQUARED_NORM = 1e-16


class Matching(nn.Module):
    """Stage 5 compares the two texts, and gives a vector for each."""

    def __init__(self, config: LetConfig) -> None:
        super().__init__()
        width = config.width
        self.word_pool = AttentivePool(width=width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)
        self.attention = MultiDimGAT(in_width=width, out_width=width, n_heads=config.n_heads)
        self.perspectives = nn.Parameter(nn.init.xavier_uniform_(torch.empty(config.n_perspectives, width)))
        self.compare = feed_forward(width + config.n_perspectives, width, width)
        self.residual_norm = nn.LayerNorm(width) if config.residuals else None
        self.text_pool = AttentivePool(width=width)
        if config.similarity_start:
            # With Wk = Wq a token attends to its like from the first step. Random ones attend evenly.
            self.attention.key.weight.data.copy_(nn.init.orthogonal_(self.attention.query.weight))

    def forward(self, relations: Relations, tokens: Tensor, words: Tensor) -> Tensor:
        """Compares the two texts token by token, as in the paper's sentence matching layer.

        A token takes in its words, and attends to its own text and to the other with the same weights.
        Cosines from several perspectives compare the two results, and each text's tokens are pooled.

        Args:
            relations: The batch's edges, by type.
            tokens: The encoder's projected states, of shape (tokens, width).
            words: The words after the graph transformer, of shape (words, width).

        Returns:
            r_a and r_b of each pair in turn, of shape (2 × pairs, width).
        """
        # Before the attention, so that self and cross share a mask and the cosines get no noise of their own.
        tokens = self.dropout(self._with_words(relations, tokens, words))
        own, other = self.attention.over(
            [relations[schema.SAME_TEXT], relations[schema.OTHER_TEXT]], tokens, tokens
        )
        compared = self.compare(torch.cat([own, self._cosines(own, other)], dim=-1))
        if self.residual_norm is not None:
            compared = self.residual_norm(tokens + compared)
        return self.text_pool(relations[schema.TOKEN_IN_TEXT], compared)  # (2 × pairs, width)

    def weights(self, relations: Relations, tokens: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """Gives each token's attention on its words, and on the other text's tokens."""
        tokens = self._with_words(relations, tokens, words)
        return (
            self.word_pool.weights(relations[schema.WORD_CONTAINS_TOKEN], words),
            self.attention.weights(relations[schema.OTHER_TEXT], tokens, tokens),
        )

    def _with_words(self, relations: Relations, tokens: Tensor, words: Tensor) -> Tensor:
        return self.norm(tokens + self.word_pool(relations[schema.WORD_CONTAINS_TOKEN], words))

    def _cosines(self, own: Tensor, other: Tensor) -> Tensor:
        """Gives cos(w_p ⊙ own, w_p ⊙ other) for each perspective p, as three products with w²."""
        squares = self.perspectives.square().T  # (width, perspectives)
        squared_norms = (own.square() @ squares) * (other.square() @ squares)
        return (own * other) @ squares * squared_norms.clamp_min(_SMALLEST_SQUARED_NORM).rsqrt()
