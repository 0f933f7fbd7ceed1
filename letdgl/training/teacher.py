"""Distilling: another run's scores as the targets of the training pairs."""

from dataclasses import replace

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.graph.assembly import Assembler
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.models.scorer import Scorer
from letdgl.progress import progress
from letdgl.tables.pairs import Pair


def taught(corpus: Corpus, recipe: Recipe, teacher: Scorer) -> Corpus:
    """A pair's target is the teacher's score or, where it has a label, halfway between the two."""
    reads_alike = teacher.recipe.digest == recipe.digest and not teacher.corrections
    assembler = None if reads_alike else Assembler(teacher.recipe, teacher.corrections)
    scores: dict[tuple[str, str], float] = {}
    with progress("Teacher", len(corpus)) as advance:
        for table in corpus.tables(at_most_shards=1):
            texts = _texts(table)
            own = assembler.table([Pair(a, b) for a, b in texts]) if assembler else table
            scores.update(zip(texts, teacher.probabilities(own, advance=advance).tolist(), strict=True))

    def with_targets(table: PairTable) -> PairTable:
        soft = np.array([scores[pair] for pair in _texts(table)], np.float32)
        return replace(table, targets=np.where(np.isnan(table.targets), soft, (table.targets + soft) / 2))

    return corpus.mapped(with_targets)


def _texts(table: PairTable) -> list[tuple[str, str]]:
    return [(a, b) for a, b in table.graphs.texts[table.members]]
