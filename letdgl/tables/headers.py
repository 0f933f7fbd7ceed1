"""Parting a table into its title, its header and data rows of one width."""

import logging
import re
from dataclasses import replace

from letdgl.errors import LetdglError
from letdgl.tables.cells import (
    Row,
    Table,
    cell_text,
    filled_texts,
    filled_width,
    parse_label,
    shorten,
    usual_width,
)
from letdgl.tables.column_names import LABEL, LABEL_LIKE, columns_named, is_known_name, plain_name

logger = logging.getLogger(__name__)

_HEADER_WITHIN_ROWS = 30
_SAMPLE_ROWS = 1000
_IDENTIFIER = re.compile(r"[A-Za-z][\w .()-]{0,30}", re.ASCII)
_CHINESE_NAME = re.compile(
    r"\w{0,4}(问题|问句|问法|句子?|文本|标题|内容|名称|描述|列|字段)[\dA-Ba-b一二甲乙]?"
)


def find_header(table: Table, wanted: list[str], n_texts: int) -> Table:
    """The table with only its data as rows. `wanted` holds the parts of `--columns`."""
    if table.header is not None:
        return _square(table)
    names = [part for part in wanted if not part.isdecimal()]
    width = usual_width(len(filled_texts(row.cells)) for row in table.rows[:_SAMPLE_ROWS])
    index = _row_with_names(table, names) if names else _row_of_known_names(table.rows, width, n_texts)
    if index is None:
        index = _row_of_other_names(table, width, is_settled=bool(wanted), n_texts=n_texts)
    return _square(table if index is None else _take_header(table, index))


def _row_with_names(table: Table, names: list[str]) -> int:
    wanted = set(map(plain_name, names))
    top = table.rows[:_HEADER_WITHIN_ROWS]
    found = [
        (len(wanted & set(map(plain_name, filled_texts(row.cells)))), len(filled_texts(row.cells)))
        for row in top
    ]
    # If a name is missing, the likeliest row is the one whose names the message should list.
    return found.index(max(found))


def _row_of_known_names(rows: list[Row], width: int, n_texts: int) -> int | None:
    known_by_row = {}
    is_below_data = False
    for index, row in enumerate(rows[:_HEADER_WITHIN_ROWS]):
        texts = filled_texts(row.cells)
        others = [text for text in texts if not is_known_name(text)]
        n_known = len(texts) - len(others)
        if is_below_data:
            is_header = n_known > 1 and not others and not _holds_label(texts)
        else:
            names_label = columns_named(LABEL, texts) or columns_named(LABEL_LIKE, texts)
            is_header = n_known >= n_texts or (bool(names_label) and len(texts) > n_texts)
        # "y" and "No" are names, but below a text they are labels.
        if is_header and not _holds_label(texts if len(others) >= n_texts else others) and not row.fault:
            known_by_row[index] = n_known
        is_below_data = is_below_data or len(texts) >= width
    return max(known_by_row, key=known_by_row.__getitem__, default=None)


def _row_of_other_names(table: Table, width: int, *, is_settled: bool, n_texts: int) -> int | None:
    """Catch a header of unusual names, which would otherwise pass for data."""
    filled = [filled_texts(row.cells) for row in table.rows[:_HEADER_WITHIN_ROWS]]
    index = next((index for index, texts in enumerate(filled) if len(texts) >= width), None)
    if index is None or index + 1 == len(filled) or width == 1:
        return None
    texts, below = filled[index], filled[index + 1 :]
    is_numbering = texts == [str(number) for number in range(len(texts))]  # pandas' default names
    if _holds_label(texts) and not is_numbering:
        return None
    is_english = all(map(_IDENTIFIER.fullmatch, texts)) and not any("".join(row).isascii() for row in below)
    is_chinese = sum(bool(_CHINESE_NAME.fullmatch(text)) for text in texts) >= n_texts
    if not (is_numbering or is_english or is_chinese or any(map(is_known_name, texts))):
        return None
    if n_texts > 1 and len(texts) > n_texts and all(map(_holds_label, below)):
        # Every row has a label but this one.
        return index if is_numbering or is_english or is_chinese else None
    if is_numbering:
        return index
    place, shown = table.locate(table.rows[index]), ", ".join(map(shorten, texts))
    if is_settled:
        logger.warning("%s (%s) is taken as data. If it is a header, give --columns its names.", place, shown)
        return None
    raise LetdglError(
        f"{place} ({shown}) may be a header or data. Give --columns the names of the text columns "
        "if it is a header, or their positions from 1 if it is data."
    )


def _holds_label(texts: list[str]) -> bool:
    return any(parse_label(text) is not None for text in texts)


def _take_header(table: Table, index: int) -> Table:
    header = table.rows[index]
    names = filled_texts(header.cells)
    rows = []
    for row in table.rows[:index]:
        texts = filled_texts(row.cells)
        if len(texts) < len(names) and (len(texts) == 1 or not _holds_label(texts)):
            logger.info("%s is taken as a title: %s", table.locate(row), shorten(" ".join(texts)))
        else:
            rows.append(row._replace(fault=f"stands above the header on {table.unit} {header.place}"))
    for row in table.rows[index + 1 :]:
        if row.cells == header.cells:
            logger.info("%s repeats the header and is left out.", table.locate(row))
        else:
            rows.append(row)
    return replace(table, rows=rows, header=[cell_text(cell) for cell in header.cells])


def _square(table: Table) -> Table:
    """Pad short rows. A long row is bad, since a separator inside a text has shifted its cells."""
    sample = [row.cells for row in table.rows[:_SAMPLE_ROWS] if not row.fault]
    width = len(table.header) if table.header else usual_width(map(len, sample))
    used = min(width, usual_width(map(filled_width, sample)))
    rows = list(table.rows)
    full_width = width
    for index, row in enumerate(rows):
        if len(row.cells) > width:
            n_cells = filled_width(row.cells)
            if n_cells > used and not row.fault:
                rows[index] = row._replace(fault=f"has {len(row.cells)} columns, not {width}")
            del row.cells[max(width, n_cells) :]
            full_width = max(full_width, n_cells)
    for row in rows:
        if len(row.cells) < full_width:
            row.cells.extend([None] * (full_width - len(row.cells)))
    header = table.header and table.header + [""] * (full_width - width)
    return replace(table, rows=rows, header=header)
