"""A pretrained encoder made quicker on the CPU, at the price of no longer being trainable."""

import warnings

import torch
from torch import Tensor, nn

from letdgl.runtime.devices import Runtime, has_native_bf16

_TYPICAL_ROWS = 1024


class PackedLinear(nn.Module):
    """On oneDNN, with the weights laid out once. torch's default, MKL, is half as fast on AMD's AVX-512."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _TYPICAL_ROWS)
        self.bias = None if linear.bias is None else linear.bias.detach()

    def forward(self, states: Tensor) -> Tensor:
        states = states.to(self.weight.dtype)
        return torch.ops.mkldnn._linear_pointwise(states, self.weight, self.bias, "none", [], "")


def freeze(encoder: nn.Module, runtime: Runtime) -> None:
    if runtime.device.type != "cpu":
        return
    if runtime.precision == "int8":
        _quantise(encoder)
    elif runtime.precision == "fp32":
        _pack(encoder)
    elif has_native_bf16(runtime.device):
        _pack(encoder.bfloat16())  # autocast alone would convert the weights again for every batch


def _pack(encoder: nn.Module) -> None:
    if not (
        torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    ):
        return
    for parent in list(encoder.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, PackedLinear(child))


def _quantise(encoder: nn.Module) -> None:
    with warnings.catch_warnings(action="ignore"):  # deprecated, and its successor needs a compiler
        from torch.ao import quantization

        scheme = {nn.Linear: quantization.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(encoder, scheme, inplace=True)
