"""The model that an index holds: the one it had, a run of the user's, or a new untrained one.

It is an export, which needs no torch, unless it is to run on a GPU or in bf16, or cannot be converted.
"""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from letdgl.config import Config, Settings, check_precision
from letdgl.errors import ConversionError, LetdglError
from letdgl.faq.store.folder import Manifest, part_name
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.hownet.openhownet import has_hownet_file
from letdgl.lexicon.sources import NONE, OPENHOWNET
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.models.scorer import Scorer
from letdgl.runtime.onnx.exported import Export
from letdgl.runtime.onnx.untrained import untrained_export
from letdgl.runtime.saved import Saved, open_saved
from letdgl.storage.files import file_digest
from letdgl.storage.home import home

log = logging.getLogger(__name__)


class IndexModel(NamedTuple):
    folder: Path
    source: str | None
    """The digest of the run that it was made from, or None for an untrained one."""
    lexicon: str = ""


def choose_model(
    stage: Path,
    held: Manifest | None,
    settings: Sequence[Settings],
    run: Path | None,
    *,
    device: str,
    precision: str,
) -> IndexModel:
    """A model that the index lacks is put in `stage`."""
    kept = held and IndexModel(stage.parent / held.model, _source_of(stage.parent, held), held.lexicon)
    in_torch = device not in ("auto", "cpu") or precision == "bf16"
    if run is not None:
        saved = _checked(open_saved(run), settings)
        source = model_name(run)
        if kept and kept.source == source and _serves(open_saved(kept.folder), in_torch, precision):
            return kept
        return _staged(stage, _from_run(stage, saved, in_torch, precision), source, held)
    earlier = kept and open_saved(kept.folder)
    if kept and earlier and _fits(earlier, settings):
        if _serves(earlier, in_torch, precision) or (kept.source and isinstance(earlier, Export)):
            return kept
        if not isinstance(earlier, Export):
            return _staged(stage, _from_run(stage, earlier, in_torch, precision), kept.source, held)._replace(
                lexicon=kept.lexicon
            )
    elif kept and kept.source:
        raise LetdglError(
            "This index holds a trained or exported model, whose recipe and encoder cannot change. Leave "
            "those flags out, give a --run, or build into another --out."
        )
    inherited = earlier.index.model_dump(include={"model"}) if earlier else _defaults()
    config = make_config(*settings, UNTRAINED, inherited=inherited)
    base = earlier.recipe if earlier else None
    is_named = "lexicon" in config.recipe.model_fields_set
    lexicon = (
        ", ".join(Path(each).name for each in config.recipe.lexicon) if is_named else kept and kept.lexicon
    )
    return _staged(stage, _untrained(stage, config, base, in_torch, precision), None, held)._replace(
        lexicon=lexicon or ""
    )


def untrained_model(encoder: str | None) -> Scorer:
    """The one that a new index would get."""
    config = make_config({"model": {"encoder": encoder}}, UNTRAINED, inherited=_defaults())
    return load_model(untrained_export(config), "auto", "auto")


def load_model(folder: Path, device: str, precision: str) -> Scorer:
    saved = open_saved(folder)
    if isinstance(saved, Export) and not _serves(saved, device not in ("auto", "cpu"), precision):
        log.warning(
            "This index runs on the CPU in %s. `faq build` takes another --device or --precision.",
            saved.index.precision or "int8 or fp32",
        )
        device = precision = "auto"
    return saved.scorer(device, precision)


def model_name(folder: Path) -> str:
    """The index file of a run or an export names all else by its digest, but for a run's weights."""
    files = sorted(folder.glob("*.json")) + sorted(folder.glob("*.safetensors"))
    return part_name("model", " ".join(map(file_digest, files)).encode())


def _defaults() -> Settings:
    """HowNet's server often does not answer, so a build never waits for it unasked."""
    return {"recipe": {"segmenters": ["jieba"], "lexicon": OPENHOWNET if has_hownet_file(home()) else NONE}}


def _source_of(folder: Path, manifest: Manifest) -> str | None:
    if manifest.format_version > 1:
        return manifest.model_source
    saved = open_saved(folder / manifest.model)
    return manifest.model if isinstance(saved, Export) or saved.index.best_epoch else None


def _serves(saved: Saved, in_torch: bool, precision: str) -> bool:
    if not isinstance(saved, Export):
        return in_torch
    held = [saved.index.precision] if saved.index.precision else ["fp32", "int8"]
    return not in_torch and check_precision(precision) in ("auto", *held)


def _checked(saved: Saved, settings: Sequence[Settings]) -> Saved:
    if not saved.index.model.is_bi_encoder:
        raise LetdglError(
            f"An FAQ index needs an aligned model, and {saved.folder} is not one. Leave --run out, "
            "or make one with `letdgl train --model aligned`."
        )
    if not isinstance(saved, Export) and not saved.index.finished:
        raise LetdglError(f"The run {saved.folder} is unfinished. Continue it with `letdgl train --resume`.")
    if not _fits(saved, settings):
        raise LetdglError(f"{saved.folder} brings its own recipe and encoder. Leave the flags for those out.")
    return saved


def _fits(saved: Saved, settings: Sequence[Settings]) -> bool:
    """Whether the settings ask for nothing but what this model has."""
    config = make_config(*settings, UNTRAINED, inherited=saved.index.model_dump(include={"model"}))
    if config.model != saved.index.model:
        return False
    if not config.recipe.model_fields_set:
        return True
    recipe = Recipe.make(config.recipe, encoder=None, sememe_vectors=config.sememe_vectors, base=saved.recipe)
    return recipe.digest == saved.recipe.digest


def _from_run(stage: Path, saved: Saved, in_torch: bool, precision: str) -> Path:
    if isinstance(saved, Export) or in_torch:
        return saved.folder
    from letdgl.runtime.onnx.exporting import write_export

    try:
        write_export(saved.folder, stage / "new", precision)
    except ConversionError as error:
        log.warning("%s The index will need torch.", error)
        shutil.rmtree(stage / "new", ignore_errors=True)
        return saved.folder
    return stage / "new"


def _untrained(stage: Path, config: Config, base: Recipe | None, in_torch: bool, precision: str) -> Path:
    try:
        if not in_torch:
            return untrained_export(config, precision, base)
    except ConversionError as error:
        log.warning("%s The index will need torch.", error)
    from letdgl.runtime.run import save_untrained

    recipe = Recipe.make(
        config.recipe, encoder=config.model.encoder, sememe_vectors=config.sememe_vectors, base=base
    )
    save_untrained(stage / "new", config, recipe)
    return stage / "new"


def _staged(stage: Path, model: Path, source: str | None, held: Manifest | None) -> IndexModel:
    name = model_name(model)
    if held and held.model == name:  # it is in use, and must not be swapped under a reader
        shutil.rmtree(stage / "new", ignore_errors=True)
        return IndexModel(stage.parent / name, source)
    if model.parent == stage:
        return IndexModel(model.replace(stage / name), source)
    return IndexModel(
        Path(shutil.copytree(model, stage / name, ignore=shutil.ignore_patterns("logs"))), source
    )
