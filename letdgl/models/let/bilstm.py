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

    def forward(self, batch: EncoderInput) -> Encoded:
        if self.types is None:
            return self._read_apart(batch)
        states = self._read(self.tokens(batch.ids) + self.types(batch.types.clamp(max=1)), batch.mask)
        return Encoded(batch.at_tokens(states), states.sum(dim=1) / batch.mask.sum(dim=1, keepdim=True))

    def _read_apart(self, batch: EncoderInput) -> Encoded:
        """Reads each text as a row of its own, so that a phrase gets like states on either side."""
        lengths = batch.text_lengths
        mask = torch.arange(int(lengths.max()), device=lengths.device) < lengths.unsqueeze(-1)
        ids = batch.ids.new_zeros(mask.shape).masked_scatter(mask, batch.at_tokens(batch.ids))
        states = self._read(self.tokens(ids), mask)
        sums = states.sum(dim=1).view(len(batch.ids), 2, -1).sum(dim=1)
        return Encoded(states[mask], sums / lengths.view(-1, 2).sum(dim=1, keepdim=True))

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
