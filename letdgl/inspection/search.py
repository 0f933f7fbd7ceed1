"""Finding a cache's pairs, and showing them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.cache.repeats import text_key
from letdgl.graph.views import PairView, view_pair
from letdgl.inspection.survey import Survey
from letdgl.text.normalise import normalise

Only = Literal["conflicts", "duplicates", "truncated", "overlap"]
Order = Literal["disagreement", "coverage", "length", "suspicion"]
FILTERS = {"conflicts": "conflict", "duplicates": "duplicate", "truncated": "truncated", "overlap": "overlap"}
"""The survey's column for each value of `--only`."""


@dataclass(frozen=True)
class Search:
    find: str | None = None
    only: Only | None = None
    sort: Order | None = None

    def rows(self, survey: Survey) -> np.ndarray:
        """Gives the numbers of the pairs that are found, in the order asked for."""
        rows = (
            np.flatnonzero(getattr(survey, FILTERS[self.only])) if self.only else np.arange(len(survey.cache))
        )
        if self.find is not None:
            wanted, pairs = normalise(self.find), survey.pairs
            key = text_key(wanted) or wanted
            sides = (map(normalise, pairs[row][:2]) for row in rows.tolist())
            holds = (any(wanted in text or key in text_key(text) for text in texts) for texts in sides)
            rows = rows[np.fromiter(holds, bool, len(rows))]
        if self.sort:
            values = survey.column(self.sort)[rows]
            return rows[np.argsort(values if self.sort == "coverage" else -values, kind="stable")]
        if self.only == "conflicts":  # the rows of one conflict come together
            return rows[np.argsort(survey.first_occurrence[rows], kind="stable")]
        return rows

    def notes(self, survey: Survey, row: int) -> dict[str, Any]:
        """Gives what made a pair come up, by the names of the survey's columns."""
        names: list[str] = [self.sort] if self.sort else []
        names += ["duplicate_of"] * (self.only in ("conflicts", "duplicates"))
        names += ["suggested", "reason"] * (self.sort == "suspicion")
        names += ["overlap_with", "overlap_label"] * bool(survey.other)
        return {name: survey.column(name)[[row]].tolist()[0] for name in names}


def view_pairs(cache: Cache, indices: Iterable[int]) -> list[PairView]:
    """Gives the pairs in the order asked for, reading each shard once."""
    indices = list(indices)
    views = {}
    for shard, places in groupby(map(cache.locate, sorted(indices)), key=lambda place: place[0]):
        table = cache.table(shard)
        for _, row in places:
            index = cache.shard_starts[shard] + row
            views[index] = view_pair(table.take([row]), cache.recipe, index, cache.task)
    return [views[index] for index in indices]
