"""The run folder: all that a trained model needs but the segmenters."""

import json
import logging
import shutil
from functools import cached_property
from pathlib import Path

import torch

from letdgl import plugins
from letdgl.config import Config, TrainingConfig
from letdgl.errors import LetdglError, first_line
from letdgl.graph.recipe import Recipe
from letdgl.models.base import PairModel
from letdgl.models.registry import model_class
from letdgl.runtime.card import clear_card, is_our_card, set_card_aside, write_card
from letdgl.runtime.devices import Runtime
from letdgl.runtime.run_index import RunIndex
from letdgl.runtime.sharing import rows_without_paths, without_paths
from letdgl.runtime.trained_pairs import record_trained_pairs
from letdgl.runtime.weights import read_weights, write_weights
from letdgl.storage.files import digest, remove_partial_files, write_text
from letdgl.storage.folders import FolderFormat

log = logging.getLogger(__name__)

RUN_FORMAT = FolderFormat(
    noun="run", index_name="run.json", version=5, remedy="Copy it again, or train it again."
)
WEIGHTS = "model.safetensors"
ENCODER_CONFIG = "encoder.json"
CHECKPOINT = "checkpoint.pt"
LOGS = "logs"


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = RUN_FORMAT.read_index(folder, RunIndex)

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.load(self.folder, self.index.recipe_digest, RUN_FORMAT)

    def store_threshold(self, threshold: float) -> None:
        """The caller holds the lock."""
        if not self.index.finished:
            raise LetdglError(
                f"The run {self.folder} is unfinished. Continue it with `letdgl train --resume`."
            )
        RUN_FORMAT.amend_index(self.folder, threshold=threshold, is_own_threshold=True)
        if is_our_card(self.folder):
            clear_card(self.folder, self.index, self.recipe)
            write_card(self.folder, Run(self.folder).index, self.recipe)

    def blank_model(self) -> PairModel:
        model_type = model_class(self.index.model)
        plugins.require_unedited(self.index.code)
        try:
            saved = (self.folder / ENCODER_CONFIG).read_bytes()
            if self.index.encoder_digest not in ("", digest(saved)):
                raise ValueError("it does not match its checksum")
            return model_type.blank(self.index.model, self.recipe, json.loads(saved))
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise RUN_FORMAT.damaged(self.folder, f"{ENCODER_CONFIG}: {first_line(error)[:200]}") from error

    def scorer(self, device: str, precision: str) -> PairModel:
        return self.load_model(Runtime.choose(device, precision))

    def load_model(self, runtime: Runtime | None = None) -> PairModel:
        """The weights of the best epoch on dev: for scoring on `runtime`, or without one for training on."""
        if not self.index.finished:
            if not (self.folder / WEIGHTS).exists():
                raise LetdglError(
                    f"The run {self.folder} has not finished an epoch. Continue it with --resume."
                )
            log.warning("The run %s is unfinished: using its best epoch so far.", self.folder)
        model = self.blank_model()
        try:
            results = read_weights(self.folder / WEIGHTS, model)
        except ValueError as error:
            raise RUN_FORMAT.damaged(self.folder, f"{WEIGHTS} {error}") from error
        model.corrections = self.recipe.corrections(self.index.corrections)
        if not self.index.finished:
            # Training may have been killed after it saved these weights, and before it wrote its index.
            self.index = self.index.model_copy(update=results)
        return runtime.place_for_scoring(model) if runtime else model.eval()


def new_index(model: PairModel, training: TrainingConfig, data_digest: str) -> RunIndex:
    return RunIndex(
        model=without_paths(model.config),
        training=training,
        recipe_digest=model.recipe.digest,
        data_digest=data_digest,
        encoder_digest=digest(_encoder_config(model).encode()),
        corrections=rows_without_paths(model.corrections.rows),
    )


def start_run(folder: Path, index: RunIndex, model: PairModel) -> None:
    """Write all but the weights, over any earlier run. The caller holds the lock."""
    # These go first, so that they are never found beside another run's index.
    for name in (CHECKPOINT, WEIGHTS):
        (folder / name).unlink(missing_ok=True)
    _clear_card(folder)
    RUN_FORMAT.write_index(folder, index)
    shutil.rmtree(folder / LOGS, ignore_errors=True)
    remove_partial_files(folder)
    model.recipe.save(folder)
    write_text(folder / ENCODER_CONFIG, _encoder_config(model))


def _clear_card(folder: Path) -> None:
    if not is_our_card(folder):
        return
    try:
        earlier = Run(folder)
        clear_card(folder, earlier.index, earlier.recipe)
    except LetdglError:
        kept = set_card_aside(folder)
        log.warning("The earlier run cannot be read, so its model card is kept whole as %s.", kept)


def save_weights(folder: Path, model: PairModel, best_epoch: int, threshold: float) -> None:
    results = {"best_epoch": best_epoch, "threshold": threshold}
    write_weights(folder / WEIGHTS, model, results, mode_of=folder / RUN_FORMAT.index_name)


def fresh_model(config: Config, recipe: Recipe) -> PairModel:
    torch.manual_seed(config.training.seed)
    return model_class(config.model).fresh(config.model, recipe)


def save_untrained(folder: Path, config: Config, recipe: Recipe) -> None:
    save_as_finished(folder, fresh_model(config, recipe), config.training, is_trained=False)


def save_as_finished(folder: Path, model: PairModel, training: TrainingConfig, *, is_trained: bool) -> None:
    """Writes a finished run of no epochs. The caller holds the lock."""
    index = new_index(model, training, data_digest="").model_copy(update={"starts_trained": is_trained})
    start_run(folder, index, model)
    if not is_trained:
        record_trained_pairs(folder, [])
    save_weights(folder, model, index.best_epoch, index.threshold)
    write_card(folder, index, model.recipe)
    RUN_FORMAT.write_index(folder, index.model_copy(update={"finished": True}))


def _encoder_config(model: PairModel) -> str:
    return json.dumps(model.encoder.saved_config(), indent=1)
