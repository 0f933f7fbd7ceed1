"""A learned vector for each mark, which is added to a token's embedding."""

import torch
from torch import Tensor, nn

from letdgl.graph.batching import EncoderInput
from letdgl.models.let.marks import MARKS


class MarkEmbeddings(nn.Module):
    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.vectors = nn.Parameter(
            torch.randn(len(MARKS), embeddings.shape[1]) * embeddings.detach().std().item()
        )

    def forward(self, tokens: EncoderInput, marks: Tensor, embeddings: Tensor) -> Tensor:
        """Embeds the tokens, and adds to each a learned vector for each of its marks.

        Args:
            tokens: The padded rows of token ids.
            marks: 0 or 1, of shape (token nodes, marks).
            embeddings: The encoder's, of shape (vocabulary, width).

        Returns:
            The encoder's input, of shape (rows, length, width).
        """
        embedded = nn.functional.embedding(tokens.ids.flatten(), embeddings)
        return embedded.index_add(0, tokens.token_slots, marks @ self.vectors).unflatten(0, tokens.ids.shape)
