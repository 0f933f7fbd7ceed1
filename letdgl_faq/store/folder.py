"""The index folder. Its parts are named by their content and never change, and index.json names those in use.

So replacing that one file replaces the index, and a reader sees the old one or the new. All is written
inside the folder, which may be a mount point, and reading writes nothing.
"""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from letdgl.errors import LetdglError
from letdgl.storage.files import digest, is_partial, remove_partial_files, write_bytes
from letdgl.storage.folders import FolderFormat, locked

INDEX_FORMAT = FolderFormat(
    noun="index",
    index_name="index.json",
    version=3,
    remedy="Copy it again. Or save its entries with `letdgl faq sheet`, and build them into a new folder.",
)
_PART = r"^(model|entries|history|texts|graph|log|messages|traces)-[0-9a-f]{32}$"
_LOCK, _STAGE = ".lock", ".staging"
_OWNER_ONLY = 0o600

Part = Annotated[str, Field(pattern=_PART)]
Opened = TypeVar("Opened")


class IndexManifest(BaseModel, frozen=True):
    format_version: int = INDEX_FORMAT.version
    identity: str = ""  # it stays the same through builds and edits
    exported_from: str | None = None  # the identity of its source, for as long as an export is unchanged
    model: Part
    model_source: str | None = None  # the digest of the run that the model was converted from
    lexicon: str = ""  # As the user named it, without any folder. It is empty when it came with the model.
    reader: int = 1  # the version that read the stored texts
    entries: Part
    texts: list[Part]
    graph: Part | None = None
    log: Part | None = None
    messages: Part | None = None
    traces: Part | None = None
    history: list[Part] = []

    def parts(self) -> list[str]:
        single = (self.model, self.entries, self.graph, self.log, self.messages, self.traces)
        return [*filter(None, single), *self.texts, *self.history]


def check_writable(folder: Path) -> None:
    """A killed first build may have left parts, and a file system of its own has its lost+found."""
    names = (each.name for each in folder.iterdir() if not is_partial(each)) if folder.is_dir() else [""]
    if not all(name in (_LOCK, _STAGE, "lost+found") or re.match(_PART, name) for name in names):
        INDEX_FORMAT.check_writable(folder)


@contextmanager
def writing(folder: Path, *, wait: bool) -> Iterator[Path]:
    """Be the index's only writer. Yields an empty place for its new parts."""
    is_new, stage = not folder.exists(), folder / _STAGE
    with locked(folder, wait=wait, lock_file=folder / _LOCK):
        shutil.rmtree(stage, ignore_errors=True)  # what a killed writer left
        stage.mkdir(0o700)
        try:
            yield stage
        finally:
            has_failed = is_new and not INDEX_FORMAT.holds(folder)
            shutil.rmtree(folder if has_failed else stage, ignore_errors=True)


def commit(stage: Path, manifest: IndexManifest) -> None:
    """Put the staged parts in use, and then clear the others away."""
    folder = stage.parent
    for part in stage.iterdir():
        _move_in(part, folder / part.name)
    INDEX_FORMAT.write_index(folder, manifest)
    remove_partial_files(folder)
    in_use = manifest.parts()
    for part in folder.iterdir():
        if re.match(_PART, part.name) and part.name not in in_use:
            # Windows deletes no file that a process has mapped, so an old model may wait for a later commit.
            shutil.rmtree(part, ignore_errors=True) if part.is_dir() else part.unlink()


def _move_in(part: Path, place: Path) -> None:
    """An unused model of this name may be left. What cannot be deleted of it is the same, and stays."""
    shutil.rmtree(place, ignore_errors=True)
    if not place.is_dir():
        part.replace(place)
        return
    for each in part.iterdir():
        if each.is_dir() or not (place / each.name).exists():
            _move_in(each, place / each.name)


def read_consistently(folder: Path, open_parts: Callable[[], Opened]) -> Opened:
    """Starts again if the index is replaced meanwhile, which takes its old parts away."""
    while True:
        before = _stamp(folder)
        try:
            return open_parts()
        except (LetdglError, OSError):
            if _stamp(folder) == before:
                raise


def part_name(kind: str, content: bytes) -> str:
    return f"{kind}-{digest(content)[:32]}"


def write_part(stage: Path, kind: str, content: bytes) -> str:
    name = part_name(kind, content)
    write_bytes(stage / name, content)
    if kind in ("log", "messages"):
        (stage / name).chmod(_OWNER_ONLY)
    return name


def read_part(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except FileNotFoundError as error:
        raise INDEX_FORMAT.damaged(folder, f"{name} is missing") from error
    if part_name(name.partition("-")[0], content) != name:
        raise INDEX_FORMAT.damaged(folder, f"{name} does not match its checksum")
    return content


def _stamp(folder: Path) -> bytes | None:
    index = folder / INDEX_FORMAT.index_name
    return index.read_bytes() if index.is_file() else None
