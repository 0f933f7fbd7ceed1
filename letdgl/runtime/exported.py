"""An exported aligned model, which scores with neither torch nor DGL."""

import logging
import zlib
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from letdgl.config import ModelConfig, check_precision
from letdgl.errors import LetdglError
from letdgl.graph.batching import EncoderInput
from letdgl.graph.recipe import Recipe
from letdgl.model.apart import AlignedBatch, ApartModel, TextStates, Verdicts
from letdgl.runtime.sessions import Session, encoder_inputs, has_quick_int8, head_inputs
from letdgl.storage.folders import FolderFormat

log = logging.getLogger(__name__)

EXPORT_FORMAT = FolderFormat(
    noun="export", index_name="export.json", version=1, remedy="Copy it again, or export it again."
)
EMBEDDINGS = "embeddings.npy"
HEAD = "head.onnx"
ENCODERS = {"fp32": "encoder.fp32.onnx", "int8": "encoder.int8.onnx"}


class ExportIndex(BaseModel):
    model: ModelConfig
    recipe_digest: str
    threshold: float
    checksums: dict[str, int]


class Export:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = EXPORT_FORMAT.read_index(folder, ExportIndex)

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.load(self.folder, self.index.recipe_digest, EXPORT_FORMAT)

    def scorer(self, device: str, precision: str) -> "ExportedModel":
        if check_precision(precision) == "bf16" or device not in ("auto", "cpu"):
            raise LetdglError(f"{self.folder} is an export, which runs on the CPU in fp32 or int8.")
        if precision == "auto":
            precision = "int8" if has_quick_int8() else "fp32"
        log.info("Running on cpu in %s, with ONNX Runtime.", precision)
        return ExportedModel(self, precision)

    def checked(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.index.checksums.get(name):
            raise EXPORT_FORMAT.damaged(self.folder, f"{name} is missing or does not match its checksum")
        return path


class ExportedModel(ApartModel):
    device = "cpu"

    def __init__(self, export: Export, precision: str) -> None:
        self.config, self.recipe = export.index.model, export.recipe
        self.corrections = self.recipe.corrections()
        # Mapped, since most rows of a multilingual vocabulary are never read.
        self._embeddings = np.load(export.checked(EMBEDDINGS), mmap_mode="r")
        self._encoder, self._head = (Session(export.checked(name)) for name in (ENCODERS[precision], HEAD))

    def encode(self, rows: EncoderInput) -> TextStates:
        return TextStates(*self._encoder(encoder_inputs(rows, self._embeddings)))

    def judge(self, batch: AlignedBatch) -> Verdicts:
        return Verdicts(*self._head(head_inputs(batch, self._embeddings)))


def file_checksum(path: Path) -> int:
    """CRC-32, as every start waits for it."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
