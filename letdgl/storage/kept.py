"""Conversions take seconds, so their results are kept, by default under LETDGL_HOME."""

import logging
import mmap
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from letdgl.errors import LetdglError
from letdgl.storage.files import file_checksum, write_bytes
from letdgl.storage.folders import locked
from letdgl.storage.home import home

log = logging.getLogger(__name__)
# The CRC-32 of any content that is followed by its own CRC-32.
_CHECKSUM_OF_A_WHOLE_FILE = 0x2144DF1C
_CHECKSUM_BYTES = 4


def kept(name: str | Path, convert: Callable[[], bytes]) -> memoryview:
    """The result of `convert`, mapped into memory. `name` is a path that stands for all it depends on."""
    path = home() / name
    with suppress(OSError):
        if file_checksum(path) == _CHECKSUM_OF_A_WHOLE_FILE:
            return mapped(path)[:-_CHECKSUM_BYTES]
    content = convert()
    try:
        write_bytes(path, content + zlib.crc32(content).to_bytes(_CHECKSUM_BYTES, "little"))
    except LetdglError as error:
        place = path.parent if Path(name).is_absolute() else "LETDGL_HOME"
        log.warning("%s Every start will be slower, until %s can be written.", error, place)
    return memoryview(content)


def kept_numbers(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """Computes them once, also where several processes ask together."""
    with locked(path.with_suffix(".making"), wait=True):
        return np.frombuffer(kept(path.absolute(), lambda: compute().astype("<f4").tobytes()), "<f4").copy()


def mapped(path: Path) -> memoryview:
    """A file's content, of which only the parts that are read take memory."""
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
