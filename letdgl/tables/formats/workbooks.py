"""Rows from Excel workbooks."""

import io
import logging
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import partial
from operator import is_not
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast
from xml.etree import ElementTree
from zipfile import ZipFile

from letdgl.errors import LetdglError, first_line
from letdgl.tables.formats.cells import Cell, Row, Table, check_shape, is_filled
from letdgl.tables.formats.lines import reading
from letdgl.tables.formats.number_formats import as_shown

logger = logging.getLogger(__name__)

MAX_SHEET_ROWS = 1_048_576
_XLS_START = b"\xd0\xcf\x11\xe0"
_WIDEST_GAP = 20  # empty columns within one table

# Excel writes what XML cannot hold as _x000D_ and the like, and openpyxl leaves that to us.
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")


class _Sheet(NamedTuple):
    title: str
    is_visible: bool
    rows: Iterator[dict[int, Cell]]  # by column; read only when asked for
    merged: Iterable[tuple[int, int, int]]  # the column, top row and bottom row of each merged cell


def read_workbook(path: Path, wanted: str | None, min_columns: int) -> list[Table]:
    """Gives the wanted sheet, or else the visible sheets that hold a table, and at least one."""
    with reading(path), path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
        try:
            # Exports often carry the other format's extension.
            sheets = _xls_sheets(file) if file.peek(2).startswith(_XLS_START) else _xlsx_sheets(file)
            chosen = [_named_sheet(path, sheets, wanted)] if wanted else [s for s in sheets if s.is_visible]
            tables = [
                Table(
                    f"{path} (sheet {sheet.title})" if len(sheets) > 1 else str(path),
                    "row",
                    _fill_merged_cells(_rows(path, sheet), sheet.merged),
                    sheet=sheet.title,
                )
                for sheet in chosen
            ]
            filled = [table for table in tables if table.rows]
            return [table for table in filled if table.width >= min_columns] or filled or [tables[0]]
        except (LetdglError, MemoryError):
            raise
        except Exception as error:  # a damaged workbook fails in zipfile, the XML parser or its library
            raise LetdglError(
                f"{path} is not a readable workbook ({first_line(error)}). "
                "Save it again as .xlsx with no password, or as CSV."
            ) from error


def _xlsx_sheets(file: BinaryIO) -> list[_Sheet]:
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL

    def shown(cell: Any) -> Cell:
        if isinstance(cell.value, str):
            return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell.value)
        return as_shown(cell.value, cell.style_array.numFmtId, cell.number_format)

    def rows(sheet: Any) -> Iterator[dict[int, Cell]]:
        sheet.reset_dimensions()  # some writers declare too few rows, and the rest would be lost
        for cells in sheet.iter_rows():
            stored = filter(partial(is_not, EMPTY_CELL), cells)  # a row is padded up to its last styled cell
            yield {cell.column - 1: shown(cell) for cell in stored if cell.value is not None}

    return [
        _Sheet(sheet.title, sheet.sheet_state == "visible", rows(sheet), _merged_ranges(file, sheet.title))
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    ]


def _xls_sheets(file: BinaryIO) -> list[_Sheet]:
    import xlrd  # calamine reads .xls too, but gives no number formats

    book = xlrd.open_workbook(
        file_contents=file.read(), formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )

    def shown(cell: Any) -> Cell:
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        is_from_1904 = book.datemode and cell.ctype == xlrd.XL_CELL_DATE and cell.value >= 1
        value = xlrd.xldate_as_datetime(cell.value, book.datemode) if is_from_1904 else cell.value
        number_format = book.format_map[book.xf_list[cell.xf_index].format_key]
        return as_shown(value, number_format.format_key, number_format.format_str or "General")

    return [
        _Sheet(
            sheet.name,
            not sheet.visibility,
            (dict(enumerate(map(shown, cells))) for cells in sheet.get_rows()),
            [(left, top + 1, bottom) for top, bottom, left, _ in sheet.merged_cells],
        )
        for sheet in book.sheets()
    ]


def _rows(path: Path, sheet: _Sheet) -> list[Row]:
    filled = {}
    for number, cells in enumerate(sheet.rows, start=1):
        if number > MAX_SHEET_ROWS:
            raise LetdglError(
                f"{path} has a row past the limit of {MAX_SHEET_ROWS:,}. Save it again, or as CSV."
            )
        if cells := {index: cell for index, cell in cells.items() if is_filled(cell)}:
            filled[number] = cells
    width = 0
    for column in sorted(set().union(*filled.values())):
        if width and column > width + _WIDEST_GAP:
            logger.warning(
                "%s: cells from column %d on lie far from the table, and are left out.", path, column + 1
            )
            break
        width = column + 1
    kept = [number for number, cells in filled.items() if min(cells) < width]
    widest = next((number for number in kept if width - 1 in filled[number]), 0)
    check_shape(f"{path}: row {widest}", width, len(kept), sum(map(len, filled.values())))
    return [Row(number, [filled[number].get(index) for index in range(width)]) for number in kept]


def _named_sheet(path: Path, sheets: list[_Sheet], wanted: str) -> _Sheet:
    by_position = {str(position): sheet for position, sheet in enumerate(sheets, start=1)}
    by_name = {sheet.title.strip().casefold(): sheet for sheet in sheets}
    found = (by_position | by_name).get(wanted.strip().casefold())
    if found is None:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise LetdglError(f"{path} has no sheet {wanted}. Give --sheet one of: {titles}.")
    return found


def _fill_merged_cells(rows: list[Row], ranges: Iterable[tuple[int, int, int]]) -> list[Row]:
    """Repeat a cell in the rows that it spans. A workbook stores it in the first alone."""
    numbers = [cast(int, row.place) for row in rows]
    for column, top, bottom in ranges:
        first = bisect_left(numbers, top)
        if numbers[first : first + 1] == [top] and column < len(rows[first].cells):
            for index in range(first + 1, bisect_right(numbers, bottom)):
                rows[index].cells[column] = rows[first].cells[column]
                rows[index] = rows[index]._replace(merged=(*rows[index].merged, column))
    return rows


def _merged_ranges(file: BinaryIO, sheet: str) -> Iterator[tuple[int, int, int]]:
    """Find the merged cells, which openpyxl gives only by loading a whole sheet with its styles."""
    from openpyxl.utils import range_boundaries

    archive = ZipFile(file)
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    listed = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in listed.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    for _, element in ElementTree.iterparse(archive.open(target[1:] if target[0] == "/" else f"xl/{target}")):
        if element.tag.endswith("}mergeCell"):
            left, top, _, bottom = range_boundaries(element.attrib["ref"])
            if left and top and bottom:  # not whole rows or columns
                yield left - 1, top, bottom
        element.clear()
