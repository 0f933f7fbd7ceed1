"""Runs and exports are shared, so they name files without the folders that hold them."""

from collections.abc import Iterable
from pathlib import Path

from letdgl.config import ModelConfig
from letdgl.storage.encoders import shared_name
from letdgl.tables.corrections import CorrectionRow


def without_paths(config: ModelConfig) -> ModelConfig:
    """The sememe vectors only say where the weights started from."""
    vectors = {"sememe_vectors": None} if hasattr(config, "sememe_vectors") else {}
    return config.model_copy(update={"encoder": shared_name(config.encoder)} | vectors)


def rows_without_paths(rows: Iterable[CorrectionRow]) -> list[CorrectionRow]:
    return [row._replace(place=Path(row.place).name) for row in rows]
