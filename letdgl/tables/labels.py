"""Which column holds the labels, and what its grades mean."""

from itertools import pairwise
from statistics import median

from letdgl.errors import LetdglError
from letdgl.tables.columns import PAIR_FLAG, Kind, column_kind, undecided
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, cell_text, cell_value, parse_label, parse_number, shorten

_HIGHEST_GRADE = 10
_SHARE_OF_TYPOS = 0.01  # more stray numbers than this among the labels are grades
_GRADE_REMEDY = "If these are grades, say from which one a pair matches with --match-from GRADE"


def _candidates(table: Table, texts: list[int]) -> list[int]:
    """Gives the columns that could be the label. Of several, only a name may choose one."""
    others = texts + table.named(names.NEVER_LABEL)
    scores = table.named(names.SCORE)
    if table.named(names.PREDICTION):  # the score is a model's, as `predict` writes it
        others += scores
    kinds = {index: column_kind(table, index) for index in range(table.width) if index not in others}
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


def label_column(table: Table, texts: list[int], match_from: float | None) -> int | None:
    found = _candidates(table, texts)
    if table.header and match_from is None and not any(_is_meant_as_label(table, index) for index in found):
        return None
    if len(found) > 1:
        raise undecided(table, f"whether the label is {' or '.join(map(table.describe, found))}", PAIR_FLAG)
    return found[0] if found else None


def _is_meant_as_label(table: Table, index: int) -> bool:
    """Under a header, numbers other than 0 and 1 need a name that says so. A score up to 1 is a model's."""
    if index in table.named(names.SCORE) and column_kind(table, index) == Kind.NUMBER:
        return any((parse_number(value) or 0) > 1 for value in table.sample(index))
    return index in table.named(names.LABEL, names.LABEL_LIKE) or column_kind(table, index) == Kind.LABEL


def read_labels(
    table: Table, column: int | None, match_from: float | None
) -> tuple[list[int | None], list[str | None]]:
    """Give each row's label, and each row's fault."""
    if column is None:
        return [None] * len(table.rows), [None] * len(table.rows)
    typed = ["" if row.fault else cell_text(cell_value(row.cells[column])).strip() for row in table.rows]
    grades = {text: number for text in set(typed) if (number := parse_number(text)) is not None}
    if match_from is None:
        labels = {text: parse_label(text) for text in set(typed)}
        graded = [at for at, text in enumerate(typed) if labels[text] is None and grades.get(text, 0) > 0]
        # Skipping the other grades as bad rows would leave grade 1 as a match.
        if len(graded) > _SHARE_OF_TYPOS * len(typed):
            raise LetdglError(
                f"{table.locate(table.rows[graded[0]])} has label {shorten(typed[graded[0]])}, but labels "
                f"are 0 or 1. {_GRADE_REMEDY}. "
                f"They run from {min(grades.values()):g} to {max(grades.values()):g}."
            )
    else:
        labels = {text: int(grade >= match_from) for text, grade in grades.items()}
        if not any(labels.values()):
            raise LetdglError(
                f"{table.source}: no grade in {table.describe(column)} reaches --match-from {match_from:g}."
            )

    def fault(text: str) -> str:
        if not text:
            return f"has no label in column {column + 1}, though other rows have one"
        expected = "labels are 0 or 1" if match_from is None else "--match-from needs a number"
        return f"has label {shorten(text)}, but {expected}" + f". {_GRADE_REMEDY}" * (text in grades)

    return list(map(labels.get, typed)), [fault(text) if labels.get(text) is None else None for text in typed]
