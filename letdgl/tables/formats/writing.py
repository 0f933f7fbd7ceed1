"""Writing results as a table in which the user's text stays text."""

import csv
import datetime
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from letdgl.errors import LetdglError
from letdgl.storage.files import replacing, write_text
from letdgl.tables.formats.cells import Cell, Marked, cell_text, encodable
from letdgl.tables.formats.column_names import distinct_names
from letdgl.tables.formats.delimited import needs_apostrophe
from letdgl.tables.formats.lines import BOM
from letdgl.tables.formats.number_formats import Formatted
from letdgl.tables.formats.parquet import write_parquet
from letdgl.tables.formats.workbooks import MAX_SHEET_ROWS

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".parquet")
_SPLITS_A_ROW = re.compile(f"[\t\r\n{BOM}]")
# XML cannot hold these, so Excel writes them as _x000D_ and the like. openpyxl leaves that to us.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MAX_CELL_CHARACTERS = 32_767
_MARK_COLOUR, _LONGEST_LIST = "FFC00000", 255
_ROWS_FOR_WIDTHS, _WIDEST_COLUMN = 200, 44
_EXCEL_WHOLE_NUMBERS = 10**15  # Excel keeps 15 digits


def check_table_path(path: Path) -> None:
    """Refuse a path that `write_table` would, before any slow work."""
    if path.suffix.lower() not in _SUFFIXES:
        raise LetdglError(f"Cannot write {path}: its name must end in one of {', '.join(_SUFFIXES)}.")
    if path.is_dir():
        raise LetdglError(f"Cannot write {path}: it is a folder.")


def write_table(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Writes the format that the extension names, atomically. A workbook's columns offer the `choices`."""
    check_table_path(path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _write_xlsx(path, [[_sheet_value(cell) for cell in row] for row in (header, *rows)], choices or {})
    elif suffix == ".parquet":
        write_parquet(path, distinct_names(list(header)), [list(map(_plain_value, row)) for row in rows])
    elif suffix == ".jsonl":
        write_text(path, _format_jsonl(header, rows))
    else:
        texts = [[_guarded(cell) for cell in row] for row in (header, *rows)]
        # Quotes around every cell tell a reader that none of them is a stray one in a text.
        quotes_all = any(_SPLITS_A_ROW.search(text) for row in texts for text in row)
        # Without the BOM, Excel reads a CSV in the system's encoding.
        start, separator = (BOM, ",") if suffix == ".csv" else ("", "\t")
        write_text(path, start + _format(texts, separator, quotes_all=quotes_all))


def format_tsv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Formats a table for stdout, where every line ends in LF and no apostrophes are added."""
    return _format((header, *rows), "\t")


def _format(rows: Iterable[Sequence[Cell]], separator: str, *, quotes_all: bool = False) -> str:
    quoting: Any = csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL
    lines = []
    for row in rows:
        line = io.StringIO()
        # Written with CRLF, because the csv module quotes only the line breaks that it uses itself.
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(map(cell_text, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return encodable("".join(lines))


def _guarded(cell: Cell) -> str:
    text = cell_text(cell)
    return f"'{text}" if needs_apostrophe(text) else text


def _format_jsonl(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    keys = distinct_names(list(header))
    records = (dict(zip(keys, map(_plain_value, row), strict=False)) for row in rows)
    return encodable(
        "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)
    )


def _write_xlsx(path: Path, rows: list[list[Cell]], choices: Mapping[str, Sequence[str]]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    wrapped = Alignment(wrap_text=True, vertical="top")

    def sheet_cell(value: Cell) -> Cell:
        if isinstance(value, Formatted):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
            return cell
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, _rich_text(value) if isinstance(value, Marked) else _escaped(value))
        cell.data_type = "s"  # or openpyxl makes =1+1 a formula and #N/A an error
        cell.alignment = wrapped
        return cell

    longest = max((len(cell) for row in rows for cell in row if isinstance(cell, str)), default=0)
    if len(rows) > MAX_SHEET_ROWS or longest > _MAX_CELL_CHARACTERS:
        raise LetdglError(
            f"Cannot write {path}: a sheet holds at most {MAX_SHEET_ROWS:,} rows, and "
            f"{_MAX_CELL_CHARACTERS:,} characters a cell. Write .csv or .jsonl instead."
        )
    with replacing(path) as partial, partial.open("wb") as file:
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        sheet.freeze_panes = "A2"
        for number, cells in enumerate(zip_longest(*rows[:_ROWS_FOR_WIDTHS]), 1):
            width = max(cell_len(line) for cell in cells for line in cell_text(cell)[:200].split("\n"))
            sheet.column_dimensions[get_column_letter(number)].width = min(max(width + 2, 10), _WIDEST_COLUMN)
            if choices.get(cells[0]):
                sheet.data_validations.append(_list_of(choices[cells[0]], number, len(rows)))
        if choices:
            sheet.auto_filter.ref = f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
        for row in rows:
            sheet.append([sheet_cell(value) for value in row])
        workbook.save(file)


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _rich_text(text: Marked) -> Any:
    """Excel calls a file damaged whose run is only spaces, so a space joins the run before it."""
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    if _escaped(text) != text or not text.spans:
        return _escaped(text)
    is_marked = [any(start <= at < end for start, end in text.spans) for at in range(len(text))]
    runs: list[tuple[bool, str]] = []
    for mark, letter in zip(is_marked, text, strict=True):
        if runs and (letter.isspace() or runs[-1][0] == mark):
            runs[-1] = runs[-1][0], runs[-1][1] + letter
        elif runs and runs[-1][1].isspace():
            runs[-1] = mark, runs[-1][1] + letter
        else:
            runs.append((mark, letter))
    return CellRichText(
        [TextBlock(InlineFont(b=True, color=_MARK_COLOUR), run) if mark else run for mark, run in runs]
    )


def _list_of(choices: Sequence[str], column: int, n_rows: int) -> Any:
    """A list that opens in each cell, and lets anything else be typed. It is a formula of limited length."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    plain = [each for each in choices if not re.search('[,"]', each) and not needs_apostrophe(each)]
    listed = f"{','.join(map(_escaped, plain))},"[:_LONGEST_LIST].rpartition(",")[0]
    letter = get_column_letter(column)
    return DataValidation(
        "list", formula1=f'"{listed}"', allow_blank=True, sqref=f"{letter}2:{letter}{n_rows}"
    )


def _sheet_value(cell: Cell) -> Cell:
    """Gives the cell itself if Excel has its type, or else its text."""
    if isinstance(cell, Marked) and encodable(cell) == cell:
        return cell
    cell = _plain_value(cell)
    is_number = isinstance(cell, float | Formatted) or (
        isinstance(cell, int) and abs(cell) < _EXCEL_WHOLE_NUMBERS
    )
    is_time = isinstance(cell, datetime.date | datetime.time) and not getattr(cell, "tzinfo", None)
    return cell if cell is None or is_number or is_time else encodable(cell_text(cell))


def _plain_value(cell: Cell) -> Cell:
    """Gives a NumPy number as Python's, and NaN as an empty cell."""
    if getattr(cell, "shape", None) == ():
        cell = cell.item()
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
