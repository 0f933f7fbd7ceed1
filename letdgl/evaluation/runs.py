"""A run's scores on a labelled cache."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from letdgl.cache.building import build_cache
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import PairReader, open_data
from letdgl.errors import NoExplanation
from letdgl.graph import schema
from letdgl.graph.assembly import Assembler
from letdgl.inspection.survey import Survey
from letdgl.lexicon.corrections import Corrections
from letdgl.models.explanation import Explanation
from letdgl.models.scorer import Scorer
from letdgl.progress import progress
from letdgl.runtime.saved import Saved, Words, corrections_of
from letdgl.tasks.base import Task
from letdgl.tasks.match import MATCH
from letdgl.tasks.metrics import RANKING

EXPLAINED_MISTAKES = 20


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
    task: Task = MATCH

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.cache)

    @property
    def decisions(self) -> np.ndarray:
        return self.task.decided(self.scores, self.threshold)

    @property
    def is_right(self) -> np.ndarray:
        return self.task.is_right(self.labels, self.decisions)

    @property
    def mistakes(self) -> dict[str, np.ndarray]:
        return self.task.mistakes(self.labels, self.decisions)

    def scores_for(self, metric: str) -> np.ndarray:
        """Gives what the metric measures of the run as it is used."""
        return self.scores if metric in RANKING else self.decisions

    def figure(self, metric: str) -> float | None:
        return self.task.figures(self.labels, self.scores_for(metric))[metric]

    def figures(self, rows: np.ndarray | slice = slice(None)) -> dict[str, Any]:
        labels, scores = self.labels[rows], self.scores[rows]
        tuned = self.task.tuned_figures(labels, scores, self.threshold)
        return {"pairs": len(labels)} | self.task.figures(labels, scores) | tuned

    @property
    def worst_first(self) -> np.ndarray:
        """Gives the numbers of the wrong pairs, those furthest from their label first."""
        order = np.argsort(-self.task.errors(self.labels, self.scores), kind="stable")
        return order[~self.is_right[order]]

    def worst(self, count: int) -> np.ndarray:
        """Gives about so many of the worst mistakes, equally many of each kind."""
        order, kinds = self.worst_first, self.mistakes.values()
        return np.concatenate([order[is_kind[order]][: max(count // len(kinds), 1)] for is_kind in kinds])


def evaluate(
    run: Saved,
    data: Path,
    reader: PairReader,
    *,
    device: str,
    precision: str,
    words: Words = None,
    threshold: float | None = None,
    explains: bool = False,
) -> Evaluation:
    """With `explains`, the worst mistakes are explained too."""
    corrections, reader = corrections_of(run, words), reader.for_task(run.index.model.task, "This run's")
    if threshold is not None:
        run.index.model.task.require_matches("--threshold")
    cache = open_data(
        data, run.recipe, whose=f"that of {run.folder}", encoder=run.index.model.encoder, reader=reader
    )
    model = run.scorer(device, precision)
    result = scored(run, cache, model, corrections)
    if threshold is not None:
        result = replace(result, threshold=threshold)
    if explains:
        with suppress(NoExplanation):
            return _with_explanations(result, model)
    return result


def in_recipe_of(run: Saved, cache: Cache) -> Cache:
    """Gives a cache of the same pairs that the run can read."""
    if cache.manifest.recipe_digest == run.recipe.digest:
        return cache
    pairs, encoder = list(cache.pairs()), run.index.model.encoder
    return build_cache(pairs, run.recipe, name=cache.folder.resolve().name, encoder=encoder, task=cache.task)


def scored(run: Saved, cache: Cache, model: Scorer, corrections: Corrections) -> Evaluation:
    model.corrections = corrections
    columns, task = [], model.config.task
    corpus = as_corrected(cache, model, task)
    with progress("Scoring", len(corpus)) as advance:
        for table in corpus.tables():
            coverage = table.share_of_words(table.graphs.senses_per_word() > 0)
            scores = model.probabilities(table, advance=advance)
            columns.append((task.labels(table.targets), scores, table.count(schema.TOKEN), coverage))
    labels, scores, lengths, coverage = map(np.concatenate, zip(*columns, strict=True))
    return Evaluation(run.folder, cache, run.index.threshold, labels, scores, lengths, coverage, task=task)


def _with_explanations(evaluation: Evaluation, model: Scorer) -> Evaluation:
    rows, pairs = np.sort(evaluation.worst(EXPLAINED_MISTAKES)), evaluation.survey.pairs
    tables = as_corrected(evaluation.cache, model).take(rows).tables()
    each_alone = (table.take([at]) for table in tables for at in range(len(table)))
    explanations = {}
    with progress("Explaining", len(rows)) as advance:
        for row, pair in zip(rows.tolist(), each_alone, strict=True):
            explanations[row] = model.explain(pair, pairs[row][:2], evaluation.threshold)
            advance(1)
    return replace(evaluation, explanations=explanations)


def as_corrected(cache: Cache, model: Scorer, task: Task | None = None) -> Corpus:
    corpus = Corpus.of([cache], task)
    return (
        corpus.mapped(Assembler(model.recipe, model.corrections).corrected) if model.corrections else corpus
    )
