"""Stage 6: a pair's logit, or one for each class."""

import torch
from torch import Tensor, nn

from letdgl.models.layers.operators import feed_forward
from letdgl.models.let.config import LetConfig


class Classifier(nn.Module):
    """Stage 6 turns a pair's vectors into logits."""

    def __init__(self, config: LetConfig, *, encoder_width: int) -> None:
        super().__init__()
        self.uses_cls, self.has_classes = config.uses_cls, config.task.n_outputs > 1
        in_width = (encoder_width if config.uses_cls else 0) + (
            0 if config.encoder_alone else 4 * config.width
        )
        self.layers = feed_forward(in_width, config.width, config.task.n_outputs, dropout=config.dropout)

    def forward(self, pairs: Tensor, texts: Tensor | None = None) -> Tensor:
        """Computes `FFN([c_CLS, r_a, r_b, r_a ⊙ r_b, |r_a − r_b|])`, the paper's relation classifier.

        Args:
            pairs: c_CLS, of shape (pairs, encoder width).
            texts: r_a and r_b of each pair in turn, of shape (2 × pairs, width). The encoder alone has none.

        Returns:
            The logits, of shape (pairs,), or (pairs, classes) for a task of classes.
        """
        if texts is not None:
            a, b = texts[0::2], texts[1::2]
            pairs = torch.cat([*[pairs] * self.uses_cls, a, b, a * b, (a - b).abs()], dim=-1)
        logits = self.layers(pairs)
        return logits if self.has_classes else logits.squeeze(-1)
