"""The model that an index holds: the one that it had, a run of the user's, or a new untrained one."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from letdgl.config import Settings
from letdgl.errors import LetdglError
from letdgl.lexicon.sources import fetched_lexicon
from letdgl.matching.embedder import Embedder, SavedEmbedder
from letdgl_faq.store.folder import IndexManifest

log = logging.getLogger("letdgl.faq")


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    """What a build asks of its model. `settings` are the layers of a config."""

    settings: Sequence[Settings] = ()
    run: Path | None = None
    device: str = "auto"
    precision: str = "auto"


class IndexModel(NamedTuple):
    """A model, the name of the run that it was made from, and its lexicon's name as the user gave it."""

    saved: SavedEmbedder
    source: str | None = None
    lexicon: str = ""


def choose_model(stage: Path, held: IndexManifest | None, request: ModelRequest) -> IndexModel:
    """Gives the model for a build. Unless the index holds it already, it is put into `stage`."""
    earlier, scratch = _held_model(stage.parent, held) if held else None, stage / "scratch"
    if request.run:
        chosen = _of_run(SavedEmbedder(request.run), earlier, request)
    else:
        chosen = _kept(earlier, request) or untrained_model(scratch / "run", request, earlier)
    saved = chosen.saved.converted(scratch / "export", request.device, request.precision)
    if earlier and earlier.saved.digest == saved.digest:  # it must not be swapped under a reader
        folder = earlier.saved.folder
    else:
        folder = shutil.copytree(
            saved.folder, stage / model_name(saved), ignore=shutil.ignore_patterns("logs")
        )
    shutil.rmtree(scratch, ignore_errors=True)
    return chosen._replace(saved=SavedEmbedder(folder))


def untrained_model(scratch: Path, request: ModelRequest, earlier: IndexModel | None = None) -> IndexModel:
    """A first model has jieba alone, and HowNet only if it is here, as its server often does not answer."""
    defaults = [] if earlier else [{"recipe": {"segmenters": ["jieba"], "lexicon": fetched_lexicon()}}]
    settings, like = [*defaults, *request.settings], earlier.saved if earlier else None
    saved = SavedEmbedder.untrained(scratch, settings, like, request.device, request.precision)
    named = [each for layer in settings if (each := layer.get("recipe", {}).get("lexicon"))]
    if not named and earlier:
        return IndexModel(saved, None, earlier.lexicon)
    files = [named[-1]] if isinstance(named[-1], str | PathLike) else named[-1]
    return IndexModel(saved, None, ", ".join(Path(each).name for each in files))


def load_model(folder: Path, device: str, precision: str) -> Embedder:
    saved = SavedEmbedder(folder)
    if saved.is_export and not saved.suits(device, precision):
        log.warning("This index runs on the CPU as it was built. `faq build` takes --device and --precision.")
        device = precision = "auto"
    return saved.load(device, precision)


def model_name(saved: SavedEmbedder) -> str:
    return f"model-{saved.digest[:32]}"


def _held_model(folder: Path, held: IndexManifest) -> IndexModel:
    saved = SavedEmbedder(folder / held.model)
    is_from_a_run = held.format_version == 1 and saved.may_be_trained  # format 1 names no source
    return IndexModel(saved, held.model if is_from_a_run else held.model_source, held.lexicon)


def _of_run(run: SavedEmbedder, earlier: IndexModel | None, request: ModelRequest) -> IndexModel:
    if not run.has_settings(request.settings):
        raise LetdglError(f"{run.folder} brings its own recipe and encoder. Leave the flags for those out.")
    if (
        earlier
        and earlier.source == model_name(run)
        and earlier.saved.suits(request.device, request.precision)
    ):
        return earlier
    return IndexModel(run, model_name(run))


def _kept(earlier: IndexModel | None, request: ModelRequest) -> IndexModel | None:
    """The index keeps its model unless that is untrained, and the request is for another."""
    if earlier and earlier.saved.has_settings(request.settings):
        can_stay = not earlier.saved.is_export or earlier.saved.suits(request.device, request.precision)
        return earlier if earlier.source or can_stay else None
    if earlier and earlier.source:
        raise LetdglError(
            "This index holds a trained or exported model, whose recipe and encoder cannot change. Leave "
            "those flags out, give a --run, or build into another --out."
        )
    return None
