"""A run or an export, with the user's corrections. Only a run brings torch with it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from letdgl.config import ModelConfig
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.corrections import Corrections
from letdgl.models.scorer import Scorer
from letdgl.runtime.onnx.exported import EXPORT_FORMAT, Export
from letdgl.storage.files import digest, file_digest
from letdgl.tables.corrections import read_corrections
from letdgl.tables.formats.reading import as_source

if TYPE_CHECKING:
    from pandas import DataFrame

    from letdgl.runtime.run import Run

Saved: TypeAlias = "Run | Export"
Words: TypeAlias = "str | os.PathLike[str] | DataFrame | None"


def open_saved(folder: Path) -> Saved:
    if EXPORT_FORMAT.holds(folder):
        return Export(folder)
    from letdgl.runtime.run import Run

    return Run(folder)


def saved_digest(folder: Path) -> str:
    """Identifies a run or an export. Its JSON files hold the digests of all other files but the weights."""
    files = sorted(folder.glob("*.json")) + sorted(folder.glob("*.safetensors"))
    return digest(" ".join(map(file_digest, files)).encode())


def load_scorer(
    saved: Saved, *, device: str = "auto", precision: str = "auto", words: Words = None
) -> Scorer:
    corrections = corrections_of(saved, words)
    return saved.scorer(str(device), precision).with_corrections(corrections)


def corrections_of(saved: Saved, words: Words = None) -> Corrections:
    """Those that the model was trained with, unless `words` replaces them."""
    if words is None:
        return saved.recipe.corrections(saved.index.corrections)
    return load_corrections(words, saved.index.model, saved.recipe)


def load_corrections(words: Words, config: ModelConfig, recipe: Recipe) -> Corrections:
    config.check_corrections()
    return recipe.corrections(read_corrections(as_source(words)))
