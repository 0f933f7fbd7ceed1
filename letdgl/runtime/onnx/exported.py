"""An exported model, which scores with neither torch nor DGL."""

import logging
import zlib
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from pydantic import BaseModel

from letdgl.config import check_precision
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.models.scorer import Scorer
from letdgl.runtime.migrations import StoredModel
from letdgl.runtime.onnx.sessions import Session, has_quick_int8
from letdgl.storage.folders import FolderFormat

log = logging.getLogger(__name__)

EXPORT_FORMAT = FolderFormat(
    noun="export", index_name="export.json", version=1, remedy="Copy it again, or export it again."
)
EMBEDDINGS = "embeddings.npy"
HEAD = "head.onnx"
ENCODERS = {"fp32": "encoder.fp32.onnx", "int8": "encoder.int8.onnx"}


class ExportIndex(BaseModel):
    model: StoredModel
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

    def scorer(self, device: str, precision: str) -> Scorer:
        if check_precision(precision) == "bf16" or device not in ("auto", "cpu"):
            raise LetdglError(f"{self.folder} is an export, which runs on the CPU in fp32 or int8.")
        if precision == "auto":
            precision = "int8" if has_quick_int8() else "fp32"
        log.info("Running on cpu in %s, with ONNX Runtime.", precision)
        return resolve_name(str(self.index.model.exported_class))(
            self.index.model,
            self.recipe,
            # Mapped, since most rows of a multilingual vocabulary are never read.
            embeddings=np.load(self.checked(EMBEDDINGS), mmap_mode="r"),
            encoder=Session(self.checked(ENCODERS[precision])),
            head=Session(self.checked(HEAD)),
        )

    def checked(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.index.checksums.get(name):
            raise EXPORT_FORMAT.damaged(self.folder, f"{name} is missing or does not match its checksum")
        return path


def file_checksum(path: Path) -> int:
    """CRC-32, as every start waits for it."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
