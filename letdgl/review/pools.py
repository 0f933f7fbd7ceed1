"""The unlabelled pairs whose labels would teach most."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from letdgl.cache.building import build_cache
from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.inspection.survey import Survey
from letdgl.review.features import Features, features_of
from letdgl.review.judges import Quality, judge_for
from letdgl.review.suspects import AskRun, Measure, out_of_fold, require_labels
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import Pair, holds_two_texts, read_pairs
from letdgl.tables.texts import read_texts
from letdgl.text.neighbours import nearest_vectors
from letdgl.text.ngrams import CharNgrams

log = logging.getLogger(__name__)
_NEIGHBOURS, _VECTOR_WIDTH, _LEAST_COSINE = 3, 512, 0.25
_NEAR_REPEAT = 0.7  # the cosine of two pairs' bigrams
_CANDIDATES_AT_A_TIME = 500


@dataclass(frozen=True)
class Chosen:
    """The arrays have an item for each chosen pair, the most useful first."""

    pool: Survey
    rows: np.ndarray
    uncertainty: np.ndarray
    suggested: list[Any]
    quality: Quality

    def table(self) -> dict[str, list[Any]]:
        """Gives the pairs column by column, under the keys of `review --unlabelled --json`."""
        found = self.pool.pair_table(self.rows, names=())
        del found["label"]
        return found | {"suggested": self.suggested, "uncertainty": self.uncertainty.round(4).tolist()}


def open_pool(source: Path, like: Cache, options: ReadOptions) -> Cache:
    """Gives a cache, a pair file or a list of texts as a cache of pairs, in the recipe of `like`."""
    has_token = like.recipe.tokenizer.has_token
    if source.is_dir():
        given = Cache(source)
        if given.manifest.recipe_digest == like.manifest.recipe_digest:
            return given
        pairs = [Pair(pair.a, pair.b) for pair in given.pairs()]
    elif holds_two_texts(source, options):
        pairs = read_pairs(source, options, has_token=has_token, labels=False).pairs
    else:
        pairs = near_pairs(read_texts(source, options, has_token=has_token).texts, like)
        log.info("Formed %s pairs of texts that are alike.", f"{len(pairs):,}")
    return build_cache(pairs, like.recipe, name=source.stem, encoder=like.manifest.encoder, source=source)


def choose(
    labelled: Survey, pool: Cache, count: int, ask_run: AskRun | None = None, measure: Measure | None = None
) -> Chosen:
    """Takes the pairs that the judge is least sure of, leaving out the labelled ones and near repeats."""
    require_labels(labelled)
    survey, judge = Survey(pool, labelled.cache), judge_for(labelled.cache.task)
    more = [measure(labelled.cache), measure(pool)] if measure else []
    features, n_known = features_of([labelled.lattices, survey.lattices], more), len(labelled.cache)
    opinion = judge.opinion(features, np.arange(n_known), labelled.labels, n_known + np.arange(len(pool)))
    if ask_run:
        run = ask_run(pool)
        opinion[run.rows] = (opinion[run.rows] + judge.of_scores(run.scores)) / 2
    uncertainty = judge.uncertainty(opinion)
    order = np.argsort(-uncertainty, kind="stable")
    is_new = ~survey.overlap & ~survey.duplicate
    rows = _without_near_repeats(n_known + order[is_new[order]], features, count) - n_known
    suggested = list(map(labelled.cache.task.as_written, judge.suggested(opinion[rows]).tolist()))
    quality = judge.quality(out_of_fold(judge, features, labelled), labelled.labels)
    return Chosen(survey, rows, uncertainty[rows], suggested, quality)


def near_pairs(texts: list[str], like: Cache) -> list[Pair]:
    """Two texts taken at random hardly ever match, so each is paired with those nearest in characters."""
    distinct = {like.recipe.normalise(text): text for text in texts}
    vectors, typed = CharNgrams(list(distinct)).folded(_VECTOR_WIDTH), list(distinct.values())
    nearest = nearest_vectors(vectors, vectors, _NEIGHBOURS + 1, shown=None)
    links = {
        (min(row, other), max(row, other))
        for row, near in enumerate(nearest)
        for distance, other in near
        if other != row and 1 - distance >= _LEAST_COSINE
    }
    if not links:
        raise LetdglError("No two texts of the pool are alike enough to ask whether they match.")
    return [Pair(typed[a], typed[b]) for a, b in sorted(links)]


def _without_near_repeats(candidates: np.ndarray, features: Features, count: int) -> np.ndarray:
    """Takes each candidate in turn, unless it shares a text or most of its bigrams with a taken one."""
    vectors = sparse.csr_array(normalize(features.bigrams.shared + features.bigrams.differing))
    taken: list[int] = []
    used_texts: set[int] = set()
    for part in np.split(candidates, range(_CANDIDATES_AT_A_TIME, len(candidates), _CANDIDATES_AT_A_TIME)):
        is_repeat = (vectors[part] @ vectors[taken].T >= _NEAR_REPEAT).sum(axis=1) > 0
        are_near = (vectors[part] @ vectors[part].T).toarray() >= _NEAR_REPEAT
        for at, row in enumerate(part.tolist()):
            if not is_repeat[at] and used_texts.isdisjoint(texts := features.members[row].tolist()):
                taken.append(row)
                used_texts.update(texts)
                is_repeat |= are_near[at]
        if len(taken) >= count:
            break
    return np.array(taken[:count], int)
