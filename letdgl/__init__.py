"""Chinese short-text matching with LET on DGL heterographs.

The names in `__all__` are the public API (docs/api.md). Everything else may change.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from letdgl import _dgl_environment  # noqa: F401  so that `import letdgl, dgl` works on any DGL
from letdgl.errors import LetdglError
from letdgl.plugins import Word, annotator, model, segmenter
from letdgl.resources import limit_threads

if TYPE_CHECKING:
    from letdgl.dataset import GraphDataset, collate
    from letdgl.graph.heterographs import GraphBuilder
    from letdgl.matching.matcher import Matcher
    from letdgl.models.layers.operators import AttentivePool, MultiDimGAT
    from letdgl.models.let.model import Let
    from letdgl.runtime.modules import load_model, save_model
    from letdgl_faq.faq import Faq

__all__ = [
    "AttentivePool",
    "Faq",
    "GraphBuilder",
    "GraphDataset",
    "Let",
    "LetdglError",
    "Matcher",
    "MultiDimGAT",
    "Word",
    "annotator",
    "collate",
    "load_model",
    "model",
    "save_model",
    "segmenter",
]

# Imported on first use: torch and DGL take seconds, which `letdgl --help` must not.
_MODULES = {
    "AttentivePool": "letdgl.models.layers.operators",
    "Faq": "letdgl_faq.faq",
    "GraphBuilder": "letdgl.graph.heterographs",
    "GraphDataset": "letdgl.dataset",
    "Let": "letdgl.models.let.model",
    "Matcher": "letdgl.matching.matcher",
    "MultiDimGAT": "letdgl.models.layers.operators",
    "collate": "letdgl.dataset",
    "load_model": "letdgl.runtime.modules",
    "save_model": "letdgl.runtime.modules",
}


# Libraries read these settings as they are imported.
limit_threads()
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would report its use to Microsoft


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'letdgl' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
