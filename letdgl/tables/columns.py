"""Deciding which columns hold the texts: by flag, then by name, then by content."""

import re
from collections.abc import Sequence
from enum import IntEnum

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import refuse_nested
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import (
    Table,
    cell_text,
    filled_texts,
    is_nested,
    parse_match,
    parse_number,
    shorten,
)

PAIR_FLAG = "--columns A,B[,LABEL]"
FAQ_FLAG = "--columns QUESTION[,ANSWER]"
TEXT_FLAG = "--columns COLUMN"
_CODE = re.compile(r"[!-~]+|[\d\s:/.年月日T-]+")


class Kind(IntEnum):
    """What most of a column holds. The higher, the more like a text."""

    EMPTY = 0  # or nested records
    LABEL = 1
    NUMBER = 2
    CODE = 3  # ids, dates, addresses, or single Latin words
    TEXT = 4


def column_kind(table: Table, index: int) -> Kind:
    values = table.sample(index)
    if not values or is_nested(table.rows[0].cells[index]):
        return Kind.EMPTY
    if 2 * sum(parse_match(value) is not None for value in values) >= len(values):
        return Kind.LABEL
    if 2 * sum(parse_number(value) is not None for value in values) > len(values):
        return Kind.NUMBER
    n_codes = sum(bool(_CODE.fullmatch(value)) for value in values)
    return Kind.CODE if 2 * n_codes > len(values) else Kind.TEXT


def split_columns_flag(flag: str | None, usage: str) -> list[str]:
    """`usage` shows how many parts there may be; the one in square brackets is optional."""
    parts = [] if flag is None else [part.strip() for part in re.split("[,，]", flag)]
    most = usage.count(",") + 1
    if parts and not (all(parts) and most - usage.count("[") <= len(parts) <= most):
        raise LetdglError(
            f"--columns {flag} does not fit here: write {usage}, by name or by position from 1."
        )
    return parts


def wanted_columns(table: Table, wanted: list[str]) -> list[int]:
    header = list(enumerate(table.header or []))
    indices = []
    for part in wanted:
        if part.isdecimal():
            found = [index for index in range(table.width) if str(index + 1) == part]
        else:
            found = [index for index, name in header if name.strip() == part]
            found = found or [at for at, name in header if names.plain_name(name) == names.plain_name(part)]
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


def two_text_columns(table: Table, flag: str = PAIR_FLAG) -> list[int]:
    first, second = table.best_named(names.FIRST_TEXT), table.best_named(names.SECOND_TEXT)
    if len(first) == len(second) == 1:
        if third := [at for at in table.named(names.THIRD_TEXT) if column_kind(table, at) == Kind.TEXT]:
            raise undecided(
                table, f"which two texts make a pair, as {table.describe(third[0])} is a third", flag
            )
        return first + second
    if table.width == 1:
        refuse_nested(table, [0])
        row = table.rows[0]
        raise LetdglError(
            f"{table.locate(row)} has one column ({shorten(cell_text(row.cells[0]))}), "
            "but a pair needs two texts. Separate them with a tab or a comma."
        )
    kinds = [column_kind(table, index) for index in range(table.width)]
    named = first + [index for name in names.UNNUMBERED_TEXTS for index in table.best_named(name)] + second
    # A name alone is not enough: "source" may hold a corpus's name, and "target" a label.
    unfit = {Kind.LABEL, Kind.CODE, Kind.NUMBER} if kinds.count(Kind.TEXT) > 1 else {Kind.LABEL}
    choices = [[index for index in named if kinds[index] not in unfit]]
    others = table.named(names.NEVER_LABEL, names.LABEL)
    # Beside one text and no labels, a number is more likely its label than the other text.
    levels = [Kind.TEXT, Kind.CODE] + [Kind.NUMBER] * (Kind.LABEL in kinds or Kind.TEXT not in kinds)
    choices += [
        [at for at, kind in enumerate(kinds) if kind >= level and at not in others] for level in levels
    ]
    for found in choices:
        if len(found) == 2:
            return found
    if kinds.count(Kind.TEXT) < 2:
        refuse_nested(table, range(table.width))
    raise undecided(table, "which two columns hold the texts", flag)


def text_column(table: Table, flag: str = TEXT_FLAG, taken: Sequence[int] = ()) -> int:
    found = next(filter(None, map(table.best_named, names.ENTRY_TEXTS)), None)
    if found is None:
        others = [*taken, *table.named(names.ANSWER, names.SIMILAR, names.NEVER_LABEL)]
        if table.named(names.ANSWER):
            others += table.named(names.NOTE)
        kinds = {index: column_kind(table, index) for index in range(table.width) if index not in others}
        found = [at for at in kinds if kinds[at] == Kind.TEXT] or [at for at in kinds if kinds[at]]
        if len(found) < 2:
            refuse_nested(table, range(table.width))
    if len(found) != 1:
        raise undecided(table, "which column holds the questions", flag)
    return found[0]


def undecided(table: Table, question: str, flag: str) -> LetdglError:
    return LetdglError(
        f"{table.source}: cannot tell {question}. Its columns are {_list_columns(table)}. "
        f"Choose with {flag}" + ", by name or by position from 1" * flag.startswith("--") + "."
    )


def _list_columns(table: Table) -> str:
    row = next((row for row in table.rows if not row.fault), table.rows[0])
    shown = [filled_texts([cell]) or ["empty"] for cell in (table.header or row.cells)[:20]]
    return ", ".join(f"{position} ({shorten(text)})" for position, (text,) in enumerate(shown, start=1))
