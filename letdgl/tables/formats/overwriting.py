"""What would be lost if a table were written over a file."""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from letdgl.errors import LetdglError
from letdgl.tables.formats.cells import cell_text, is_filled, shorten
from letdgl.tables.formats.column_names import distinct_names
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, read_table

_SHEET = re.compile(r"xl/(?:work|chart)sheets/[^/]+")
_NEVER_WRITTEN = {
    "comments": re.compile(r"xl/(?:threadedC|c)omments.*"),
    "pictures or charts": re.compile(r"xl/(?:media|charts)/.+"),
}
# Our commands add these only for some pairs, classes or flags.
_OCCASIONAL_COLUMN = re.compile("(?:truncated|overlap|score_).*|suspicion|suggested|reason")


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def left_alone(path: Path, cause: str) -> LetdglError:
    return LetdglError(f"{path} {cause}, so it is left as it is. Give the output another name.")


def refuse_lost_parts(path: Path) -> None:
    """A table is written as a workbook of one sheet, with nothing but its cells."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as workbook:
        parts = workbook.namelist()
    if (n_sheets := len(list(filter(_SHEET.fullmatch, parts)))) > 1:
        raise left_alone(path, f"has {n_sheets} sheets, and only one would be written again")
    for what, pattern in _NEVER_WRITTEN.items():
        if any(map(pattern.fullmatch, parts)):
            raise left_alone(path, f"has {what}, which would not be written again")


def refuse_lost_columns(path: Path, header: Sequence[str]) -> None:
    """Refuses to write a table with this header over one that has further columns."""
    if not has_content(path):
        return
    written = {name.strip() for name in (*header, *distinct_names(list(header)))}
    for name in columns_of(path):
        if name not in written and not _OCCASIONAL_COLUMN.fullmatch(name):
            raise left_alone(path, f"has a column that would not be written again ({shorten(name)})")


def columns_of(path: Path) -> list[str]:
    """Gives the names in the first row. A column that has cells but no name is named by its position."""
    try:
        table = read_table(path, DEFAULT_OPTIONS, n_texts=1)
    except LetdglError as error:
        raise left_alone(path, "exists and cannot be read as a table") from error
    rows = ([table.header] if table.header else []) + [row.cells for row in table.rows]
    names = {
        at: cell_text(cell).strip() for at, cell in enumerate(rows[0] if rows else ()) if is_filled(cell)
    }
    used = {at for cells in rows for at, cell in enumerate(cells) if is_filled(cell)}
    return [names.get(at, f"column {at + 1}") for at in sorted(used)]
