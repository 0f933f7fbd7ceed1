"""Distilling: another run's scores as the targets of the training pairs, and of more pairs of their texts."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.cache.repeats import pair_keys
from letdgl.graph.assembly import Assembler
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.models.scorer import Scorer
from letdgl.progress import progress
from letdgl.review.pools import near_pairs
from letdgl.storage.files import compact_json, digest
from letdgl.storage.kept import kept_numbers
from letdgl.tables.pairs import Pair
from letdgl.training.made import made_corpus

log = logging.getLogger(__name__)


def taught(corpus: Corpus, recipe: Recipe, teacher: Callable[[], Scorer], kept: Path) -> Corpus:
    """A pair's target is the teacher's score or, where it has a label, halfway between the two.

    Each shard's scores are `kept` in that folder, so `teacher` is called to load it only for new pairs.
    """
    scores: dict[tuple[str, str], float] = {}
    with progress("Teacher", len(corpus)) as advance:
        for table in corpus.tables(at_most_shards=1):
            texts = _texts(table)
            path = kept / digest(compact_json(texts))[:16]
            own = kept_numbers(path, partial(_scored, table, recipe, teacher))
            scores.update(zip(texts, own.tolist(), strict=True))
            advance(len(table))

    def with_targets(table: PairTable) -> PairTable:
        soft = np.array([scores[pair] for pair in _texts(table)], np.float32)
        return replace(table, targets=np.where(np.isnan(table.targets), soft, (table.targets + soft) / 2))

    return corpus.mapped(with_targets)


def near_corpus(train: Corpus, count: int, *, parent: Path, identity: str) -> Corpus:
    """Gives up to `count` new pairs of training texts that are alike, as a cache in `parent`."""
    like = train.places()[0][0]
    folder = parent / f"near-{digest(repr((identity, like.manifest.recipe_digest, count)).encode())[:10]}"

    def make() -> list[Pair]:
        known, normalise = train.pairs(), like.recipe.normalise
        near = near_pairs([text for pair in known for text in pair[:2]], like)
        new = np.flatnonzero(~np.isin(pair_keys(near, normalise), pair_keys(known, normalise)))
        return [near[row] for row in np.random.default_rng(0).permutation(new)[:count]]

    made = made_corpus(folder, make, like.recipe, encoder=like.manifest.encoder, like=like.folder)
    if len(made):
        log.info("Adding %s pairs of near texts, for the teacher to score: %s", f"{len(made):,}", folder)
    else:
        log.warning("The training texts give no new near pairs, so none are added.")
    return made


def _scored(table: PairTable, recipe: Recipe, load: Callable[[], Scorer]) -> np.ndarray:
    teacher = load()
    if teacher.recipe.digest != recipe.digest or teacher.corrections:
        table = Assembler(teacher.recipe, teacher.corrections).table([Pair(a, b) for a, b in _texts(table)])
    return teacher.probabilities(table)


def _texts(table: PairTable) -> list[tuple[str, str]]:
    return [(a, b) for a, b in table.graphs.texts[table.members]]
