"""Where and how exactly a model runs."""

import logging
import os
import warnings
from dataclasses import dataclass
from typing import TypeVar

import torch

from letdgl.errors import LetdglError, first_line
from letdgl.graph.backend import dgl
from letdgl.model.base import PairModel
from letdgl.model.kernels import Kernel

log = logging.getLogger(__name__)
PRECISIONS = ("auto", "fp32", "bf16", "int8")
Model = TypeVar("Model", bound=PairModel)


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    precision: str
    kernel: Kernel

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> "Runtime":
        if precision not in PRECISIONS:
            raise LetdglError(f"Unknown precision {precision!r}. Choose from {', '.join(PRECISIONS)}.")
        chosen = _device("cpu" if (device, precision) == ("auto", "int8") else device)
        if precision == "auto":
            precision = "bf16" if has_native_bf16(chosen) else "fp32"
        elif precision == "bf16" and not has_native_bf16(chosen):
            log.warning("This %s has no native bf16, so it will be many times slower than fp32.", chosen.type)
        elif precision == "int8" and chosen.type != "cpu":
            raise LetdglError("int8 runs on the CPU only. Use --device cpu, or another --precision.")
        runtime = cls(chosen, precision, "dgl" if dgl_runs_on(chosen) else "torch")
        log.info("Running on %s in %s, with the %s kernel.", chosen, precision, runtime.kernel)
        return runtime

    def place(self, model: Model) -> Model:
        model.kernel = self.kernel
        # A pretrained encoder is nearly all of the cost. The rest, the BiLSTM too, stays exact.
        model.encoder.in_bf16 = model.encoder.is_pretrained and self.precision == "bf16"
        return model.to(self.device)

    def place_for_scoring(self, model: Model) -> Model:
        """`place`, for a model that will not be trained or saved again."""
        self.place(model.eval())
        if model.encoder.is_pretrained and self.precision == "int8":
            _quantise(model.encoder)
        elif model.encoder.in_bf16:
            # Autocast alone would convert these weights again for every batch.
            for layer in model.encoder.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.bfloat16()
        return model


def has_native_bf16(device: torch.device) -> bool:
    """Emulated bf16 runs without complaint, and tens of times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def dgl_runs_on(device: torch.device) -> bool:
    try:
        graph = dgl.graph(([0], [0])).to(device)
        dgl.ops.copy_u_sum(graph, torch.ones(1, 1, device=device))
    except (dgl.DGLError, KeyError, RuntimeError):
        return False
    return True


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise LetdglError(
            f"Cannot use the device {name}: {first_line(error)[:120]}. "
            "--device takes auto, cpu, cuda or cuda:N; a GPU needs a CUDA build of torch."
        ) from error
    return device


def _quantise(encoder: torch.nn.Module) -> None:
    with warnings.catch_warnings(action="ignore"):  # deprecated, and its successor needs a compiler
        from torch.ao import quantization

        scheme = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(encoder, scheme, inplace=True)
