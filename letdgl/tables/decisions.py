"""Sheets that a person fills in with decisions, as a review of labels or of an FAQ's messages."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.tables.formats.cells import Row, Table, cell_text
from letdgl.tables.formats.overwriting import has_content
from letdgl.tables.formats.reading import DEFAULT_OPTIONS
from letdgl.tables.headers import open_table

DECISION = re.compile("决定(?:decision)?|decision")


def typed_in(row: Row, columns: Sequence[int]) -> str:
    """Gives the text in the first of these columns, as any spreadsheet saves it, or none if there is none."""
    return cell_text(row.cells[columns[0]]).replace("\r\n", "\n").strip() if columns else ""


def check_unfilled(
    path: Path,
    remedy: str,
    *,
    also: re.Pattern[str] = DECISION,
    is_spent: Callable[[Table, Row], bool] = lambda table, row: False,
) -> None:
    """A new review must not replace another table, nor a review whose decisions are still needed.

    `also` names further columns that a person fills in. `is_spent` tells a decision that is stored elsewhere.
    """
    if not has_content(path):
        return
    table, _ = open_table(path, DEFAULT_OPTIONS, "", n_texts=1, contents="rows")
    if not table.named(DECISION):
        raise LetdglError(f"{path} is not a review, so it is left as it is. Give another --out.")
    columns = table.named(DECISION, also)
    filled = (row for row in table.rows if any(typed_in(row, [at]) for at in columns))
    if not all(is_spent(table, row) for row in filled):
        raise LetdglError(f"{path} holds decisions that would be lost. {remedy}")
