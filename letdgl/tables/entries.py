"""Reading the FAQ list that queries are ranked against."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from letdgl.tables.bad_rows import refuse_or_skip, require_rows, text_fault
from letdgl.tables.cells import cell_text, is_filled
from letdgl.tables.column_names import distinct_names
from letdgl.tables.columns import describe_column, entry_column, split_columns_flag
from letdgl.tables.headers import find_header
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table

logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    text: str
    extra: dict[str, str]  # the row's other columns, such as the answer


def read_entries(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: Callable[[str], bool] | None = None
) -> list[Entry]:
    """Read plain text with one entry a line, or a table in any format that pairs come in."""
    wanted = split_columns_flag(options.columns, n_texts=1)
    table = require_rows(read_table(source, options, n_texts=1), "entries")
    table = require_rows(find_header(table, wanted, n_texts=1), "entries")
    column = entry_column(table, wanted)
    logger.info("%s: entries from %s.", table.source, describe_column(table, column))

    rows = [
        row._replace(fault=row.fault or text_fault(row.cells[column], column, has_token))
        for row in table.rows
    ]
    refuse_or_skip(table, [row for row in rows if row.fault], skip=options.skip_bad_rows)
    good = [row.cells for row in rows if not row.fault]

    header = [name.strip() for name in table.header or [""] * len(good[0])]
    names = distinct_names([name or f"column_{index + 1}" for index, name in enumerate(header)])
    others = [
        index
        for index, name in enumerate(header)
        if index != column and (name or any(is_filled(cells[index]) for cells in good))
    ]
    return [
        Entry(cell_text(cells[column]), {names[index]: cell_text(cells[index]) for index in others})
        for cells in good
    ]
