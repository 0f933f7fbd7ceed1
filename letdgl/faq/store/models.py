"""The model that an index holds: the one it had, a run of the user's, or a new untrained one."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from letdgl.config import Settings
from letdgl.errors import LetdglError
from letdgl.faq.store.folder import part_name
from letdgl.graph.recipe import Recipe
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.runtime.onnx.exported import Export
from letdgl.runtime.saved import Saved, open_saved
from letdgl.storage.files import file_digest

_FAQ_DEFAULTS: Settings = {"recipe": {"segmenters": ["jieba"]}}


class IndexModel(NamedTuple):
    name: str
    saved: Saved


def choose_model(
    stage: Path, settings: Sequence[Settings], run: Path | None, held: IndexModel | None
) -> IndexModel:
    """A model that the index lacks is put in `stage`."""
    if run is not None:
        return _from_run(stage, settings, open_saved(run), held)
    if held and _fits(held.saved, settings):
        return held
    if held and (isinstance(held.saved, Export) or held.saved.index.best_epoch):
        raise LetdglError(
            "This index holds a trained or exported model, whose recipe and encoder cannot change. Leave "
            "those flags out, give a --run, or build into another --out."
        )
    inherited = held.saved.index.model_dump(include={"model"}) if held else _FAQ_DEFAULTS
    config = make_config(*settings, UNTRAINED, inherited=inherited)
    recipe = Recipe.make(
        config.recipe, encoder=config.model.encoder, base=held.saved.recipe if held else None
    )

    from letdgl.runtime.run import save_untrained

    save_untrained(stage / "new", config, recipe)
    folder = (stage / "new").replace(stage / model_name(stage / "new"))
    saved = open_saved(folder)
    saved.recipe = recipe  # which has parsed its tokenizer and lexicon already
    return IndexModel(folder.name, saved)


def model_name(folder: Path) -> str:
    """The index file of a run or an export names all else by its digest, but for a run's weights."""
    files = sorted(folder.glob("*.json")) + sorted(folder.glob("*.safetensors"))
    return part_name("model", " ".join(map(file_digest, files)).encode())


def _from_run(stage: Path, settings: Sequence[Settings], saved: Saved, held: IndexModel | None) -> IndexModel:
    if not saved.index.model.is_bi_encoder:
        raise LetdglError(
            f"An FAQ index needs an aligned model, and {saved.folder} is not one. Leave --run out, "
            "or make one with `letdgl train --model aligned`."
        )
    if not isinstance(saved, Export) and not saved.index.finished:
        raise LetdglError(f"The run {saved.folder} is unfinished. Continue it with `letdgl train --resume`.")
    if not _fits(saved, settings):
        raise LetdglError(f"{saved.folder} brings its own recipe and encoder. Leave the flags for those out.")
    name = model_name(saved.folder)
    if held and held.name == name:
        return held
    shutil.copytree(saved.folder, stage / name, ignore=shutil.ignore_patterns("logs"))
    return IndexModel(name, saved)


def _fits(saved: Saved, settings: Sequence[Settings]) -> bool:
    """Whether the settings ask for nothing but what this model has."""
    config = make_config(*settings, UNTRAINED, inherited=saved.index.model_dump(include={"model"}))
    recipe = Recipe.make(config.recipe, encoder=None, base=saved.recipe)
    return config.model == saved.index.model and recipe.digest == saved.recipe.digest
