"""Turning a user's file into lines of text."""

import io
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from letdgl.errors import LetdglError
from letdgl.limits import MAX_LINE_BYTES

logger = logging.getLogger(__name__)

BOM = "\ufeff"
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950"]  # the last is Big5 as Windows writes it


def read_lines(
    path: Path, *, encoding: str = "utf-8", remedy: str = "Save it as UTF-8."
) -> Iterator[tuple[int, str]]:
    """Yield (number from 1, line without its ending). Only LF, CRLF and CR end a line."""
    with reading(path, encoding, remedy), path.open(encoding=encoding, newline="") as file:
        for number, line in enumerate(bounded_lines(file, path), start=1):
            yield number, line.rstrip("\r\n")


@contextmanager
def open_text(path: Path, encoding: str | None, *, may_be_one_line: bool = False) -> Iterator[TextIO]:
    """Open a file with its line endings untouched. With no `encoding`, its bytes tell it."""
    with reading(path, encoding or "", "Leave --encoding out, or save the file as UTF-8."):
        data = path.read_bytes() if may_be_one_line else _bounded_bytes(path)
        yield io.TextIOWrapper(io.BytesIO(data), encoding or _encoding_of(data, path), newline="")


def _bounded_bytes(path: Path) -> bytes:
    """Read the whole file, but stop early at a line that is too long in any encoding."""
    chunks: list[bytes] = []
    with path.open("rb") as file:
        while chunk := file.read(4 * MAX_LINE_BYTES):
            if len(chunk) == 4 * MAX_LINE_BYTES and b"\n" not in chunk and b"\r" not in chunk:
                raise _too_long(path, 1 + sum(each.count(b"\n") for each in chunks))
            chunks.append(chunk)
    return b"".join(chunks)


def _encoding_of(data: bytes, path: Path) -> str:
    # By its score alone, a short UTF-8 text with symbols or emoji would lose to its misreading as GB18030.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    encodings = [each.encoding for each in readings]
    if not encodings:
        raise LetdglError(
            f"{path} is not text in UTF-8, UTF-16, GB18030 or Big5. "
            'Save it again as UTF-8 (in Excel, "CSV UTF-8") or as .xlsx.'
        )
    if "utf_8" in encodings:
        return "utf_8"
    logger.info("%s is read as %s.", path, encodings[0])
    return encodings[0]


@contextmanager
def reading(path: Path, encoding: str = "", remedy: str = "") -> Iterator[None]:
    """Turn the faults in reading this file into messages."""
    try:
        if path.is_dir():
            raise LetdglError(f"{path} is a folder, not a file.")
        yield
    except FileNotFoundError:
        raise LetdglError(f"{path} does not exist.") from None
    except OSError as error:
        raise LetdglError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeError:
        raise LetdglError(f"{path} is not {encoding.upper()} text. {remedy}") from None
    except LookupError as error:
        if type(error) is not LookupError:  # a KeyError or an IndexError is no codec's
            raise
        raise LetdglError(f"Cannot read {path}: unknown encoding {encoding!r}. Try gb18030.") from None
    except MemoryError:
        raise LetdglError(f"{path} does not fit in memory. Split it into smaller files.") from None


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    """Yield lines with their endings, never holding much more than the longest one allowed."""
    number = 0
    while line := file.readline(MAX_LINE_BYTES + len(BOM + "\r\n")):
        number += 1
        # Joined exports carry a BOM at the start of each part.
        line = line.removeprefix(BOM)
        if len(line) * 4 > MAX_LINE_BYTES and len(line.rstrip("\r\n").encode()) > MAX_LINE_BYTES:
            raise _too_long(path, number)
        yield line


def _too_long(path: Path, number: int) -> LetdglError:
    return LetdglError(
        f"{path}, line {number}: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
        "Check that this is the right file, with one item a line."
    )
