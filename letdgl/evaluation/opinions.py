"""A run's scores for the pairs that it did not train on, which are all that its opinion is worth."""

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.evaluation.runs import as_corrected, in_recipe_of
from letdgl.progress import progress
from letdgl.review.suspects import RunOpinion
from letdgl.runtime.saved import Saved, load_scorer
from letdgl.runtime.trained_pairs import fingerprints, trained_pairs
from letdgl.tasks.base import Task


def opinion_of(run: Saved, cache: Cache, *, task: Task, device: str, precision: str) -> RunOpinion:
    if not task.is_like(run.index.model.task):
        raise LetdglError(
            f"{run.folder} was trained for another task or other classes than these labels have."
        )
    if (seen := trained_pairs(run.folder)) is None:
        raise LetdglError(
            f"{run.folder} does not say which pairs it trained on, and would only repeat their labels. "
            "Give a run that this letdgl trained, with its logs folder."
        )
    rows = np.flatnonzero(~np.isin(fingerprints(list(cache.pairs())), seen))
    if not len(rows):
        raise LetdglError(
            f"{run.folder} trained on every pair of {cache.folder}, and would only repeat their labels. "
            "Leave --run out, or give a run that trained on other pairs."
        )
    model = load_scorer(run, device=device, precision=precision)
    tables = as_corrected(in_recipe_of(run, cache), model).take(rows).tables()
    with progress("Scoring", len(rows)) as advance:
        return RunOpinion(
            rows, np.concatenate([model.probabilities(each, advance=advance) for each in tables])
        )
