"""Dropout with cheaper random numbers, which saves about a tenth of a BERT step on a CPU in bf16."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class QuickDropout(nn.Dropout):
    """torch's CPU dropout draws each element's number alone, on one thread. This cuts each draw in four."""

    def forward(self, states: Tensor) -> Tensor:
        dropped = round(self.p * _LEVELS)
        if not self.training or states.device.type != "cpu" or dropped in (0, _LEVELS):
            return super().forward(states)
        draws = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        keep = draws.view(torch.int16)[: states.numel()].view(states.shape) >= dropped - _LEVELS // 2
        return states * keep.to(states.dtype).mul_(_LEVELS / (_LEVELS - dropped))


def quicken_dropout(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, QuickDropout(child.p).train(child.training))
