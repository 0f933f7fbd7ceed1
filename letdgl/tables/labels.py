"""Which column holds the labels, and what they mean."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.limits import MAX_CLASSES
from letdgl.tables.columns import PAIR_FLAG, Kind, column_kind, undecided
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, cell_text, cell_value, parse_label, parse_number, shorten
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tasks.base import Task
from letdgl.tasks.classes import Classes
from letdgl.tasks.grades import Grades
from letdgl.tasks.match import MATCH

_HIGHEST_GRADE = 10  # of a column that has no name to say what it is
_LARGEST_GRADE = 1e6
_SHARE_OF_TYPOS = 0.01  # more stray numbers than this among the labels are grades
_GRADE_REMEDY = (
    "If these are grades, add --task grades, or say from which one a pair matches with --match-from GRADE"
)
_CLASS_REMEDY = "If these are classes, add --task classes"
_NO_LABEL = ("", "-")


class Labels(NamedTuple):
    """`targets` and `faults` have an item for each row."""

    task: Task
    targets: Sequence[float | None]
    faults: list[str | None]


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


def label_column(table: Table, texts: list[int], options: ReadOptions) -> int | None:
    found = _candidates(table, texts)
    if not found and options.task == "classes":
        others = (at for at in range(table.width) if at not in texts + table.named(names.NEVER_LABEL))
        found = [at for at in others if Kind.NUMBER != column_kind(table, at) != Kind.EMPTY]
    is_expected = options.match_from is not None or options.task in ("classes", "grades")
    if table.header and not is_expected and not any(_is_meant_as_label(table, index) for index in found):
        return None
    if len(found) > 1:
        raise undecided(table, f"whether the label is {' or '.join(map(table.describe, found))}", PAIR_FLAG)
    return found[0] if found else None


def _is_meant_as_label(table: Table, index: int) -> bool:
    """Under a header, numbers other than 0 and 1 need a name that says so. A score up to 1 is a model's."""
    if index in table.named(names.SCORE) and column_kind(table, index) == Kind.NUMBER:
        return any((parse_number(value) or 0) > 1 for value in table.sample(index))
    return index in table.named(names.LABEL, names.LABEL_LIKE) or column_kind(table, index) == Kind.LABEL


def read_labels(table: Table, column: int | None, options: ReadOptions) -> Labels:
    task, match_from = options.task or "match", options.match_from
    if match_from is not None and task != "match":
        raise LetdglError(f"--match-from turns grades into matches, so it goes without --task {task}.")
    if column is None:
        return Labels(MATCH, [None] * len(table.rows), [None] * len(table.rows))
    typed = ["" if row.fault else cell_text(cell_value(row.cells[column])).strip() for row in table.rows]
    numbers = {text: number for text in set(typed) if (number := parse_number(text)) is not None}
    found: Task = MATCH
    if task == "classes":
        found, targets = _classes(table, column, typed, numbers)
    elif task == "grades":
        targets = {text: number for text, number in numbers.items() if abs(number) < _LARGEST_GRADE}
        found = Grades(
            lowest=min(targets.values(), default=None), highest=max(targets.values(), default=None)
        )
    else:
        targets = (
            _matches(table, typed, numbers)
            if match_from is None
            else _cut(table, column, numbers, match_from)
        )

    def fault(text: str) -> str:
        if text in _NO_LABEL:
            return f"has no label in column {column + 1}, though other rows have one"
        if task == "grades" or match_from is not None:
            flag = "--task grades" if task == "grades" else "--match-from"
            return f"has label {shorten(text)}, but {flag} needs a number"
        return f"has label {shorten(text)}, but labels are 0 or 1" + f". {_GRADE_REMEDY}" * (text in numbers)

    return Labels(
        found, list(map(targets.get, typed)), [None if text in targets else fault(text) for text in typed]
    )


def _matches(table: Table, typed: list[str], numbers: dict[str, float]) -> dict[str, float]:
    """Skipping the other grades or classes as bad rows would leave a task that nobody meant."""
    labels: dict[str, float] = {
        text: label for text in set(typed) if (label := parse_label(text)) is not None
    }
    others = [at for at, text in enumerate(typed) if text not in labels and text not in _NO_LABEL]
    graded = [at for at in others if numbers.get(typed[at], 0) > 0]
    named = [at for at in others if typed[at] not in numbers]
    if len(graded) > _SHARE_OF_TYPOS * len(typed):
        at, remedy = (
            graded[0],
            f"{_GRADE_REMEDY}. They run from {min(numbers.values()):g} to {max(numbers.values()):g}",
        )
        remedy += f". {_CLASS_REMEDY}"
    elif 2 * len(named) > len(typed):
        at, remedy = named[0], _CLASS_REMEDY
    else:
        return labels
    raise LetdglError(
        f"{table.locate(table.rows[at])} has label {shorten(typed[at])}, but labels are 0 or 1. {remedy}."
    )


def _cut(table: Table, column: int, numbers: dict[str, float], match_from: float) -> dict[str, float]:
    labels: dict[str, float] = {text: int(grade >= match_from) for text, grade in numbers.items()}
    if not any(labels.values()):
        raise LetdglError(
            f"{table.source}: no grade in {table.describe(column)} reaches --match-from {match_from:g}."
        )
    return labels


def _classes(
    table: Table, column: int, typed: list[str], numbers: dict[str, float]
) -> tuple[Task, dict[str, float]]:
    """A class is named by its commonest spelling, and 1.0 is the class 1."""
    counts = Counter(text for text in typed if text not in _NO_LABEL)
    spelt = {text: f"{numbers[text]:g}" if text in numbers else text for text, _ in counts.most_common()}
    commonest = {name.casefold(): name for name in reversed(spelt.values())}
    if len(commonest) > MAX_CLASSES:
        raise LetdglError(
            f"{table.source}: {table.describe(column)} has {len(commonest):,} values, and a task has at most "
            f"{MAX_CLASSES} classes. If it is the wrong column, name the right one with {PAIR_FLAG}."
        )
    classes = sorted(commonest.values(), key=str.casefold)
    targets: dict[str, float] = {
        text: classes.index(commonest[name.casefold()]) for text, name in spelt.items()
    }
    return Classes(classes=tuple(classes)), targets
