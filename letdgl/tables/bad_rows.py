"""What makes a row bad, and what happens to it."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.tables.formats.cells import Cell, Row, Table, cell_text, is_nested, shorten

logger = logging.getLogger(__name__)

# Whether the model can read a text. Without it, every text that is not blank passes.
HasToken = Callable[[str], bool] | None

_SURROGATE = re.compile("[\ud800-\udfff]")
_KINDS = {
    "empty": "has no text",
    "long": "over the limit",
    "columns": "columns, not",
    "above": "above the header",
}


class BadRows(LetdglError):
    """`rows` has the first bad rows' places, each with the kind of its fault, for a page to word."""

    def __init__(self, message: str, bad: Sequence[Row]) -> None:
        super().__init__(message)
        self.rows = [
            (
                str(row.place),
                next((kind for kind, words in _KINDS.items() if words in str(row.fault)), "unreadable"),
            )
            for row in bad[:10]
        ]


def text_fault(cell: Cell, column: int, has_token: HasToken) -> str | None:
    """Why this cell is no text, as the rest of the sentence "line 3 …"."""
    if not isinstance(cell, str):
        if isinstance(cell, list | dict | tuple | bytes):
            return f"has a {type(cell).__name__} in column {column + 1}, not a text"
        cell = cell_text(cell)
    if not cell or cell.isspace():
        return f"has no text in column {column + 1}"
    if len(cell) > MAX_TEXT_CHARACTERS:
        return (
            f"has {len(cell):,} characters in column {column + 1}, over the limit of {MAX_TEXT_CHARACTERS:,}"
        )
    if _SURROGATE.search(cell):
        return f"has half of a character (a lone surrogate) in column {column + 1}"
    if has_token and not has_token(cell):
        return f"has only invisible characters in column {column + 1} ({shorten(cell)})"
    return None


def require_rows(table: Table, contents: str) -> Table:
    """Stop if there is no sound row from which to tell the columns."""
    if not table.rows:
        cause = "only a header" if table.header else "it is empty"
        raise LetdglError(f"{table.source} holds no {contents}: {cause}.")
    if all(row.fault for row in table.rows):
        raise LetdglError(f"{table.locate(table.rows[0])} {table.rows[0].fault}. No row is usable.")
    return table


def refuse_nested(table: Table, columns: Iterable[int]) -> None:
    """Stop if one of these columns holds records, into which no flag reaches."""
    for column in columns:
        if any(is_nested(row.cells[column]) for row in table.rows):
            raise LetdglError(
                f"{table.source} has nested JSON in {table.describe(column)}, which cannot be read. Save it "
                'as flat records, such as {"question": "…", "answer": "…"} or '
                '{"text_a": "…", "text_b": "…", "label": 1}, or as a sheet with such columns.'
            )


def good_rows(table: Table, faults: list[str | None], *, skip: bool) -> list[int]:
    """Gives the indices of the rows with no fault. Bad rows stop the reading, unless they may be skipped."""
    bad = [row._replace(fault=fault) for row, fault in zip(table.rows, faults, strict=True) if fault]
    good = [index for index, fault in enumerate(faults) if not fault]
    if not bad:
        return good
    places = ", ".join(str(row.place) for row in bad[:10]) + ", …" * (len(bad) > 10)
    first = f"{table.locate(bad[0])} {bad[0].fault}."
    if not good:
        raise BadRows(
            f"{first} No row is usable. If the wrong columns were taken, choose with --columns.", bad
        )
    if skip:
        count = "1 bad row" if len(bad) == 1 else f"{len(bad):,} bad rows"
        logger.warning(
            "Skipped %s of %s (%s %s). %s", count, f"{len(table.rows):,}", table.unit, places, first
        )
        return good
    message = [first]
    if len(bad) > 1:
        message.append(f"In all, {len(bad):,} rows are bad ({table.unit} {places}).")
    message.append("Mend the file, or pass --skip-bad-rows to leave bad rows out.")
    if table.header is None and bad[0].place == table.rows[0].place:
        message.append(
            "If it is a header, or the wrong columns were taken, name the right ones with --columns."
        )
    raise BadRows(" ".join(message), bad)


def checked_text(text: object, which: str, has_token: HasToken = None) -> str:
    """Refuses what is no string, is too long or, if `has_token` is given, gives no token."""
    if not isinstance(text, str):
        raise LetdglError(f"{which} is {repr(text)[:80]}, not a string.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LetdglError(f"{which} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}.")
    if has_token and not has_token(text):
        raise LetdglError(f"{which} is empty, or has only characters that give no token.")
    return text
