"""The tables of an experiment, for each set of pairs that it reports on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.evaluation.groups import NoSuchColumn, groups_by
from letdgl.experiments import tables
from letdgl.experiments.slices import slices_of
from letdgl.experiments.tables import ResultTable, VariantScores
from letdgl.tables.formats.reading import ReadOptions


class Reported(NamedTuple):
    """A set of pairs, with a mask for each value of the column that parts it."""

    name: str
    cache: Cache
    column: str | None
    groups: Mapping[str, np.ndarray]


def reported_on(
    sources: Sequence[Path], caches: Sequence[Cache], columns: Sequence[str], options: ReadOptions
) -> list[Reported]:
    """Each file is parted by the first of the columns that it has. A column that none has is an error."""
    found = [_parted(source, cache, columns, options) for source, cache in zip(sources, caches, strict=True)]
    if unused := [column for column in columns if all(each.column != column for each in found)]:
        raise LetdglError(
            f"No pair file that is reported on has the column {unused[0]} for --by. A cache keeps no columns."
        )
    return found


def _parted(source: Path, cache: Cache, columns: Sequence[str], options: ReadOptions) -> Reported:
    options = replace(options, task=cache.task.name)
    for column in columns if source.is_file() else ():
        with suppress(NoSuchColumn):
            groups = groups_by(column, source, options, cache.recipe.tokenizer.has_token)
            masks = {value: np.isin(np.arange(len(cache)), rows) for value, rows in groups.items()}
            return Reported(str(source), cache, column, masks)
    return Reported(str(source), cache, None, {})


def text_tables(reported: Sequence[Reported], outcomes: Sequence[VariantScores]) -> list[ResultTable]:
    found = []
    for pairs, own in zip(reported, outcomes, strict=True):
        made = [tables.main_table(own)]
        if pairs.column:
            made.append(tables.slice_table(own, pairs.groups, f"by {pairs.column}"))
        made.append(tables.slice_table(own, slices_of(pairs.cache), "where the graph should help"))
        if pairs.cache.task.tells_matches:
            made.append(tables.threshold_table(own))
        suffix = f" ({pairs.name})" if len(reported) > 1 else ""
        found += [ResultTable(title + suffix, rows) for title, rows in made if len(rows[0]) > 1]
    return found


def number_table(reported: Sequence[Reported], outcomes: Sequence[VariantScores]) -> ResultTable:
    """With several sets of pairs, or groups of them, two more columns say which a row is for."""
    parts = [
        ([pairs.name, value], tables.number_table(tables.sliced(own, rows)).rows)
        for pairs, own in zip(reported, outcomes, strict=True)
        for value, rows in [("", np.ones(len(pairs.cache), bool)), *pairs.groups.items()]
    ]
    if len(parts) == 1:
        return ResultTable("", parts[0][1])
    header = ["pairs", "group", *parts[0][1][0]]
    return ResultTable("", [header, *(names + row for names, rows in parts for row in rows[1:])])
