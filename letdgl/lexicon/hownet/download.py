"""Downloading HowNet's archive. The library's own download has no timeout and leaves partial files."""

import math
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from letdgl.progress import progress
from letdgl.storage.files import replacing

_SECONDS_OF_SILENCE = 15
_KILOBYTE = 1000


def download_files(url: str, names: Iterable[str], folder: Path) -> None:
    """Put the named files of a zip archive into `folder`, each whole or not at all."""
    with tempfile.TemporaryFile() as downloaded:
        _download(url, downloaded)
        with zipfile.ZipFile(downloaded) as archive:
            for name in names:
                with replacing(folder / name) as partial, partial.open("wb") as file:
                    shutil.copyfileobj(archive.open(name), file)


def _download(url: str, file: IO[bytes]) -> None:
    import requests  # slow to import, and seldom needed

    with requests.get(url, stream=True, timeout=_SECONDS_OF_SILENCE) as response:
        response.raise_for_status()
        total = _kilobytes(int(response.headers.get("Content-Length", 0)))
        with progress("Downloading HowNet", total, unit="kB", shown=None if total else False) as advance:
            for chunk in response.iter_content(64 * _KILOBYTE):
                before = _kilobytes(file.tell())
                file.write(chunk)
                advance(_kilobytes(file.tell()) - before)


def _kilobytes(size: int) -> int:
    return math.ceil(size / _KILOBYTE)
