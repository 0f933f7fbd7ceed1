"""A run's scores on a labelled cache, and how two runs compare on the same pairs."""

from dataclasses import dataclass, field, replace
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
from letdgl.models.explanation import Explanation
from letdgl.models.scorer import Scorer
from letdgl.progress import progress
from letdgl.runtime.saved import Saved, Words, corrections_of

_BOOTSTRAP_SAMPLES = 10_000
EXPLAINED_MISTAKES = 10  # of each kind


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
    explanations: dict[int, Explanation] = field(default_factory=dict)  # of the worst mistakes

    @property
    def is_right(self) -> np.ndarray:
        """Deciding at 0.5."""
        return (self.scores >= 0.5) == self.labels

    def figures(self, rows: np.ndarray | slice = slice(None)) -> dict[str, Any]:
        labels, scores = self.labels[rows], self.scores[rows]
        tuned = {"threshold": self.threshold} | decision_figures(labels, scores, self.threshold)
        return {"pairs": len(labels)} | figures(labels, scores) | {"tuned": tuned}

    def worst(self, count: int) -> np.ndarray:
        """Gives the surest false matches and the surest misses, at most `count` of each."""
        wrong = np.flatnonzero(~self.is_right)
        wrong = wrong[np.argsort(-np.abs(self.scores - self.labels)[wrong], kind="stable")]
        return np.concatenate([wrong[self.labels[wrong] == label][:count] for label in (0, 1)])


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
    run: Saved,
    data: Path,
    reader: PairReader,
    *,
    device: str,
    precision: str,
    words: Words = None,
    explains: bool = False,
) -> Evaluation:
    """With `explains`, the worst mistakes are explained too."""
    corrections = corrections_of(run, words)
    cache = open_data(
        data, run.recipe, whose=f"that of {run.folder}", encoder=run.index.model.encoder, reader=reader
    )
    model = run.scorer(device, precision)
    result = _evaluate(run, cache, model, corrections)
    return _with_explanations(result, model) if explains and model.config.explainer else result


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
    model.corrections = corrections
    columns = []
    with progress("Scoring", len(cache)) as advance:
        for table in _as_corrected(cache, model).tables():
            coverage = table.share_of_words(table.graphs.senses_per_word() > 0)
            scores = model.probabilities(table, advance=advance)
            columns.append((table.labels, scores, table.count(schema.TOKEN), coverage))
    labels, scores, lengths, coverage = map(np.concatenate, zip(*columns, strict=True))
    return Evaluation(run.folder, cache, run.index.threshold, labels, scores, lengths, coverage)


def _with_explanations(evaluation: Evaluation, model: Scorer) -> Evaluation:
    rows, pairs = np.sort(evaluation.worst(EXPLAINED_MISTAKES)), list(evaluation.cache.pairs())
    tables = _as_corrected(evaluation.cache, model).take(rows).tables()
    each_alone = (table.take([at]) for table in tables for at in range(len(table)))
    explanations = {}
    with progress("Explaining", len(rows)) as advance:
        for row, pair in zip(rows.tolist(), each_alone, strict=True):
            explanations[row] = model.explain(pair, pairs[row][:2], evaluation.threshold)
            advance(1)
    return replace(evaluation, explanations=explanations)


def _as_corrected(cache: Cache, model: Scorer) -> Corpus:
    corpus = Corpus.of([cache])
    return (
        corpus.mapped(Assembler(model.recipe, model.corrections).corrected) if model.corrections else corpus
    )
