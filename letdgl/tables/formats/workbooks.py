"""Rows from Excel workbooks."""

import logging
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, cast
from xml.etree import ElementTree
from zipfile import ZipFile

from letdgl.errors import LetdglError, first_line
from letdgl.tables.formats.cells import Cell, Row, Table, is_filled
from letdgl.tables.formats.lines import reading

logger = logging.getLogger(__name__)

MAX_SHEET_ROWS = 1_048_576
_WIDEST_GAP = 20  # empty columns within one table

# Excel writes what XML cannot hold as _x000D_ and the like, and openpyxl leaves that to us.
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")


def read_workbook(path: Path, sheet: str | None, min_columns: int) -> Table:
    import openpyxl

    with reading(path), path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            if sheet is None:
                contents = {each.title: _rows(path, each) for each in sheets if each.sheet_state == "visible"}
                sheet = _only_table(path, contents, min_columns)
                rows = contents[sheet]
            else:
                chosen = _named_sheet(path, sheets, sheet)
                sheet, rows = chosen.title, _rows(path, chosen)
            _fill_merged_cells(rows, _merged_ranges(file, sheet))
        except (LetdglError, MemoryError):
            raise
        except Exception as error:  # a damaged workbook fails in zipfile, the XML parser or openpyxl
            raise LetdglError(
                f"{path} is not a readable workbook ({first_line(error)}). "
                "Save it again as .xlsx with no password, or as CSV."
            ) from error
    return Table(f"{path} (sheet {sheet})" if len(sheets) > 1 else str(path), "row", rows)


def _rows(path: Path, sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some writers declare too few rows, and the rest would be lost
    filled = {}
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if number > MAX_SHEET_ROWS:
            raise LetdglError(
                f"{path} has a row past the limit of {MAX_SHEET_ROWS:,}. Save it again, or as CSV."
            )
        cells = {index: _unescape(value) for index, value in enumerate(values) if value is not None}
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
    kept = (number for number, cells in filled.items() if min(cells) < width)
    return [Row(number, [filled[number].get(index) for index in range(width)]) for number in kept]


def _unescape(cell: Cell) -> Cell:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell) if isinstance(cell, str) else cell


def _only_table(path: Path, contents: dict[str, list[Row]], min_columns: int) -> str:
    filled = [title for title, rows in contents.items() if rows]
    tables = [title for title in filled if len(contents[title][0].cells) >= min_columns] or filled
    if len(tables) > 1:
        raise LetdglError(f"{path} has several sheets ({', '.join(tables)}). Choose one with --sheet.")
    return (tables or list(contents))[0]


def _named_sheet(path: Path, sheets: list[Any], wanted: str) -> Any:
    by_position = {str(position): sheet for position, sheet in enumerate(sheets, start=1)}
    by_name = {sheet.title.strip().casefold(): sheet for sheet in sheets}
    found = (by_position | by_name).get(wanted.strip().casefold())
    if found is None:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise LetdglError(f"{path} has no sheet {wanted}. Give --sheet one of: {titles}.")
    return found


def _fill_merged_cells(rows: list[Row], ranges: Iterable[tuple[int, int, int]]) -> None:
    """Repeat a cell in the rows that it spans. A workbook stores it in the first alone."""
    numbers = [cast(int, row.place) for row in rows]
    for column, top, bottom in ranges:
        first = bisect_left(numbers, top)
        for index in range(first + 1, bisect_right(numbers, bottom)):
            if numbers[first] == top and column < len(rows[first].cells):
                rows[index].cells[column] = rows[first].cells[column]
                rows[index] = rows[index]._replace(merged=(*rows[index].merged, column))


def _merged_ranges(file: BinaryIO, sheet: str) -> Iterator[tuple[int, int, int]]:
    """Yield the column, top row and bottom row of each. openpyxl would load the whole sheet for them."""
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
