"""Stage 1 without BERT."""

import torch
from torch import Tensor, nn

from letdgl.graph.batching import EncoderInput
from letdgl.models.encoders import Encoded, Encoder, EncoderConfig


class BiLstmEncoder(Encoder):
    """A BiLSTM over token embeddings stands in for BERT. Its c_CLS is the mean of its outputs."""

    is_pretrained = False

    def __init__(self, *, vocabulary_size: int, width: int, dropout: float, apart: bool) -> None:
        super().__init__()
        self.width = width
        half = width // 2
        self.tokens = nn.Embedding(vocabulary_size, half)
        self.types = None if apart else nn.Embedding(2, half)
        if self.types is not None:
            nn.init.normal_(self.types.weight, std=0.1)
        self.dropout = nn.Dropout(dropout)
        # Two LSTMs over padded rows use the CPU's fused kernel, which packed sequences do not.
        self.rightward = nn.LSTM(half, half, batch_first=True)
        self.leftward = nn.LSTM(half, half, batch_first=True)

    def forward(self, batch: EncoderInput, embedded: Tensor | None = None) -> Encoded:
        """Without types, each text is a row of its own, so that a phrase gets like states on either side."""
        embedded = self.tokens(batch.ids) if embedded is None else embedded
        if self.types is not None:
            embedded = embedded + self.types(batch.types.clamp(max=1))
        states = self._read(embedded, batch.mask)
        sums, lengths = states.sum(dim=1), batch.mask.sum(dim=1, keepdim=True)
        if self.types is None:
            sums, lengths = sums[0::2] + sums[1::2], lengths[0::2] + lengths[1::2]
        return Encoded(batch.at_tokens(states), sums / lengths)

    def _read(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """Gives states of shape (rows, length, width), with zeros at the padding."""
        embedded = self.dropout(embedded)
        lengths = mask.sum(dim=1, keepdim=True)
        columns = torch.arange(embedded.shape[1], device=embedded.device)
        # Reverses each row and leaves its padding at the end, where it touches no token.
        mirror = torch.where(mask, lengths - 1 - columns, columns).unsqueeze(-1).expand_as(embedded)
        leftward = self.leftward(embedded.gather(1, mirror))[0].gather(1, mirror)
        return torch.cat([self.rightward(embedded)[0], leftward], dim=-1) * mask.unsqueeze(-1)

    def token_embeddings(self) -> Tensor:
        return self.tokens.weight

    def saved_config(self) -> EncoderConfig:
        return {}
