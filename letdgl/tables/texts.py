"""A list of texts, one a row, with nothing merged or split."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import refuse_or_skip, text_fault
from letdgl.tables.cells import Cell, cell_text
from letdgl.tables.columns import TEXT_FLAG, split_columns_flag, text_column, wanted_columns
from letdgl.tables.headers import find_header
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_frame, read_table

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextFile:
    """The texts, and the table they came from, so that it can be written back with more columns."""

    texts: list[str]
    text_rows: list[int]  # for each text, its index in `rows`
    skipped: int
    header: list[str]
    rows: list[list[Cell]]  # bad rows included; each is as long as the header


def read_texts(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: Callable[[str], bool] | None = None
) -> TextFile:
    """The texts as typed and in order, with their repeats."""
    wanted = split_columns_flag(options.columns, TEXT_FLAG)
    table = find_header(read_table(source, options, n_texts=1), wanted, n_texts=1, contents="texts")
    (column,) = wanted_columns(table, wanted) or [text_column(table)]
    logger.info("%s: texts from %s.", table.source, table.describe(column))
    rows = [
        row._replace(fault=row.fault or text_fault(row.cells[column], column, has_token))
        for row in table.rows
    ]
    refuse_or_skip(table, [row for row in rows if row.fault], skip=options.skip_bad_rows)
    good = [index for index, row in enumerate(rows) if not row.fault]
    texts = [cell_text(rows[index].cells[column]) for index in good]
    return TextFile(
        texts, good, len(rows) - len(good), table.names({column: "text"}), [row.cells for row in rows]
    )


def column_of_texts(frame: "DataFrame") -> list[str]:
    """A frame's questions, one for each of its rows, so that a position in the list is one in the frame."""
    table = read_frame(frame)
    if not table.rows and len(frame):
        raise LetdglError("The DataFrame holds no text.")
    column = text_column(table, "frame[COLUMN]") if table.rows else 0
    cells = frame.astype(object).where(frame.notna(), None).iloc[:, column].tolist() if table.rows else []
    for place, cell in zip(frame.index, cells, strict=True):
        if fault := text_fault(cell, column, None):
            raise LetdglError(f"{table.source}: {table.unit} {place} {fault}.")
    return list(map(cell_text, cells))
