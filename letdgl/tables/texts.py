"""A list of texts, one a row, with nothing merged or split."""

import logging
from dataclasses import dataclass

from letdgl.tables.bad_rows import HasToken, good_rows, text_fault
from letdgl.tables.columns import TEXT_FLAG, text_column
from letdgl.tables.formats.cells import Cell, cell_text
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl.tables.headers import open_table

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
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> TextFile:
    """The texts as typed and in order, with their repeats."""
    table, given = open_table(source, options, TEXT_FLAG, n_texts=1, contents="texts")
    (column,) = given or [text_column(table)]
    logger.info("%s: texts from %s.", table.source, table.describe(column))
    faults = [row.fault or text_fault(row.cells[column], column, has_token) for row in table.rows]
    good = good_rows(table, faults, skip=options.skip_bad_rows)
    rows = [row.cells for row in table.rows]
    texts = [cell_text(rows[index][column]) for index in good]
    return TextFile(texts, good, len(rows) - len(good), table.names({column: "text"}), rows)
