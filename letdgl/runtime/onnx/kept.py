"""Conversions take many seconds, so their results are kept under LETDGL_HOME."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.storage.files import digest, file_digest, write_bytes
from letdgl.storage.home import home

log = logging.getLogger(__name__)
_DIGEST_BYTES = 64
_PACKAGE = Path(__file__).parents[2]
_MODEL_SOURCES = ("text", "lexicon", "graph", "models", "runtime")


def kept(name: str, convert: Callable[[], bytes]) -> bytes:
    """The result of `convert`. `name` stands for all that it depends on."""
    path = home() / "onnx" / name
    if path.is_file():
        content = path.read_bytes()
        if digest(serialised := content[_DIGEST_BYTES:]).encode() == content[:_DIGEST_BYTES]:
            return serialised
    serialised = convert()
    try:
        write_bytes(path, digest(serialised).encode() + serialised)
    except LetdglError as error:
        log.warning("%s The model will be converted every time, until LETDGL_HOME can be written.", error)
    return serialised


@cache
def source_digest() -> str:
    """Identifies the code and the bundled data that make a model, so that an upgrade converts it again."""
    files = (path for folder in _MODEL_SOURCES for path in (_PACKAGE / folder).rglob("*"))
    sources = sorted(path for path in files if path.is_file() and "__pycache__" not in path.parts)
    return digest("".join(map(file_digest, sources)).encode())
