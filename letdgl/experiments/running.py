"""Training and scoring each config once, however often the command is repeated."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.config import Config
from letdgl.evaluation.runs import scored
from letdgl.experiments.graphs import Caches
from letdgl.runtime.devices import Runtime
from letdgl.runtime.run import Run
from letdgl.runtime.saved import corrections_of
from letdgl.storage.files import compact_json, digest, replacing
from letdgl.tasks.base import Task
from letdgl.tasks.metrics import Figures
from letdgl.training.counterfactuals.making import VERSION
from letdgl.training.identity import identity_of
from letdgl.training.job import Job, train

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunScores:
    task: Task
    metric: str  # which chose the epoch
    precision: str  # in which it was scored
    dev: Figures  # of the epoch that was kept
    threshold: float  # chosen on dev
    labels: np.ndarray  # these two are of the reported pairs
    scores: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Runs are named by all that they are made from, so none is stale or trained twice."""

    folder: Path
    caches: Caches
    train: Path
    dev: Path | None
    reported: Sequence[Path]
    runtime: Runtime

    def outcomes(self, config: Config) -> list[RunScores]:
        """Gives one for each of the reported sources."""
        run = self._trained(config)
        # In torch, since converting a run for ONNX Runtime takes longer than it would save on one use.
        model = once(lambda: self.runtime.place(run.load_model()))
        found = []
        for pairs in (self.caches.of(source, config) for source in self.reported):
            saved = run.folder / f"scores-{pairs.manifest.input_digest[:10]}.npz"
            if not saved.exists():
                result = scored(run, pairs, model(), corrections_of(run))
                with replacing(saved) as partial, partial.open("wb") as file:
                    np.savez(file, labels=result.labels, scores=result.scores)
            with np.load(saved) as arrays:
                found.append(
                    RunScores(
                        run.index.model.task,
                        config.training.metric,
                        self.runtime.precision,
                        run.index.kept_dev,
                        run.index.threshold,
                        **arrays,
                    )
                )
        return found

    def _trained(self, config: Config) -> Run:
        caches = [self.caches.of(source, config) for source in (self.train, self.dev) if source]
        folder = self.folder / "runs" / self._run_name(config, caches)
        job = Job(
            train=[caches[0].folder],
            dev=caches[1].folder if self.dev else None,
            out=folder,
            made_parent=self.caches.folder,
            settings=[config.model_dump(include={"model", "training"})],
            resume=True,
            device=str(self.runtime.device),
            precision=self.runtime.precision,
        )
        train(job)
        log.info("The run is %s.", folder)
        return Run(folder)

    def _run_name(self, config: Config, caches: list[Cache]) -> str:
        parts = [
            config.model_dump_json(exclude={"recipe": True, "model": {"sememe_vectors"}}),
            identity_of(config),
            self.runtime.precision,
            VERSION if any(config.training.counterfactual_shares()) else None,
            [(cache.manifest.input_digest, cache.manifest.recipe_digest) for cache in caches],
        ]
        return digest(compact_json(parts))[:10]
