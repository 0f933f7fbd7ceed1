"""The conversions to ONNX that are kept under LETDGL_HOME."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from letdgl.storage.files import digest, file_digest
from letdgl.storage.kept import kept

_PACKAGE = Path(__file__).parents[2]
_MODEL_SOURCES = ("text", "lexicon", "graph", "models", "runtime")


def kept_model(name: str, convert: Callable[[], bytes]) -> bytes:
    return bytes(kept(f"onnx/{name}", convert))


@cache
def source_digest() -> str:
    """Identifies the code and the bundled data that make a model, so that an upgrade converts it again."""
    files = (path for folder in _MODEL_SOURCES for path in (_PACKAGE / folder).rglob("*"))
    sources = sorted(path for path in files if path.is_file() and "__pycache__" not in path.parts)
    return digest("".join(map(file_digest, sources)).encode())
