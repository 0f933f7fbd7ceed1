"""A run's scores on a labelled cache, and how two runs compare on the same pairs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from letdgl.cache.building import build_cache
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import PairReader, open_data
from letdgl.evaluation.metrics import decision_figures, figures
from letdgl.graph import schema
from letdgl.graph.assembly import Assembler
from letdgl.lexicon.corrections import Corrections
from letdgl.models.scorer import Scorer
from letdgl.progress import progress
from letdgl.runtime.saved import Saved, Words, corrections_of

_BOOTSTRAP_SAMPLES = 10_000


@dataclass(frozen=True)
class Evaluation:
    """The arrays have a row a pair, in the input's order."""

    run: Path
    cache: Cache
    threshold: float
    labels: np.ndarray
    scores: np.ndarray
    lengths: np.ndarray  # tokens of both texts
    coverage: np.ndarray  # the share of the pair's words that have a sense

    @property
    def is_right(self) -> np.ndarray:
        """Deciding at 0.5."""
        return (self.scores >= 0.5) == self.labels

    def figures(self) -> dict[str, Any]:
        tuned = {"threshold": self.threshold} | decision_figures(self.labels, self.scores, self.threshold)
        return {"pairs": len(self.labels)} | figures(self.labels, self.scores) | {"tuned": tuned}


@dataclass(frozen=True)
class Comparison:
    other: Evaluation
    difference: float  # our accuracy less the other run's
    interval: tuple[float, float]  # 95%, by the paired bootstrap
    fixed: list[int]  # the pairs that only we get right
    broken: list[int]  # the pairs that only the other run gets right

    def figures(self) -> dict[str, Any]:
        return {
            "run": str(self.other.run),
            "accuracy": float(self.other.is_right.mean()),
            "difference": self.difference,
            "interval": self.interval,
            "fixed": self.fixed,
            "broken": self.broken,
        }


def evaluate(
    run: Saved, data: Path, reader: PairReader, *, device: str, precision: str, words: Words = None
) -> Evaluation:
    corrections = corrections_of(run, words)
    cache = open_data(
        data, run.recipe, whose=f"that of {run.folder}", encoder=run.index.model.encoder, reader=reader
    )
    return _evaluate(run, cache, run.scorer(device, precision), corrections)


def compare(ours: Evaluation, other_run: Saved, *, device: str, precision: str) -> Comparison:
    """The other run reads the same pairs through its own recipe and corrections."""
    cache = ours.cache
    if cache.manifest.recipe_digest != other_run.recipe.digest:
        pairs = list(cache.pairs())
        cache = build_cache(pairs, other_run.recipe, name="against", encoder=other_run.index.model.encoder)
    other = _evaluate(other_run, cache, other_run.scorer(device, precision), corrections_of(other_run))
    gains = ours.is_right.astype(int) - other.is_right
    return Comparison(
        other=other,
        difference=float(gains.mean()),
        interval=paired_interval(gains),
        fixed=np.flatnonzero(gains > 0).tolist(),
        broken=np.flatnonzero(gains < 0).tolist(),
    )


def paired_interval(gains: np.ndarray) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean. Gains take few values, so a resample is a multinomial draw."""
    values, counts = np.unique(gains, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(gains), counts / len(gains), _BOOTSTRAP_SAMPLES)
    low, high = np.quantile(draws @ values / len(gains), [0.025, 0.975])
    return float(low), float(high)


def _evaluate(run: Saved, cache: Cache, model: Scorer, corrections: Corrections) -> Evaluation:
    corpus = Corpus.of([cache])
    model.corrections = corrections
    if corrections:
        corpus = corpus.mapped(Assembler(run.recipe, corrections).corrected)
    columns = []
    with progress("Scoring", len(cache)) as advance:
        for table in corpus.tables():
            coverage = table.share_of_words(table.graphs.senses_per_word() > 0)
            scores = model.probabilities(table, advance=advance)
            columns.append((table.labels, scores, table.count(schema.TOKEN), coverage))
    labels, scores, lengths, coverage = map(np.concatenate, zip(*columns, strict=True))
    return Evaluation(run.folder, cache, run.index.threshold, labels, scores, lengths, coverage)
