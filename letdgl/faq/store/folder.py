"""The index folder. Its parts are named by their content and never change, and index.json names those in use.

So replacing that one file replaces the index, and a reader sees the old one or the new.
"""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from pydantic import BaseModel, Field

from letdgl.errors import LetdglError
from letdgl.faq.encoding import EncodedTexts
from letdgl.faq.scoring.calibration import Calibration
from letdgl.storage.files import digest, remove_partial_files, write_bytes
from letdgl.storage.folders import FolderFormat, move_into_place
from letdgl.tables.corrections import CorrectionRow
from letdgl.tables.faq import FaqEntry

INDEX_FORMAT = FolderFormat(
    noun="index", index_name="index.json", version=1, remedy="Copy it again, or build it into a new folder."
)
_PART = r"^(model|entries|texts)-[0-9a-f]{32}$"
_TEXTS_A_PART = 10_000
Part = Annotated[str, Field(pattern=_PART)]
Opened = TypeVar("Opened")


class Manifest(BaseModel, frozen=True):
    model: Part
    entries: Part
    texts: list[Part]
    calibration: Calibration


@dataclass(frozen=True)
class Contents:
    entries: list[FaqEntry]
    corrections: list[CorrectionRow]
    centre: np.ndarray
    encoded: EncodedTexts


def opened_whole(folder: Path, open_parts: Callable[[Manifest], Opened]) -> Opened:
    """Starts again if the index is replaced meanwhile, which takes its old parts away."""
    manifest = INDEX_FORMAT.read_index(folder, Manifest)
    while True:
        try:
            return open_parts(manifest)
        except (LetdglError, OSError):
            if (now := INDEX_FORMAT.read_index(folder, Manifest)) == manifest:
                raise
            manifest = now


def read_contents(folder: Path, manifest: Manifest) -> Contents:
    entries, corrections, centre = read_entries_part(folder, manifest)
    encoded = EncodedTexts.join([EncodedTexts.parse(_read_part(folder, name)) for name in manifest.texts])
    return Contents(entries, corrections, centre, encoded)


def read_entries_part(
    folder: Path, manifest: Manifest
) -> tuple[list[FaqEntry], list[CorrectionRow], np.ndarray]:
    saved = json.loads(_read_part(folder, manifest.entries))
    return (
        [FaqEntry(tuple(wordings), answer, extra) for wordings, answer, extra in saved["entries"]],
        [CorrectionRow(*row) for row in saved["corrections"]],
        np.array(saved["centre"], np.float32),
    )


def write_parts(
    stage: Path,
    contents: Contents,
    calibration: Calibration,
    *,
    model: str,
    kept: Sequence[str] = (),
    n_kept: int = 0,
) -> Manifest:
    """`kept` are parts that hold the encoded's first `n_kept` texts already."""
    rows = range(n_kept, len(contents.encoded))
    texts = [
        _write_part(stage, "texts", contents.encoded.take(rows[start : start + _TEXTS_A_PART]).serialise())
        for start in range(0, len(rows), _TEXTS_A_PART)
    ]
    saved = {
        "entries": [(entry.wordings, entry.answer, entry.extra) for entry in contents.entries],
        "corrections": contents.corrections,
        "centre": contents.centre.tolist(),
    }
    entries = _write_part(
        stage, "entries", json.dumps(saved, ensure_ascii=False).encode(errors="surrogatepass")
    )
    return Manifest(model=model, entries=entries, texts=[*kept, *texts], calibration=calibration)


def commit(stage: Path, folder: Path, manifest: Manifest) -> None:
    """Put the staged parts in use, and then clear the others away. The caller holds the lock."""
    if not INDEX_FORMAT.holds(folder):
        INDEX_FORMAT.write_index(stage, manifest)
        move_into_place(stage, folder)
        return
    for part in stage.iterdir():
        if part.is_dir():
            shutil.rmtree(
                folder / part.name, ignore_errors=True
            )  # left by a killed build, as its name is new
        part.replace(folder / part.name)
    INDEX_FORMAT.write_index(folder, manifest)
    remove_partial_files(folder)
    for part in folder.iterdir():
        if re.match(_PART, part.name) and part.name not in (
            manifest.model,
            manifest.entries,
            *manifest.texts,
        ):
            shutil.rmtree(part) if part.is_dir() else part.unlink()


def part_name(kind: str, content: bytes) -> str:
    return f"{kind}-{digest(content)[:32]}"


def _write_part(stage: Path, kind: str, content: bytes) -> str:
    write_bytes(stage / (name := part_name(kind, content)), content)
    return name


def _read_part(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except FileNotFoundError as error:
        raise INDEX_FORMAT.damaged(folder, f"{name} is missing") from error
    if part_name(name.partition("-")[0], content) != name:
        raise INDEX_FORMAT.damaged(folder, f"{name} does not match its checksum")
    return content
