"""Parting a table into its title, its header and data rows of one width."""

import logging
from dataclasses import replace

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import require_rows
from letdgl.tables.columns import split_columns_flag, wanted_columns
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import (
    Table,
    cell_text,
    check_shape,
    filled_texts,
    holds_label,
    shorten,
    usual_width,
)
from letdgl.tables.formats.column_names import has_name, is_known_name, plain_name
from letdgl.tables.formats.reading import ReadOptions, Source, read_table

logger = logging.getLogger(__name__)

_HEADER_WITHIN_ROWS = 30
_SAMPLE_ROWS = 1000


def open_table(
    source: Source, options: ReadOptions, flag: str, *, n_texts: int, contents: str
) -> tuple[Table, list[int]]:
    """Read a table's data, and find the columns that `--columns` names. `flag` shows its form."""
    wanted = split_columns_flag(options.columns, flag)
    table = find_header(read_table(source, options, n_texts=n_texts), wanted, n_texts, contents)
    return table, wanted_columns(table, wanted)


def find_header(table: Table, wanted: list[str], n_texts: int, contents: str) -> Table:
    """The table with only its data as rows, and at least one. `wanted` holds the parts of `--columns`."""
    if require_rows(table, contents).header is None:
        top = [[] if row.fault else filled_texts(row.cells) for row in table.rows[:_HEADER_WITHIN_ROWS]]
        width = usual_width(len(filled_texts(row.cells)) for row in table.rows[:_SAMPLE_ROWS])
        first_full = next((index for index, texts in enumerate(top) if len(texts) >= width), len(top) - 1)
        if given := {plain_name(part) for part in wanted if not part.isdecimal()}:
            # If a name is missing, the likeliest row is the one whose names the message should list.
            fits = [(len(given & set(map(plain_name, texts))), len(texts)) for texts in top]
            table = _take_header(table, fits.index(max(fits)))
        elif any(counts := [_count_names(top, at, n_texts, at > first_full) for at in range(len(top))]):
            table = _take_header(table, counts.index(max(counts)))
        elif _is_header_of_other_names(table, top, first_full, n_texts, is_settled=bool(wanted)):
            table = _take_header(table, first_full)
    return require_rows(_square(table, n_texts), contents)


def _count_names(top: list[list[str]], index: int, n_texts: int, is_below_data: bool) -> int:
    """Gives how many known names a row has, or 0 if it is no header."""
    texts = top[index]
    others = [text for text in texts if not is_known_name(text)]
    n_known = len(texts) - len(others)
    if is_below_data:
        is_header = n_known > 1 and not others and not holds_label(texts)
    else:
        # 是否重复 may be a question, so it counts as a name only beside the texts' columns.
        n_label_like = sum(has_name(text, names.LABEL_LIKE) for text in texts)
        # "duplicate" is a label where other rows have it too, or its opposite.
        values = {text for row in top if row != texts for text in row[-1:] + row[:1]}
        has_named_labels = any(names.MATCH_NAME.fullmatch(plain_name(text)) for text in values)
        names_label = any(
            has_name(text, names.LABEL, names.LABEL_LIKE)
            and not (has_named_labels and names.MATCH_NAME.fullmatch(plain_name(text)))
            for text in texts
        )
        is_header = n_known - n_label_like >= n_texts or (names_label and len(texts) > n_texts)
    # "y" and "No" are labels beside texts, and "n" is a name beside names.
    doubtful = (
        texts if len(others) >= n_texts else [text for text in others if text.lower() not in ("t", "f", "n")]
    )
    return n_known if is_header and not holds_label(doubtful) else 0


def _is_header_of_other_names(
    table: Table, top: list[list[str]], index: int, n_texts: int, *, is_settled: bool
) -> bool:
    """Catch a header of unusual names, which would otherwise pass for data."""
    texts, below = top[index], top[index + 1 :]
    if len(texts) < 2 or not below:
        return False
    if texts == [str(number) for number in range(len(texts))]:  # pandas' default names
        return True
    if holds_label(texts):
        return False
    if len(texts) > n_texts and all(names.MATCH_NAME.fullmatch(plain_name(row[-1])) for row in top if row):
        return False
    is_english = all(map(names.ENGLISH_SHAPE.fullmatch, texts)) and not any(
        "".join(row).isascii() for row in below
    )
    is_like_names = is_english or sum(has_name(text, names.CHINESE_SHAPE) for text in texts) >= n_texts
    if len(texts) > n_texts and all(map(holds_label, below)):  # every row has a label but this one
        # 是否包邮 is a name only above yes and no. Anywhere else it is a question.
        is_yes_no = any(
            text.startswith("是否") and holds_label(below[0][at : at + 1]) for at, text in enumerate(texts)
        )
        if is_yes_no or n_texts > 1:
            return is_yes_no or is_like_names
    if is_like_names or any(map(is_known_name, texts)):
        row = f"{table.locate(table.rows[index])} ({', '.join(map(shorten, texts))})"
        if not is_settled:
            raise LetdglError(
                f"{row} may be a header or data. Give --columns the names of the text columns "
                "if it is a header, or their positions from 1 if it is data."
            )
        logger.warning("%s is taken as data. If it is a header, give --columns its names.", row)
    return False


def _take_header(table: Table, index: int) -> Table:
    header = table.rows[index]
    rows = []
    for row in table.rows[:index]:
        texts = filled_texts(row.cells)
        if len(texts) < len(filled_texts(header.cells)) and (len(texts) == 1 or not holds_label(texts)):
            logger.info("%s is taken as a title: %s", table.locate(row), shorten(" ".join(texts)))
        else:
            rows.append(row._replace(fault=f"stands above the header on {table.unit} {header.place}"))
    for row in table.rows[index + 1 :]:
        if row.cells == header.cells:
            logger.info("%s repeats the header and is left out.", table.locate(row))
        else:
            rows.append(row)
    return replace(table, rows=rows, header=[cell_text(cell) for cell in header.cells])


def _square(table: Table, n_texts: int) -> Table:
    """Pad short rows. A long row is bad, since a separator inside a text has shifted its cells."""
    sample = [row.cells for row in table.rows[:_SAMPLE_ROWS] if not row.fault]
    width = len(table.header or []) or usual_width(n for n in map(len, sample) if n >= n_texts) or 1
    used = min(width, usual_width(map(_filled_width, sample)))
    rows = list(table.rows)
    full_width = width
    for index, row in enumerate(rows):
        if len(row.cells) > width:
            n_cells = _filled_width(row.cells)
            if n_cells > used and not row.fault:
                rows[index] = row._replace(fault=f"has {len(row.cells)} columns, not {width}")
            del row.cells[max(width, n_cells) :]
            full_width = max(full_width, n_cells)
    widest = table.locate(max(rows, key=lambda row: len(row.cells))) if full_width > width else table.source
    check_shape(widest, full_width, len(rows), sum(len(row.cells) for row in rows))
    for row in rows:
        row.cells.extend([None] * (full_width - len(row.cells)))
    header = table.header and table.header + [""] * (full_width - width)
    return replace(table, rows=rows, header=header)


def _filled_width(cells: list) -> int:
    """Gives the number of cells, not counting empty ones at the end."""
    return next((at + 1 for at in reversed(range(len(cells))) if filled_texts([cells[at]])), 0)
