"""Deciding which column holds the labels: by name, and then by content."""

from itertools import pairwise
from statistics import median

from letdgl.tables.columns import PAIR_FLAG, Kind, column_kind, undecided
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, parse_number
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.labels import label_text

_HIGHEST_GRADE = 10  # of a column that has no name to say what it is


def label_column(table: Table, texts: list[int], options: ReadOptions) -> int | None:
    others = texts + table.named(names.NEVER_LABEL, names.BOOKKEEPING, names.TIMESTAMP)
    if table.named(names.PREDICTION):  # the score is a model's, as `predict` writes it
        others += table.named(names.SCORE)
    kinds = {index: column_kind(table, index) for index in range(table.width) if index not in others}
    found = _candidates(table, texts, kinds)
    if options.task == "classes" and all(_is_constant(table, index) for index in found):
        found += [index for index, kind in kinds.items() if kind > Kind.NUMBER and index not in found]
    is_expected = options.match_from is not None or options.task in ("classes", "grades")
    if table.header and not is_expected and not any(_is_meant(table, at, kinds[at]) for at in found):
        return None
    if len(found) > 1:
        raise undecided(table, f"whether the label is {' or '.join(map(table.describe, found))}", PAIR_FLAG)
    if found and _is_constant(table, found[0]):
        question = f"whether {table.describe(found[0])} is the label, as it has one value throughout"
        raise undecided(table, question, PAIR_FLAG)
    return found[0] if found else None


def _candidates(table: Table, texts: list[int], kinds: dict[int, Kind]) -> list[int]:
    """Gives the columns that could be the label. Of several, only a name may choose one."""
    scores = table.named(names.SCORE)
    found, rising = [], []
    for index in (index for index, kind in kinds.items() if kind in (Kind.LABEL, Kind.NUMBER)):
        numbers = [number for number in map(parse_number, table.sample(index)) if number is not None]
        is_rising = all(number.is_integer() for number in numbers) and all(
            a < b for a, b in pairwise(numbers)
        )
        if numbers and is_rising and index not in scores and (index == 0 or numbers[-1] > 1):
            # Row numbers, unless a file of a few rows has nothing else for a label.
            rising += [index] * (numbers[-1] <= (_HIGHEST_GRADE if index > max(texts) else 1))
        elif kinds[index] == Kind.LABEL or index in scores or median(numbers) <= _HIGHEST_GRADE:
            found.append(index)
    return (
        [index for index in table.best_named(names.LABEL) if index in kinds]
        or [index for index in table.named(names.LABEL_LIKE) if index in found]
        or found
        or rising
    )


def _is_constant(table: Table, index: int) -> bool:
    """Tells whether the column has one value, and neither a name nor a place that marks it as the label."""
    is_named = index in table.named(names.LABEL, names.LABEL_LIKE, names.SCORE)
    if is_named or len(table.rows) == 1 or (table.header is None and table.width == 3):
        return False
    return len({label_text(row.cells[index]) for row in table.rows if not row.fault} - {""}) < 2


def _is_meant(table: Table, index: int, kind: Kind) -> bool:
    """Under a header, numbers other than 0 and 1 need a name that says so. A score up to 1 is a model's."""
    if index in table.named(names.SCORE) and kind == Kind.NUMBER:
        return any((parse_number(value) or 0) > 1 for value in table.sample(index))
    return index in table.named(names.LABEL, names.LABEL_LIKE) or kind == Kind.LABEL
