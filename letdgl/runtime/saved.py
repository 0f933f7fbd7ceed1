"""A saved model of either kind: a run, or an export. Only a run brings torch with it."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from letdgl.model.apart import ApartModel
from letdgl.runtime.corrections import Words, load_corrections
from letdgl.runtime.exported import EXPORT_FORMAT, Export
from letdgl.runtime.scoring import Scorer

if TYPE_CHECKING:
    from letdgl.runtime.run import Run

Saved: TypeAlias = "Run | Export"


def open_saved(folder: Path) -> Saved:
    if EXPORT_FORMAT.holds(folder):
        return Export(folder)
    from letdgl.runtime.run import Run

    return Run(folder)


def load_scorer(
    saved: Saved, *, device: str = "auto", precision: str = "auto", words: Words = None
) -> Scorer:
    corrections = load_corrections(words, saved.index.model, saved.recipe)
    model = saved.scorer(str(device), precision)
    if isinstance(model, ApartModel):
        model.corrections = corrections
    return model
