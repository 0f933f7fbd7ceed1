"""Where and how exactly a model runs."""

import logging
import os
from dataclasses import dataclass

import torch

from letdgl.errors import LetdglError, first_line
from letdgl.model.kernels import Kernel, dgl_runs_on

log = logging.getLogger(__name__)
PRECISIONS = ("auto", "fp32", "bf16", "int8")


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

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == "bf16")


def has_native_bf16(device: torch.device) -> bool:
    """Emulated bf16 runs without complaint, and tens of times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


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
