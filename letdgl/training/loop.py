"""Epochs of training, each followed by dev, with checkpoints along the way."""

import logging
import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.errors import LetdglError
from letdgl.evaluation.gains import decides_better, ranks_better
from letdgl.models.base import PairModel
from letdgl.progress import progress
from letdgl.runtime.card import write_card
from letdgl.runtime.memory import reusing_free_memory
from letdgl.runtime.run import CHECKPOINT, LOGS, RUN_FORMAT, save_weights
from letdgl.runtime.run_index import EpochRecord, RunIndex
from letdgl.tasks.metrics import ABOUT_POSITIVES
from letdgl.training.checkpoint import Position, load_checkpoint, save_checkpoint
from letdgl.training.curves import Record, recording_curves
from letdgl.training.step import Stepper
from letdgl.training.world import World

log = logging.getLogger(__name__)
_SECONDS_TO_SHOW_THE_RATE = 30
_HOW_TO_SAVE_TIME = " To wait less, use --config quick for LET-BERT, or --sample for another model."


class Loop:
    def __init__(
        self,
        model: PairModel,
        index: RunIndex,
        *,
        folder: Path,
        train: Corpus,
        dev: Corpus,
        world: World,
        checkpoint_seconds: float,
    ) -> None:
        self._model = model
        self._index = index
        self._config = index.training
        self._task = index.model.task
        self._folder = folder
        self._train = train
        self._dev = dev
        self._world = world
        self._checkpoint_seconds = checkpoint_seconds
        self._steps_per_epoch = train.n_batches(self._config.batch_size)
        self._stepper = Stepper(
            model, self._config, world, total_steps=self._steps_per_epoch * self._config.epochs
        )
        self._position = Position()
        self._last_checkpoint = time.monotonic()
        self._must_stop = self._has_told_the_time = False
        self._curves: Record | None = None

    def start(self, threshold: float) -> None:
        """Readies a new run for its first step. `threshold` is that of the weights as they are."""
        self._prepare()
        if self._model.works_untrained:
            self._keep_fallback(threshold)
        if not self._index.starts_trained:
            self._model.make_room_to_learn(self._steps_per_epoch * self._config.epochs)

    def resume(self) -> None:
        self._position = load_checkpoint(self._folder, self._model, self._stepper.optimizer)
        log.info("Resuming at step %d.", self._position.step)
        self._prepare()

    def run(self) -> RunIndex:
        with self._catching_signals(), self._logging_to_tensorboard():
            while not self._is_done():
                self._train_epoch()
                if self._world.is_writer and not (self._folder / CHECKPOINT).exists():
                    self._checkpoint()  # so that there are never weights without one
                self._close_epoch()
                if not self._is_done():
                    self._checkpoint()
            if self._world.is_writer:
                write_card(self._folder, self._index, self._model.recipe)
            self._write_index(finished=True)
            if self._world.is_writer:
                (self._folder / CHECKPOINT).unlink(missing_ok=True)
        return self._index

    def _prepare(self) -> None:
        self._train, self._dev = self._model.prepare_for_training([self._train, self._dev])

    def _keep_fallback(self, threshold: float) -> None:
        metric = self._config.metric
        labels, scores = self._score_dev()
        chosen, found = self._threshold(labels, scores), self._task.figures(labels, scores)
        # A lower one also lets other numbers and contrary words match, so it takes asking for recall.
        may_move = chosen > threshold or metric in ABOUT_POSITIVES
        if may_move and decides_better(labels, scores >= chosen, scores >= threshold, metric):
            threshold = chosen
        log.info("Before the first epoch: dev %s %.4f.", metric, found[metric] or 0.0)
        self._index = self._index.model_copy(update={"fallback_dev": found})
        self._position = Position(threshold=threshold, fallback=scores.tolist())
        if self._world.is_writer:
            save_weights(self._folder, self._model, 0, threshold)
        self._write_index(finished=False)

    def _threshold(self, labels: np.ndarray, scores: np.ndarray) -> float:
        return min(
            self._task.best_threshold(labels, scores, self._config.metric), self._model.highest_threshold()
        )

    def _is_done(self) -> bool:
        """Patience runs from the best of the epochs, which may still be behind the fallback."""
        values = [record.dev[self._config.metric] or 0.0 for record in self._position.history]
        return (
            len(values) >= self._config.epochs
            or len(values) - 1 - int(np.argmax(values or [0])) >= self._config.patience
        )

    def _train_epoch(self) -> None:
        position, config = self._position, self._config
        epoch = len(position.history)
        skip = math.ceil(position.pairs / config.batch_size)
        pairs, title = self._train, f"Epoch {epoch + 1}/{config.epochs}"
        with progress(title, len(pairs), position.pairs) as advance, reusing_free_memory():
            started = time.monotonic()
            for table in pairs.shuffled_batches(config.batch_size, [config.seed, epoch], skip):
                loss = self._stepper.backward(table, position.step)
                if not math.isfinite(loss):
                    raise self._diverged("The loss")
                # Only here are the weights known to be good: they have just given a finite loss.
                self._checkpoint_if_due()
                self._stepper.update(position.step)
                self._record({"train/loss": loss, "train/schedule": self._stepper.schedule(position.step)})
                position.step += 1
                position.pairs += len(table)
                position.loss_sum += loss * len(table)
                position.seconds += time.monotonic() - started
                started = time.monotonic()
                advance(len(table))
                self._tell_the_time()

    def _tell_the_time(self) -> None:
        """Says once how long a long training will take, when the first steps have shown the rate."""
        position, config = self._position, self._config
        if self._has_told_the_time or position.seconds < _SECONDS_TO_SHOW_THE_RATE:
            return
        self._has_told_the_time = True
        left = (config.epochs - len(position.history)) * len(self._train) - position.pairs
        if (hours := left * position.seconds / position.pairs / 3600) >= 1:
            advice = "" if config.sample else _HOW_TO_SAVE_TIME
            log.info("At this rate the training takes up to %.1f more hours.%s", hours, advice)

    def _close_epoch(self) -> None:
        position, metric = self._position, self._config.metric
        labels, scores = self._score_dev()
        if not np.isfinite(scores).all():
            raise self._diverged("A dev score")
        record = EpochRecord(
            epoch=len(position.history) + 1,
            loss=position.loss_sum / position.pairs,
            pairs_per_second=position.pairs / position.seconds,
            dev=self._task.figures(labels, scores),
        )
        value = record.dev[metric] or 0.0
        log.info("Epoch %d: loss %.4f, dev %s %.4f.", record.epoch, record.loss, metric, value)
        self._record({f"dev/{name}": figure for name, figure in record.dev.items() if figure is not None})
        best_epoch, threshold = position.best_epoch, position.threshold
        is_best = not best_epoch or value > (position.history[best_epoch - 1].dev[metric] or 0.0)
        if is_best and (not position.fallback or ranks_better(labels, scores, np.array(position.fallback))):
            best_epoch, threshold = record.epoch, self._threshold(labels, scores)
            if self._world.is_writer:
                save_weights(self._folder, self._model, best_epoch, threshold)
        results = {"history": [*position.history, record], "best_epoch": best_epoch, "threshold": threshold}
        self._position = position.model_copy(update=results | {"pairs": 0, "loss_sum": 0.0, "seconds": 0.0})
        self._write_index(finished=False)

    def _score_dev(self) -> tuple[np.ndarray, np.ndarray]:
        labels, scores = [], []
        with progress("Dev", len(self._dev)) as advance:
            for table in self._dev.tables():
                rows = self._world.share(len(table))
                own = self._model.no_logits(len(table))
                own[rows] = self._model.probabilities(table.take(rows), advance=self._interruptible(advance))
                advance(len(table) - len(rows))
                labels.append(self._task.labels(table.targets))
                scores.append(self._world.sum(own))
        return np.concatenate(labels), np.concatenate(scores)

    def _interruptible(self, advance: Callable[[int], None]) -> Callable[[int], None]:
        """Dev takes minutes with BERT. Its ranks are not in step, so each stops by itself."""

        def advance_or_stop(pairs: int) -> None:
            advance(pairs)
            if self._must_stop:
                self._checkpoint()
                raise self._stopped()

        return advance_or_stop

    def _checkpoint_if_due(self) -> None:
        must_stop = self._world.sum(np.array([float(self._must_stop)]))[0]
        if must_stop or time.monotonic() - self._last_checkpoint >= self._checkpoint_seconds:
            self._checkpoint()
        if must_stop:
            raise self._stopped()

    def _checkpoint(self) -> None:
        if self._world.is_writer:
            save_checkpoint(self._folder, self._model, self._stepper.optimizer, self._position)
        self._last_checkpoint = time.monotonic()

    def _write_index(self, *, finished: bool) -> None:
        results = {name: getattr(self._position, name) for name in ("history", "best_epoch", "threshold")}
        self._index = self._index.model_copy(update=results | {"finished": finished})
        if self._world.is_writer:
            RUN_FORMAT.write_index(self._folder, self._index)

    def _record(self, values: dict[str, float]) -> None:
        if self._curves:
            self._curves(values, self._position.step)

    def _stopped(self) -> LetdglError:
        return LetdglError(f"Stopped, and saved at step {self._position.step}. Add --resume to continue.")

    def _diverged(self, what: str) -> LetdglError:
        return LetdglError(
            f"{what} is NaN or infinite at step {self._position.step}. Any checkpoint and weights in "
            f"{self._folder} are from before that. Add --resume, with a lower --learning-rate or "
            "--encoder-learning-rate, or with --precision fp32."
        )

    @contextmanager
    def _logging_to_tensorboard(self) -> Iterator[None]:
        if not self._world.is_writer:
            yield
            return
        with recording_curves(self._folder / LOGS, self._position.step) as self._curves:
            yield

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        def ask_to_stop(*_: object) -> None:
            self._must_stop = True

        previous = {number: signal.signal(number, ask_to_stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
