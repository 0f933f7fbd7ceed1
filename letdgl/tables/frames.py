"""A DataFrame's texts, one result for each of its rows, so that a position in a list is one in the frame."""

from typing import TYPE_CHECKING

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken, text_fault
from letdgl.tables.columns import text_column, two_text_columns
from letdgl.tables.formats.cells import Table, cell_text
from letdgl.tables.formats.reading import read_frame

if TYPE_CHECKING:
    from pandas import DataFrame


def column_of_texts(frame: "DataFrame") -> list[str]:
    table = read_frame(frame)
    return _texts(table, text_column(table, "frame[COLUMN]"), None) if table.rows else []


def pairs_of_texts(frame: "DataFrame", has_token: HasToken = None) -> list[tuple[str, str]]:
    table = read_frame(frame)
    if not table.rows:
        return []
    a, b = two_text_columns(table, "frame[[A, B]]")
    return list(zip(_texts(table, a, has_token), _texts(table, b, has_token), strict=True))


def _texts(table: Table, column: int, has_token: HasToken) -> list[str]:
    for row in table.rows:
        if fault := text_fault(row.cells[column], column, has_token):
            raise LetdglError(f"{table.locate(row)} {fault}.")
    return [cell_text(row.cells[column]) for row in table.rows]
