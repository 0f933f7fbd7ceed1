"""What caches and run folders share: an index file with a format version, a lock, an owner."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from letdgl.errors import LetdglError
from letdgl.storage.files import compact_json, digest, is_partial, remove_partial_files, write_text

log = logging.getLogger(__name__)
Index = TypeVar("Index", bound=BaseModel)


@dataclass(frozen=True)
class FolderFormat:
    noun: str
    index_name: str
    version: int
    remedy: str  # how to mend a damaged folder

    def holds(self, folder: Path) -> bool:
        """Tells whether we wrote this folder. The opening bytes tell even when the rest is cut off."""
        index = folder / self.index_name
        if not index.is_file():
            return False
        with index.open("rb") as file:
            return f'"letdgl {self.noun}"'.encode() in file.read(100)

    def write_index(self, folder: Path, index: BaseModel) -> None:
        content = {"format": f"letdgl {self.noun}", "format_version": self.version}
        self._write(folder, content | index.model_dump(mode="json"))

    def amend_index(self, folder: Path, **fields: object) -> None:
        """Changes fields of an index that has been read, and leaves it in its format."""
        self._write(
            folder, {key: value for key, value in self._content(folder).items() if key != "checksum"} | fields
        )

    def _write(self, folder: Path, content: dict[str, Any]) -> None:
        content["checksum"] = digest(compact_json(content))
        write_text(folder / self.index_name, json.dumps(content, ensure_ascii=False, indent=1))

    def read_index(self, folder: Path, schema: type[Index]) -> Index:
        if not folder.exists():
            raise LetdglError(f"There is no {self.noun} at {folder}.")
        if not self.holds(folder):
            raise LetdglError(f"{folder} is not a letdgl {self.noun}: it has no {self.index_name} of ours.")
        self.refuse_newer(folder)
        content = self._content(folder)
        # Format 1 of caches and runs has no checksum.
        if (checksum := content.pop("checksum", None)) and checksum != digest(compact_json(content)):
            raise self.damaged(folder, f"{self.index_name} does not match its checksum")
        try:
            return schema.model_validate(content)
        except ValidationError as error:
            raise self.damaged(folder, f"{self.index_name} cannot be read") from error

    def refuse_newer(self, folder: Path) -> None:
        version = self._content(folder).get("format_version")
        if isinstance(version, int) and version > self.version:
            raise LetdglError(
                f"{folder} is a letdgl {self.noun} of format {version}, and this letdgl reads formats up to "
                f"{self.version}. Upgrade letdgl."
            )

    def check_writable(self, folder: Path) -> None:
        """Refuse a destination that holds anything but an earlier output of ours."""
        if self.holds(folder):
            self.refuse_newer(folder)
        elif folder.exists() and not (folder.is_dir() and all(map(is_partial, folder.iterdir()))):
            raise LetdglError(
                f"{folder} exists and is not a letdgl {self.noun}, so it is left as it is. "
                "Give --out a new or empty folder."
            )

    def damaged(self, folder: Path, fault: str) -> LetdglError:
        return LetdglError(f"The {self.noun} {folder} is damaged: {fault}. {self.remedy}")

    def _content(self, folder: Path) -> dict[str, Any]:
        try:
            content = json.loads((folder / self.index_name).read_bytes())
        except ValueError:
            return {}
        return content if isinstance(content, dict) else {}


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty place beside `folder` in which to make its new parts. The caller holds the lock."""
    resolved = folder.resolve()
    place = resolved.with_name(f".{resolved.name}.staging")
    shutil.rmtree(place, ignore_errors=True)  # what a killed writer left
    place.mkdir()
    try:
        yield place
    finally:
        shutil.rmtree(place, ignore_errors=True)


def move_into_place(staged: Path, folder: Path) -> None:
    """`folder` is absent or empty."""
    folder = folder.resolve()
    if folder.exists():
        remove_partial_files(folder)
        folder.rmdir()
    staged.replace(folder)


@contextmanager
def locked(folder: Path, *, wait: bool, lock_file: Path | None = None) -> Iterator[None]:
    """Be the only writer of `folder`. By default the lock lies beside it, as the folder may be replaced."""
    resolved = folder.resolve()
    lock_file = lock_file or resolved.with_name(f".{resolved.name}.lock")
    lock = FileLock(lock_file)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            raise LetdglError(f"Another process is writing {folder}. Stop it, or wait for it.") from None
        log.info("Waiting for another process that is writing %s.", folder)
        lock.acquire()
    except OSError as error:
        raise LetdglError(f"Cannot write in {lock_file.parent}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
