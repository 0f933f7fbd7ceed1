"""Training and scoring each config once, however often the command is repeated."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from letdgl.cache.building import build_cache
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import PairReader
from letdgl.config import Config
from letdgl.errors import LetdglError
from letdgl.evaluation.runs import evaluate
from letdgl.graph.recipe import Recipe
from letdgl.runtime.devices import Runtime
from letdgl.runtime.run import Run
from letdgl.storage.files import digest, file_digest, replacing
from letdgl.tables.pairs import read_pairs
from letdgl.training.job import Job, train


@dataclass(frozen=True)
class Outcome:
    dev: dict[str, float | None]
    """The figures of the epoch that was kept."""
    scores: np.ndarray
    """On the reported pairs."""
    threshold: float
    """Chosen on dev."""


class Bench:
    """Runs are named by their settings, precision and data, so none is stale or trained twice."""

    def __init__(
        self, work: Path, *, train: Path, dev: Path | None, reported: Path, runtime: Runtime
    ) -> None:
        self._work = work
        self._train = train
        self._dev = dev
        self._reported = reported
        self._runtime = runtime

    def outcome(self, config: Config) -> Outcome:
        run, pairs = self._trained(config), self.reported_pairs(config)
        saved = run.folder / f"scores-{pairs.manifest.input_digest[:10]}.npy"
        if not saved.exists():
            scores = evaluate(
                run,
                pairs.folder,
                PairReader(),
                device=str(self._runtime.device),
                precision=self._runtime.precision,
            ).scores
            with replacing(saved) as partial, partial.open("wb") as file:
                np.save(file, scores)
        return Outcome(run.index.kept_dev, np.load(saved), run.index.threshold)

    def reported_pairs(self, config: Config) -> Cache:
        return self._cache(self._reported, config)

    def _trained(self, config: Config) -> Run:
        caches = [self._cache(source, config) for source in (self._train, self._dev) if source]
        folder = self._work / "runs" / self._run_name(config, caches)
        job = Job(
            train=[caches[0].folder],
            dev=caches[1].folder if self._dev else None,
            out=folder,
            settings=[config.model_dump(include={"model", "training"})],
            resume=True,
            device=str(self._runtime.device),
            precision=self._runtime.precision,
        )
        train(job)
        print(f"The run is {folder}.", file=sys.stderr)
        return Run(folder)

    def _run_name(self, config: Config, caches: list[Cache]) -> str:
        vectors = config.sememe_vectors
        parts = [
            config.model_dump_json(exclude={"recipe": True, "model": {"sememe_vectors"}}),
            file_digest(Path(vectors)) if vectors else "",
            self._runtime.precision,
            *(cache.folder.name for cache in caches),
        ]
        return digest("\n".join(parts).encode())[:10]

    def _cache(self, source: Path, config: Config) -> Cache:
        encoder = config.model.encoder
        recipe = Recipe.make(config.recipe, encoder=encoder, sememe_vectors=config.sememe_vectors)
        pairs = read_pairs(source, has_token=recipe.tokenizer.has_token).pairs
        if any(pair.target is None for pair in pairs):
            raise LetdglError(f"The pairs in {source} have no labels, which an experiment needs.")
        out = self._work / "graphs" / f"{file_digest(source)[:10]}-{recipe.digest[:10]}"
        return build_cache(pairs, recipe, name=source.stem, encoder=encoder, out=out)
