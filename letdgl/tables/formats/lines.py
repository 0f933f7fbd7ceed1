"""Turning a user's file into lines of text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from letdgl.errors import LetdglError
from letdgl.limits import MAX_LINE_BYTES

BOM = "\ufeff"


def read_lines(
    path: Path, *, encoding: str = "utf-8", remedy: str = "Save it as UTF-8."
) -> Iterator[tuple[int, str]]:
    """Yield (number from 1, line without its ending). Only LF, CRLF and CR end a line."""
    with reading(path, encoding, remedy), path.open(encoding=encoding, newline="") as file:
        for number, line in enumerate(bounded_lines(file, path), start=1):
            yield number, line.rstrip("\r\n")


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
            raise LetdglError(
                f"{path}, line {number}: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                "Check that this is the right file, with one item a line."
            )
        yield line
