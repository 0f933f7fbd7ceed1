"""Exports of untrained models, each made once and kept under LETDGL_HOME. Finding one needs no torch."""

import atexit
import logging
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from letdgl import plugins
from letdgl.config import Config
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.hownet.openhownet import ensure_hownet_file
from letdgl.lexicon.sources import OPENHOWNET
from letdgl.runtime.onnx.exported import EXPORT_FORMAT, Export, export_precision
from letdgl.runtime.onnx.kept import source_digest
from letdgl.storage.encoders import encoder_stamp
from letdgl.storage.files import compact_json, digest, file_digest
from letdgl.storage.folders import locked, move_into_place, staging
from letdgl.storage.home import home
from letdgl.text.segmenters import segmenter_version

log = logging.getLogger(__name__)
_KEPT_EXPORTS = 4
_SECONDS_IN_USE = 3600


def untrained_export(config: Config, precision: str = "auto", base: Recipe | None = None) -> Path:
    """The folder of a finished export, which the caller copies. `base` is as in `Recipe.make`."""
    precision = export_precision(precision)
    folder = _exports_folder() / _key(config, precision, base)
    with locked(folder, wait=True):
        if not _is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
            with staging(folder) as stage:
                _write(config, precision, base, stage / "new")
                move_into_place(stage / "new", folder)
        os.utime(folder)
    _remove_unused(folder.parent)
    return folder


def _write(config: Config, precision: str, base: Recipe | None, folder: Path) -> None:
    recipe = Recipe.of(config, base)

    from letdgl.runtime.exporting import write_model
    from letdgl.runtime.run import fresh_model, new_index

    model = fresh_model(config, recipe).eval()
    write_model(model, folder, precision, threshold=new_index(model, config.training, "").threshold)


def _key(config: Config, precision: str, base: Recipe | None) -> str:
    """Files count by their content, and the encoder's, which are large, by their stamp."""
    recipe = config.recipe.model_dump(exclude_unset=base is not None)
    parts = {
        "source": source_digest(),
        "precision": precision,
        "model": config.model.model_dump(),
        "seed": config.training.seed,
        "encoder": encoder_stamp(config.model.encoder),
        "base": base.digest if base else None,
        "sememe_vectors": _content(config.sememe_vectors),
        **recipe,
        "segmenters": {name: segmenter_version(name) for name in recipe.get("segmenters", ())},
        "annotators": {name: plugins.require("annotator", name).version for name in config.recipe.annotators},
        "code": plugins.code_digests(segmenter=config.recipe.segmenters, annotator=config.recipe.annotators),
        "lexicon": [_lexicon_content(source) for source in recipe.get("lexicon", ())],
    }
    if "user_dict" in recipe:
        parts["user_dict"] = _content(recipe["user_dict"])
    return digest(compact_json(parts))[:32]


def _lexicon_content(source: str) -> str | None:
    return _content(str(ensure_hownet_file(home())) if source == OPENHOWNET else source)


def _content(name: str | None) -> str | None:
    """A file's digest, and anything else as it is."""
    if name is None or not Path(name).expanduser().is_file():
        return name
    return file_digest(Path(name).expanduser())


def _is_whole(folder: Path) -> bool:
    if not EXPORT_FORMAT.holds(folder):
        return False
    try:
        Export(folder).verify()
    except LetdglError:
        log.warning("The kept model %s is damaged, so it is made again.", folder)
        return False
    return True


def _exports_folder() -> Path:
    folder = home() / "exports"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if os.access(folder, os.W_OK):
        return folder
    log.warning("Cannot write in %s, so the model is converted every time. Set LETDGL_HOME.", folder)
    passing = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, passing, ignore_errors=True)
    return Path(passing)


def _remove_unused(parent: Path) -> None:
    """Keeps the latest few, and any that another process may still be copying."""
    with suppress(FileNotFoundError):  # another process is at the same work
        used = sorted((each.stat().st_mtime, each) for each in parent.glob("[!.]*"))
        for when, folder in used[:-_KEPT_EXPORTS]:
            if when < time.time() - _SECONDS_IN_USE:
                shutil.rmtree(folder, ignore_errors=True)
