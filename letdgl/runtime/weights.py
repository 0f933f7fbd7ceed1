"""A run's weights, in one file that holds its own checksum and the epoch and threshold that belong to it."""

import json
import shutil
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from letdgl.errors import first_line
from letdgl.runtime.migrations import with_tied_weights
from letdgl.storage.files import replacing


def write_weights(path: Path, model: nn.Module, results: dict[str, Any], *, mode_of: Path) -> None:
    # Copies, since cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
    tensors = {
        name: value.to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, value in model.state_dict().items()
    }
    notes = json.dumps(results)
    with replacing(path) as partial:
        try:
            save_file(tensors, partial, {"letdgl": f"{_checksum(tensors, notes)} {notes}"})
        except SafetensorError as error:
            raise OSError(first_line(error)) from error
        shutil.copymode(mode_of, partial)  # safetensors writes for the owner alone


def read_weights(path: Path, model: nn.Module) -> dict[str, Any]:
    """Fill the model, and return the results saved with it. Raises ValueError for a damaged file."""
    try:
        tensors = load_file(path)
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        # Format 1 has no checksum.
        checksum, _, notes = metadata.get("letdgl", " {}").partition(" ")
        if checksum and checksum != _checksum(tensors, notes):
            raise ValueError("does not match its checksum")
        model.load_state_dict(with_tied_weights(tensors, metadata))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise ValueError("is missing, cut off or not this run's") from error
    return json.loads(notes)


def _checksum(tensors: dict[str, Tensor], notes: str) -> str:
    """CRC-32, as every command that loads a model waits for it."""
    checksum = zlib.crc32(notes.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(f"{name} {tensors[name].dtype}".encode(), checksum)
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return f"{checksum:08x}"
