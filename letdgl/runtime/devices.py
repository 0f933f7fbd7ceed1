"""Where and how exactly a model runs."""

import logging
import os
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

from letdgl.config import check_precision
from letdgl.errors import ConversionError, LetdglError, first_line
from letdgl.graph.backend import dgl
from letdgl.models.base import PairModel, moved
from letdgl.models.encoders import PretrainedEncoder
from letdgl.models.layers.kernels import Kernel
from letdgl.resources import n_cores
from letdgl.runtime.nvidia import why_unused
from letdgl.runtime.onnx.encoder import OnnxEncoder
from letdgl.runtime.onnx.frozen_layers import run_in_int8
from letdgl.runtime.onnx.sessions import has_quick_int8

log = logging.getLogger(__name__)
_WEIGHTS_WORTH_CONVERTING = 1_000_000
Model = TypeVar("Model", bound=PairModel)


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    precision: str
    kernel: Kernel
    is_auto: bool = False
    """Tells whether the precision was left to us, so that scoring may take a quicker one than training."""

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> "Runtime":
        is_auto = check_precision(precision) == "auto"
        if torch.get_num_threads() > n_cores():  # torch was imported before we could tell it
            torch.set_num_threads(n_cores())
        chosen = _device("cpu" if (device, precision) == ("auto", "int8") else device)
        if is_auto:
            precision = "bf16" if has_native_bf16(chosen) else "fp32"
        elif precision == "bf16" and not has_native_bf16(chosen):
            log.warning("This %s has no native bf16, so it will be many times slower than fp32.", chosen.type)
        elif precision == "int8" and chosen.type != "cpu":
            raise LetdglError("int8 runs on the CPU only. Use --device cpu, or another --precision.")
        return cls(chosen, precision, "dgl" if dgl_runs_on(chosen) else "torch", is_auto)

    def place(self, model: Model) -> Model:
        return self._placed(model, self.precision)

    def place_for_scoring(self, model: Model) -> Model:
        """`place`, for a model that will not be trained or saved again."""
        precision = self._onnx_precision(model.eval())
        if precision is not None:
            try:
                model.encoder = converted = OnnxEncoder(model, precision)
                return self._placed(model, converted.precision)
            except ConversionError as error:
                if self.precision == "int8":
                    raise LetdglError(f"{error} int8 needs that, so choose another --precision.") from error
                log.warning("%s It runs in torch.", error)
        encoder = self.place(model).encoder
        if encoder.in_bf16 and isinstance(encoder, PretrainedEncoder):
            # Autocast alone would convert these weights again for every batch. The pooling stays in fp32.
            for layer in encoder.transformer.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.bfloat16()
        return model

    def quicken_frozen_layers(self, model: PairModel) -> None:
        """Runs them in int8 where scoring would. The model must hold its weights by now."""
        if model.encoder.frozen and self._onnx_precision(model) == "int8":
            try:
                run_in_int8(model, model.encoder.frozen)
            except ConversionError as error:
                log.warning("%s The frozen layers run in %s.", error, self.precision)

    def _onnx_precision(self, model: PairModel) -> str | None:
        """None for an encoder that stays in torch."""
        encoder = model.encoder
        if self.device.type != "cpu" or not encoder.is_pretrained:
            return None
        n_weights = sum(each.numel() for each in encoder.parameters()) - encoder.token_embeddings().numel()
        if self.precision != "int8" and n_weights < _WEIGHTS_WORTH_CONVERTING:
            return None
        if self.is_auto and has_quick_int8():
            return "int8"
        return None if self.precision == "bf16" else self.precision

    def _placed(self, model: Model, precision: str) -> Model:
        model.to(self.device).kernel = self.kernel
        # A pretrained encoder is nearly all of the cost. The rest, the BiLSTM too, stays exact.
        model.encoder.in_bf16 = model.encoder.is_pretrained and precision == "bf16"
        if model.encoder.in_bf16 and not _encoder_runs(model):
            log.warning("This encoder cannot run in bf16, so it stays in fp32.")
            model.encoder.in_bf16, precision = False, "fp32"
        is_plain = self.device.type == "cpu" and model.encoder.in_bf16
        if is_plain and isinstance(model.encoder, PretrainedEncoder):
            model.encoder.use_plain_attention()
        log.info("Running on %s in %s, with the %s kernel.", self.device, precision, self.kernel)
        return model


@torch.no_grad()
def _encoder_runs(model: PairModel) -> bool:
    """Some, such as DeBERTa v1, mask with a number that bf16 cannot hold."""
    rows = model.encoder_rows(np.ones(6, int), np.array([1, 1, 2, 2]))
    try:
        model.encoder(moved(rows, model.device))
    except RuntimeError:
        return False
    return True


def has_native_bf16(device: torch.device) -> bool:
    """Emulated bf16 runs without complaint, and tens of times slower."""
    if device.type == "cuda":
        # `is_bf16_supported` would ask the current GPU, which need not be this one.
        return bool(torch.version.hip) or torch.cuda.get_device_capability(device) >= (8, 0)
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
        return _best_device()
    try:
        return _tried(name)
    except (RuntimeError, AssertionError, ImportError) as error:
        advice = name.startswith("cuda") and why_unused(_gpu_index(name))
        raise LetdglError(
            f"Cannot use the device {name}: {first_line(error)[:120].rstrip('.')}. "
            + (advice or "--device takes auto, cpu, cuda, cuda:N or mps; cuda needs an NVIDIA GPU.")
        ) from error


def _gpu_index(name: str) -> int | None:
    index = name.partition(":")[2]
    return int(index) if index.isdecimal() and int(index) < torch.cuda.device_count() else None


def _best_device() -> torch.device:
    """Takes a GPU if there is one. One that is there and cannot be used is named, with the remedy."""
    if reason := why_unused():
        log.warning("Running on the CPU, and not on the GPU. %s", reason)
    elif torch.cuda.is_available():
        return _device("cuda")
    elif torch.backends.mps.is_available():
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return _device("mps")
        log.warning("Running on the CPU, as several processes cannot share Apple's GPU. Leave torchrun out.")
    return torch.device("cpu")


def _tried(name: str) -> torch.device:
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
    (torch.ones(1, device=device) + 1).item()
    return device
