"""An exported model, which scores with neither torch nor DGL."""

import logging
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from pydantic import BaseModel, Field

from letdgl.config import BILSTM, check_precision
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.models.scorer import Scorer
from letdgl.resources import n_cores
from letdgl.runtime.migrations import StoredModel
from letdgl.runtime.onnx.sessions import LazySession, Session, has_quick_int8, n_threads
from letdgl.storage.files import file_checksum
from letdgl.storage.folders import FolderFormat
from letdgl.tables.corrections import CorrectionRow

log = logging.getLogger(__name__)

EXPORT_FORMAT = FolderFormat(
    noun="export", index_name="export.json", version=3, remedy="Copy it again, or export it again."
)
EMBEDDINGS = "embeddings.npy"
EMBEDDING_SCALES = "embedding_scales.npy"
ENCODERS = {"fp32": "encoder.fp32.onnx", "int8": "encoder.int8.onnx"}


class ExportIndex(BaseModel):
    model: StoredModel
    recipe_digest: str
    threshold: float
    checksums: dict[str, int]
    precision: str | None = Field(default=None, pattern="^(fp32|int8)$")
    """Format 1 has none, and holds its encoder in both."""
    corrections: list[CorrectionRow] = []


class QuantisedEmbeddings:
    """Token embeddings in int8 with a scale a row, which are indexed as those in fp32 are."""

    def __init__(self, rows: np.ndarray, scales: np.ndarray) -> None:
        self.rows, self.scales = rows, scales

    @classmethod
    def of(cls, embeddings: np.ndarray) -> "QuantisedEmbeddings":
        scales = np.maximum(embeddings.max(axis=1), -embeddings.min(axis=1)).clip(min=1e-12) / 127
        scaled = embeddings / scales[:, None]
        return cls(scaled.round(out=scaled).astype(np.int8), scales)

    def __getitem__(self, ids: np.ndarray) -> np.ndarray:
        return self.rows[ids] * self.scales[ids][..., None]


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
        held = self.index.precision
        if precision == "auto":
            precision = held or export_precision(precision)
        elif held and precision != held:
            raise LetdglError(
                f"{self.folder} holds its model in {held} alone. Leave --precision out, or make it again "
                f"with `letdgl export --precision {precision}` or `letdgl faq build --precision {precision}`."
            )
        log.info("Running on cpu in %s, with ONNX Runtime.", precision)
        # A BiLSTM's operations are too small to share among the cores, so each core takes whole batches.
        is_small = self.index.model.encoder == BILSTM
        encoder = Session(self.checked(ENCODERS[precision]), may_overflow=held is None, one_thread=is_small)
        # Read now, since the folder may have been replaced by the time that a head is needed.
        heads = {
            Path(name).stem: LazySession(self.checked(name).read_bytes(), one_thread=is_small)
            for name in self.index.checksums
            if name.endswith(".onnx") and name not in ENCODERS.values()
        }
        return resolve_name(str(self.index.model.exported_class))(
            self.index.model,
            self.recipe,
            embeddings=self._embeddings(),
            encoder=encoder,
            heads=heads,
            batches_at_once=(n_threads() or n_cores()) if is_small else 1,
        )

    def store_threshold(self, threshold: float) -> None:
        """The caller holds the lock."""
        EXPORT_FORMAT.amend_index(self.folder, threshold=threshold)

    def verify(self) -> None:
        """Raises for any damaged file."""
        Recipe.load(self.folder, self.index.recipe_digest, EXPORT_FORMAT)
        for name in self.index.checksums:
            self.checked(name)

    def _embeddings(self) -> np.ndarray | QuantisedEmbeddings:
        # Mapped, since most rows of a multilingual vocabulary are never read.
        rows = np.asarray(np.load(self.checked(EMBEDDINGS), mmap_mode="r"))
        if EMBEDDING_SCALES not in self.index.checksums:
            return rows
        return QuantisedEmbeddings(rows, np.load(self.checked(EMBEDDING_SCALES)))

    def checked(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.index.checksums.get(name):
            raise EXPORT_FORMAT.damaged(self.folder, f"{name} is missing or does not match its checksum")
        return path


def export_precision(precision: str) -> str:
    """The precision that an export is written in, unless int8 proves too coarse for its encoder."""
    if check_precision(precision) == "bf16":
        raise LetdglError("An export runs on the CPU in fp32 or int8. Choose one of those as --precision.")
    if precision == "auto":
        return "int8" if has_quick_int8() else "fp32"
    return precision
