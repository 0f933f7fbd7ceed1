"""What the labels of a column mean: matches, classes or grades."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.limits import MAX_CLASSES
from letdgl.tables.columns import PAIR_FLAG
from letdgl.tables.formats.cells import (
    Cell,
    NamedNumber,
    Table,
    cell_items,
    cell_text,
    cell_value,
    parse_match,
    parse_number,
    shorten,
)
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tasks.base import Task
from letdgl.tasks.classes import Classes, class_key
from letdgl.tasks.grades import Grades
from letdgl.tasks.match import MATCH

_LARGEST_GRADE = 1e6
_SHARE_OF_TYPOS = 0.01  # more stray numbers than this among the labels are grades
_STRAY_DISTANCE = 1.5  # from the other grades, as a share of their range
_USES_FOR_A_TYPO = 20  # how much commoner a class is than a misspelling of it
_GRADE_REMEDY = (
    "If these are grades, add --task grades, or say from which one a pair matches with --match-from GRADE"
)
_CLASS_REMEDY = "If these are classes, add --task classes"
# How people, spreadsheets, databases and pandas write a missing value.
_NO_LABEL = re.compile(r"[-—/?？]*|None|(?i:#?n/?a|<na>|nan|null|\\n)|#[A-Z/0]+[!?]")


class Labels(NamedTuple):
    """`targets` and `faults` have an item for each row."""

    task: Task
    targets: Sequence[float | None]
    faults: list[str | None]


class _Meanings(NamedTuple):
    """Each distinct label has a target, or else a fault that ends the sentence "line 3 has label X, …"."""

    task: Task
    targets: dict[str, float]
    faults: dict[str, str]


def has_labels(table: Table, column: int) -> bool:
    return any(_typed_labels(table, column, as_shown=False))


def read_labels(table: Table, column: int | None, options: ReadOptions) -> Labels:
    task, match_from = options.task or "match", options.match_from
    if match_from is not None and task != "match":
        raise LetdglError(f"--match-from turns grades into matches, so it goes without --task {task}.")
    if column is None:
        return Labels(MATCH, [None] * len(table.rows), [None] * len(table.rows))
    typed = _typed_labels(table, column, as_shown=task == "classes")
    counts = Counter(filter(None, typed))
    if task == "classes":
        meanings = _classes(table, column, counts)
    elif task == "grades":
        meanings = _grades(counts, "--task grades")
    elif match_from is not None:
        meanings = _cut(table, column, _grades(counts, "--match-from"), match_from)
    else:
        meanings = _matches(table, typed, counts)

    def fault(text: str) -> str | None:
        if not text:
            return f"has no label in column {column + 1}, though other rows have one"
        if _is_several(text):
            return f"has several labels in column {column + 1} ({shorten(text)})"
        return f"has label {shorten(text)}, {meanings.faults[text]}" if text in meanings.faults else None

    faults = {text: fault(text) for text in set(typed)}
    return Labels(meanings.task, list(map(meanings.targets.get, typed)), list(map(faults.get, typed)))


def label_text(cell: Cell, *, as_shown: bool = False) -> str:
    """Tools that allow several labels store a single one as a list. A missing one gives an empty text."""
    if len(items := cell_items(cell)) < 2:
        cell = items[0] if items else None
    if isinstance(cell, NamedNumber):
        return cell
    text = cell_text(cell if as_shown else cell_value(cell)).strip()
    return "" if _NO_LABEL.fullmatch(text) else text


def target_of(text: str, task: Task) -> float | None:
    """Gives the target of a label that was typed for a file of this task, or None if it is none of its."""
    if isinstance(task, Grades):
        grade = parse_number(text)
        return grade if grade is not None and (task.lowest or 0) <= grade <= (task.highest or 0) else None
    if isinstance(task, Classes):
        return next((at for at, name in enumerate(task.classes) if class_key(name) == class_key(text)), None)
    return parse_match(text)


def _typed_labels(table: Table, column: int, *, as_shown: bool) -> list[str]:
    cells = [None if row.fault else row.cells[column] for row in table.rows]
    plain = {cell: label_text(cell) for cell in {cell for cell in cells if type(cell) is str}}
    typed = [plain[cell] if type(cell) is str else label_text(cell, as_shown=as_shown) for cell in cells]
    numbers = _numbers(set(typed))
    # Hugging Face marks a missing label with -1. Only a scale around zero has that as a value.
    others = [number for number in numbers.values() if number != -1]
    if others and (min(others) < 0 or max(others) <= 1):
        return typed
    return ["" if numbers.get(text) == -1 else text for text in typed]


def _is_several(text: str) -> bool:
    """`label_text` leaves the brackets only around several labels."""
    return text.startswith("[") and text.endswith("]") and "," in text


def _numbers(texts: Iterable[str]) -> dict[str, float]:
    return {text: number for text in texts if (number := parse_number(text)) is not None}


def _matches(table: Table, typed: list[str], counts: Counter[str]) -> _Meanings:
    """Skipping the other grades or classes as bad rows would leave a task that nobody meant."""
    labels: dict[str, float] = {text: label for text in counts if (label := parse_match(text)) is not None}
    numbers, others = _numbers(counts), [text for text in counts if text not in labels]
    graded = [text for text in others if numbers.get(text, 0) > 0]
    named = [text for text in others if text not in numbers]
    if sum(counts[text] for text in graded) > _SHARE_OF_TYPOS * len(typed):
        scale = f"They run from {min(numbers.values()):g} to {max(numbers.values()):g}"
        first, remedy = graded[0], f"{_GRADE_REMEDY}. {scale}. {_CLASS_REMEDY}"
    elif named and isinstance(named[0], NamedNumber):
        first, remedy = named[0], f"{_CLASS_REMEDY}. If the one stored as 1 is a match, add --match-from 1"
    elif 2 * sum(counts[text] for text in named) > len(typed):
        first, remedy = named[0], _CLASS_REMEDY
    else:
        faults = {text: "but labels are 0 or 1" + f". {_GRADE_REMEDY}" * (text in numbers) for text in others}
        return _Meanings(MATCH, labels, faults)
    row = table.rows[typed.index(first)]
    raise LetdglError(f"{table.locate(row)} has label {shorten(first)}, but labels are 0 or 1. {remedy}.")


def _grades(counts: Counter[str], flag: str) -> _Meanings:
    stored = {text: text.number for text in counts if isinstance(text, NamedNumber)}
    grades = {text: each for text, each in (stored | _numbers(counts)).items() if abs(each) < _LARGEST_GRADE}
    faults = {text: f"but {flag} needs a number" for text in counts if text not in grades}
    strays = _strays(sorted(grade for text, grade in grades.items() for _ in range(counts[text])))
    kept = {text: grade for text, grade in grades.items() if grade not in strays}
    scale = Grades(lowest=min(kept.values(), default=None), highest=max(kept.values(), default=None))
    faults |= {text: f"but the other grades run from {scale.scale}" for text in grades if text not in kept}
    return _Meanings(scale, kept, faults)


def _strays(grades: list[float]) -> set[float]:
    """Finds the few of the sorted grades that lie far outside the scale of the rest, such as 35 for 3.5."""
    few = max(int(_SHARE_OF_TYPOS * len(grades)), 1)
    strays = set()
    for rest, ends in ((grades[:-few], grades[-few:]), (grades[few:], grades[:few])):
        if len(set(rest)) > 2:
            reach = _STRAY_DISTANCE * (rest[-1] - rest[0])
            strays |= {grade for grade in ends if not rest[0] - reach <= grade <= rest[-1] + reach}
    return strays


def _cut(table: Table, column: int, grades: _Meanings, match_from: float) -> _Meanings:
    labels: dict[str, float] = {text: int(grade >= match_from) for text, grade in grades.targets.items()}
    if not any(labels.values()):
        raise LetdglError(
            f"{table.source}: no grade in {table.describe(column)} reaches --match-from {match_from:g}."
        )
    return _Meanings(MATCH, labels, grades.faults)


def _classes(table: Table, column: int, counts: Counter[str]) -> _Meanings:
    """A class is named by its commonest spelling."""
    spelt = {text: str(text) for text, _ in counts.most_common() if not _is_several(text)}
    # pandas and Excel write the class 1 as 1.0. Beside a class 1.1, that is a name of its own.
    if all(number.is_integer() for number in _numbers(spelt).values()):
        spelt = {text: re.sub(r"^(-?\d+)\.0+$", r"\1", text) for text in spelt}
    names, uses = dict[str, str](), Counter[str]()
    for text, name in spelt.items():
        uses[names.setdefault(class_key(name), name)] += counts[text]
    if len(uses) > MAX_CLASSES:
        raise LetdglError(
            f"{table.source}: {table.describe(column)} has {len(uses):,} values, and a task has at most "
            f"{MAX_CLASSES} classes. If it is the wrong column, name the right one with {PAIR_FLAG}."
        )
    typos = {name: meant for name in uses if (meant := _misspelt_class(name, uses))}
    classes = sorted(uses.keys() - typos.keys(), key=str.casefold)
    meanings = _Meanings(Classes(classes=tuple(classes)), {}, {})
    for text, spelling in spelt.items():
        if (name := names[class_key(spelling)]) in typos:
            meanings.faults[text] = f"which looks like a slip for the class {shorten(typos[name])}"
        else:
            meanings.targets[text] = classes.index(name)
    return meanings


def _misspelt_class(name: str, uses: Counter[str]) -> str | None:
    """Gives the far commoner class that a rare name nearly is. Codes, which hold digits, are all alike."""
    if any(map(str.isdigit, name)):
        return None
    common = [each for each in uses if uses[each] >= _USES_FOR_A_TYPO * uses[name]]
    as_long = [each for each in common if abs(len(each) - len(name)) <= 1]
    return next(iter(get_close_matches(name, as_long, n=1, cutoff=0.85)), None)
