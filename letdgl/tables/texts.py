"""The texts of a list or a DataFrame, row for row, with nothing merged or split."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken, good_rows, text_fault
from letdgl.tables.columns import TEXT_FLAG, text_column, two_text_columns
from letdgl.tables.formats.cells import Cell, Table, cell_text
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_frame
from letdgl.tables.headers import open_table

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextFile:
    """The texts, and the table they came from, so that it can be written back with more columns."""

    texts: list[str]
    text_rows: list[int]  # for each text, its index in `rows`
    column: int
    header: list[str]
    rows: list[list[Cell]]  # bad rows included; each is as long as the header


def read_texts(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> TextFile:
    """Gives the texts as typed and in order, with their repeats."""
    table, given = open_table(source, options, TEXT_FLAG, n_texts=1, contents="texts")
    (column,) = given or [text_column(table)]
    logger.info("%s: texts from %s.", table.source, table.describe(column))
    faults = [row.fault or text_fault(row.cells[column], column, has_token) for row in table.rows]
    good = good_rows(table, faults, skip=options.skip_bad_rows)
    rows = [row.cells for row in table.rows]
    texts = [cell_text(rows[index][column]) for index in good]
    return TextFile(texts, good, column, table.names({column: "text"}), rows)


def column_of_texts(frame: "DataFrame") -> list[str]:
    """A frame's questions, one for each of its rows, so that a position in the list is one in the frame."""
    table = read_frame(frame)
    return _texts(table, text_column(table, "frame[COLUMN]"), None) if table.rows else []


def pairs_of_texts(frame: "DataFrame", has_token: HasToken = None) -> list[tuple[str, str]]:
    """Gives a frame's pairs, one for each of its rows. Labels are not read."""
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
