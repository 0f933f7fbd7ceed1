"""The run folder: all that a trained model needs but the segmenters."""

import json
import logging
import shutil
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from letdgl.config import ModelConfig, TrainingConfig
from letdgl.errors import LetdglError, first_line
from letdgl.graph.recipe import Recipe
from letdgl.model.base import PairModel
from letdgl.model.encoders import blank_encoder
from letdgl.model.let import Let
from letdgl.runtime.devices import Runtime
from letdgl.storage.files import remove_partial_files, replacing, write_text
from letdgl.storage.folders import FolderFormat

log = logging.getLogger(__name__)

RUN_FORMAT = FolderFormat(
    noun="run", index_name="run.json", version=1, remedy="Copy it again, or train it again."
)
WEIGHTS = "model.safetensors"
ENCODER_CONFIG = "encoder.json"
CHECKPOINT = "checkpoint.pt"
LOGS = "logs"


class EpochRecord(BaseModel):
    epoch: int
    loss: float
    pairs_per_second: float
    dev: dict[str, float | None]


class RunIndex(BaseModel):
    model: ModelConfig
    training: TrainingConfig
    recipe_digest: str
    data_digest: str
    """Of the training and dev pairs, so that a run is not resumed on others."""
    finished: bool = False
    threshold: float = 0.5
    best_epoch: int = 0
    history: list[EpochRecord] = []


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = RUN_FORMAT.read_index(folder, RunIndex)

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.load(self.folder, self.index.recipe_digest, RUN_FORMAT)

    def blank_model(self) -> Let:
        try:
            saved = json.loads((self.folder / ENCODER_CONFIG).read_bytes())
            encoder = blank_encoder(self.index.model, self.recipe, saved)
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise RUN_FORMAT.damaged(self.folder, f"{ENCODER_CONFIG}: {first_line(error)[:200]}") from error
        return Let(self.index.model, self.recipe, encoder)

    def load_model(self, runtime: Runtime | None = None) -> Let:
        """The weights of the best epoch on dev: for scoring on `runtime`, or without one for training on."""
        if not self.index.finished:
            if not self.index.best_epoch:
                raise LetdglError(
                    f"The run {self.folder} has not finished an epoch. Continue it with --resume."
                )
            log.warning("The run %s is unfinished: using its best epoch so far.", self.folder)
        model = self.blank_model()
        try:
            load_model(model, self.folder / WEIGHTS)
        except (OSError, SafetensorError, RuntimeError) as error:
            raise RUN_FORMAT.damaged(
                self.folder, f"{WEIGHTS} is missing, cut off or not this run's"
            ) from error
        return runtime.place_for_scoring(model) if runtime else model.eval()


def start_run(folder: Path, index: RunIndex, model: Let) -> None:
    """Write all but the weights, over any earlier run. The caller holds the lock."""
    # The checkpoint goes first, so that it is never found beside another run's index.
    (folder / CHECKPOINT).unlink(missing_ok=True)
    RUN_FORMAT.write_index(folder, index)
    (folder / WEIGHTS).unlink(missing_ok=True)
    shutil.rmtree(folder / LOGS, ignore_errors=True)
    remove_partial_files(folder)
    model.recipe.save(folder)
    write_text(folder / ENCODER_CONFIG, json.dumps(model.encoder.saved_config(), indent=1))


def save_weights(folder: Path, model: PairModel) -> None:
    with replacing(folder / WEIGHTS) as partial:
        try:
            save_model(model, str(partial))
        except SafetensorError as error:
            raise OSError(first_line(error)) from error
        shutil.copymode(folder / RUN_FORMAT.index_name, partial)  # safetensors writes for the owner alone
