"""A workbook's merged cells, which openpyxl gives only by loading a whole sheet with its styles."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import BinaryIO, cast
from xml.etree import ElementTree
from zipfile import ZipFile

from letdgl.tables.cells import Row


def fill_merged_cells(file: BinaryIO, sheet: str, rows: list[Row]) -> None:
    """Repeat a cell in the rows that it spans. A workbook stores it in the first alone."""
    from openpyxl.utils import range_boundaries

    numbers = [cast(int, row.place) for row in rows]
    for reference in _merged_ranges(file, sheet):
        left, top, _, bottom = range_boundaries(reference)
        if not (left and top and bottom):  # whole rows or columns
            continue
        first, column = bisect_left(numbers, top), left - 1
        for index in range(first + 1, bisect_right(numbers, bottom)):
            if numbers[first] == top and column < len(rows[first].cells):
                rows[index].cells[column] = rows[first].cells[column]
                rows[index] = rows[index]._replace(merged=(*rows[index].merged, column))


def _merged_ranges(file: BinaryIO, sheet: str) -> Iterator[str]:
    with ZipFile(file) as archive, archive.open(_sheet_part(archive, sheet)) as part:
        for _, element in ElementTree.iterparse(part):
            if element.tag.endswith("}mergeCell"):
                yield element.attrib["ref"]
            element.clear()


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    listed = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in listed.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"
