"""Deciding which columns hold the texts and the label: by flag, then by name, then by content."""

import re
from collections.abc import Callable
from enum import Enum, auto
from itertools import pairwise

from letdgl.errors import LetdglError
from letdgl.tables import column_names as names
from letdgl.tables.cells import Table, filled_texts, parse_label, parse_number, shorten
from letdgl.tables.column_names import columns_named, plain_name

_SAMPLE_ROWS = 1000
_HIGHEST_GRADE = 10
_PAIR_FLAG = "--columns A,B[,LABEL]"
_ENTRY_FLAG = "--columns COLUMN"
_WHOLE_NUMBER = re.compile("0|[1-9][0-9]{0,19}")
_CODE = re.compile(r"[!-~]+|[\d\s:/.年月日T-]+")


class _Kind(Enum):
    EMPTY = auto()
    COUNTER = auto()  # rising whole numbers
    LABEL = auto()
    SCORE = auto()  # small numbers, surely meant as labels
    NUMBER = auto()
    CODE = auto()  # ids, dates, addresses, or single Latin words
    TEXT = auto()


def split_columns_flag(flag: str | None, n_texts: int) -> list[str]:
    if flag is None:
        return []
    parts = [part.strip() for part in re.split("[,，]", flag)]
    if not all(parts) or len(parts) not in ((2, 3) if n_texts == 2 else (1,)):
        usage = _PAIR_FLAG if n_texts == 2 else _ENTRY_FLAG
        raise LetdglError(
            f"--columns {flag} does not fit here: write {usage}, by name or by position from 1."
        )
    return parts


def pair_columns(table: Table, wanted: list[str], *, labels: bool) -> tuple[int, int, int | None]:
    """Indices of the first text, the second text and the label."""
    if wanted:
        a, b, *label = _wanted_columns(table, wanted if labels else wanted[:2])
        return a, b, label[0] if label else None
    values = _sample_columns(table)
    kinds = list(map(_kind, values))
    a, b = _texts_by_name(table) or _texts_by_content(table, kinds, labels=labels)
    return a, b, _label_column(table, values, kinds, (a, b)) if labels else None


def entry_column(table: Table, wanted: list[str]) -> int:
    if wanted:
        return _wanted_columns(table, wanted)[0]
    found = next(filter(None, (columns_named(name, table.header) for name in names.ENTRY_TEXTS)), None)
    if found is None:
        kinds = list(map(_kind, _sample_columns(table)))
        excluded = columns_named(names.ANSWER, table.header) + columns_named(names.NEVER_LABEL, table.header)
        filled = [index for index, kind in enumerate(kinds) if kind != _Kind.EMPTY and index not in excluded]
        found = [index for index in filled if kinds[index] == _Kind.TEXT] or filled
    if len(found) != 1:
        raise _undecided(table, "which column holds the questions", _ENTRY_FLAG)
    return found[0]


def describe_column(table: Table, index: int) -> str:
    name = table.header[index].strip() if table.header else ""
    return f"column {index + 1}" + (f" ({shorten(name)})" if name else "")


def _wanted_columns(table: Table, wanted: list[str]) -> list[int]:
    header = table.header or []
    indices = []
    for part in wanted:
        if part.isdecimal():
            found = [index for index in range(len(table.rows[0].cells)) if str(index + 1) == part]
        else:
            found = [index for index, name in enumerate(header) if name.strip() == part]
            found = found or [
                index for index, name in enumerate(header) if plain_name(name) == plain_name(part)
            ]
        if len(found) != 1:
            cause = f"several columns named {part}" if found else f"no column {part}"
            raise LetdglError(
                f"{table.source} has {cause}. Its columns are {_list_columns(table)}. "
                "Give --columns their names, or their positions from 1."
            )
        indices += found
    if len(set(indices)) < len(indices):
        raise LetdglError(f"{table.source}: --columns {','.join(wanted)} names one column twice.")
    return indices


def _texts_by_name(table: Table) -> list[int] | None:
    first, second = (columns_named(name, table.header) for name in (names.FIRST_TEXT, names.SECOND_TEXT))
    unnumbered = [index for name in names.UNNUMBERED_TEXTS for index in columns_named(name, table.header)]
    found = first + second if first and second else first + unnumbered + second
    if len(found) > 2:
        # "source" may be a corpus's name, and "target" a label.
        kinds = list(map(_kind, _sample_columns(table)))
        found = [index for index in found if kinds[index] == _Kind.TEXT]
        if len(found) != 2:
            raise _undecided(table, "which two columns hold the texts", _PAIR_FLAG)
    elif not (first and second) and len(found) == 2:
        kinds = list(map(_kind, _sample_columns(table)))
        unfit = {_Kind.LABEL, _Kind.CODE} if kinds.count(_Kind.TEXT) > 1 else {_Kind.LABEL}
        found = [index for index in found if kinds[index] not in unfit]
    return found if len(found) == 2 else None


def _texts_by_content(table: Table, kinds: list[_Kind], *, labels: bool) -> list[int]:
    excluded = columns_named(names.NEVER_LABEL, table.header)
    if labels:
        excluded += columns_named(names.LABEL, table.header)
    accepted = [{_Kind.TEXT}, {_Kind.TEXT, _Kind.CODE}]
    if _Kind.LABEL in kinds or _Kind.TEXT not in kinds:  # else a number beside one text may be its label
        accepted.append({_Kind.TEXT, _Kind.CODE, _Kind.NUMBER, _Kind.SCORE})
    for fit in accepted:
        found = [index for index, kind in enumerate(kinds) if kind in fit and index not in excluded]
        if len(found) == 2:
            return found
    if len(kinds) == 1:
        row = table.rows[0]
        raise LetdglError(
            f"{table.locate(row)} has one column ({shorten(filled_texts(row.cells)[0])}), "
            "but a pair needs two texts. Separate them with a tab or a comma."
        )
    raise _undecided(table, "which two columns hold the texts", _PAIR_FLAG)


def _label_column(
    table: Table, values: list[list[str]], kinds: list[_Kind], texts: tuple[int, int]
) -> int | None:
    excluded = [*texts, *columns_named(names.NEVER_LABEL, table.header)]
    free = [index for index in range(len(kinds)) if index not in excluded]
    binary = [index for index in free if kinds[index] == _Kind.LABEL]
    # Taking a column of grades as the label gets it refused by line, rather than ignored.
    graded = [index for index in free if kinds[index] == _Kind.SCORE]
    # In a file of a few rows, 0, 1, 2 after the texts are grades that happen to rise.
    graded += [
        index
        for index in free
        if kinds[index] == _Kind.COUNTER and index > max(texts) and int(values[index][-1]) <= _HIGHEST_GRADE
    ]
    label_like = [index for index in columns_named(names.LABEL_LIKE, table.header) if index in free]
    if table.header:
        scores = columns_named(names.SCORE, table.header)
        graded = [index for index in graded if index in scores and not _are_probabilities(values[index])]
    found = (
        [index for index in columns_named(names.LABEL, table.header) if index in free]
        or [index for index in label_like if index in binary]
        # The ids of a file of one or two rows look like labels.
        or [index for index in binary if index > 0 or values[index] not in (["0"], ["1"], ["0", "1"])]
        or binary
        or [index for index in label_like if kinds[index] == _Kind.SCORE]
        or graded
    )
    if len(found) > 1:
        choices = " or ".join(describe_column(table, index) for index in found)
        raise _undecided(table, f"whether the label is {choices}", _PAIR_FLAG)
    return found[0] if found else None


def _are_probabilities(values: list[str]) -> bool:
    return all(0 <= (parse_number(value) or 0) <= 1 for value in values)


def _sample_columns(table: Table) -> list[list[str]]:
    """Each column's filled cells, from rows spread over the whole table."""
    rows = [row.cells for row in table.rows[:: len(table.rows) // _SAMPLE_ROWS + 1] if not row.fault]
    columns = [filled_texts(column) for column in zip(*rows or [table.rows[0].cells], strict=True)]
    # A column with few cells filled, such as labelling just begun, must not pass for empty.
    return [
        column or filled_texts(row.cells[index] for row in table.rows if not row.fault)[:_SAMPLE_ROWS]
        for index, column in enumerate(columns)
    ]


def _kind(values: list[str]) -> _Kind:
    def mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(value)) for value in values) > len(values)

    if not values:
        return _Kind.EMPTY
    if all(map(_WHOLE_NUMBER.fullmatch, values)):
        numbers = list(map(int, values))
        if numbers[-1] > 1 and len(numbers) > 1 and all(a < b for a, b in pairwise(numbers)):
            return _Kind.COUNTER
    if 2 * sum(parse_label(value) is not None for value in values) >= len(values):
        return _Kind.LABEL
    if mostly(lambda value: (number := parse_number(value)) is not None and abs(number) <= _HIGHEST_GRADE):
        return _Kind.SCORE
    if mostly(lambda value: parse_number(value) is not None):
        return _Kind.NUMBER
    return _Kind.CODE if mostly(_CODE.fullmatch) else _Kind.TEXT


def _list_columns(table: Table) -> str:
    row = next((row for row in table.rows if not row.fault), table.rows[0])
    shown = [filled_texts([cell]) or ["empty"] for cell in (table.header or row.cells)[:20]]
    return ", ".join(f"{position} ({shorten(text)})" for position, (text,) in enumerate(shown, start=1))


def _undecided(table: Table, question: str, flag: str) -> LetdglError:
    return LetdglError(
        f"{table.source}: cannot tell {question}. Its columns are {_list_columns(table)}. "
        f"Choose with {flag}, by name or by position from 1."
    )
