"""Rows from text with separators: TSV, CSV and their kin."""

import csv
import logging
import re
from collections.abc import Iterator

from letdgl.limits import MAX_LINE_BYTES
from letdgl.tables.formats.cells import (
    Row,
    Table,
    filled_texts,
    holds_label,
    parse_label,
    parse_number,
    usual_width,
)
from letdgl.tables.formats.column_names import is_known_name

logger = logging.getLogger(__name__)

_SEPARATORS = "\t,;|"
# Ordinary sentences hold these, so they separate only where a header or labels bear it out.
_DOUBTFUL_SEPARATORS = "， "
_SAMPLE_LINES = 100
_NEEDS_QUOTES = re.compile('[",\t\r\n]')
_ALL_QUOTED = re.compile(r'"(?:[^"]|"")*"(?:([,\t])"(?:[^"]|"")*")+\s*')
_FORMULA_START = re.compile(r"'*\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"'*\s*[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?\s*")


def needs_apostrophe(text: str) -> bool:
    """Whether a spreadsheet would run this as a formula, or a reader take its own apostrophe for a guard."""
    return bool(_FORMULA_START.match(text)) and not _PLAIN_NUMBER.fullmatch(text)


def read_delimited(source: str, lines: list[str], min_columns: int) -> Table:
    """`lines` keep their endings, which a quoted cell may hold."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    declared = re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0], re.IGNORECASE) if lines else None
    if declared:
        lines = ["", *lines[1:]]
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    sample = lines[start : start + _SAMPLE_LINES]
    all_quoted = _ALL_QUOTED.fullmatch(sample[0]) if sample else None
    known = declared or all_quoted
    separator = known[1] if known else _choose_separator(sample, min_columns)
    width = usual_width(len(row.cells) for row in _Splitter(sample, separator).rows())
    splitter = _Splitter(lines, separator, width, trusts_quotes=bool(all_quoted))
    rows = list(splitter.rows())
    for row in rows:
        for at, cell in enumerate(row.cells):
            if cell.startswith("'") and needs_apostrophe(cell):
                row.cells[at] = cell[1:]
    for doubt in splitter.doubts[:5]:
        logger.warning("%s: %s", source, doubt)
    return Table(source, "line", rows)


def _choose_separator(sample: list[str], min_columns: int) -> str:
    def evidence(separator: str) -> tuple[float, ...]:
        rows = [row.cells for row in _Splitter(sample, separator).rows()]
        names = max((sum(map(is_known_name, filled_texts(cells))) for cells in rows[:10]), default=0)
        width = usual_width(len(cells) for cells in rows if len(cells) >= min_columns)
        regular = [cells for cells in rows if len(cells) == width > 1]
        splits = 2 * len(regular) >= len(rows)
        labelled = width > 2 and 2 * sum(map(holds_label, regular)) > len(rows)
        named = names > 1 and splits
        if separator in _DOUBTFUL_SEPARATORS:
            return (named, labelled and min_columns > 1, -1)
        # Texts often hold commas and seldom tabs, so tabs need not be the more regular.
        is_tab = separator == "\t"
        return (named, labelled or (splits and is_tab), splits, splits and is_tab, len(regular) * splits)

    return max(_SEPARATORS + _DOUBTFUL_SEPARATORS, key=evidence)


class _Splitter:
    """Tells a writer's quotes from quotes that are text, row by row, so that a stray one harms no other."""

    def __init__(
        self, lines: list[str], separator: str, width: int | None = None, *, trusts_quotes: bool = False
    ) -> None:
        self.lines = lines
        self.separator = separator
        self.width = width
        self.trusts_quotes = trusts_quotes
        self.doubts: list[str] = []
        cells = filled_texts(cell for line in lines[:_SAMPLE_LINES] for cell in line.split(separator))
        quoted = [
            cell[0] == '"' for cell in cells if parse_number(cell) is None and parse_label(cell) is None
        ]
        # TSV is mostly written with no quoting at all, so there "你好" is a text with its quotes.
        self.keeps_needless_quotes = separator == "\t" and sum(quoted) <= 0.75 * len(quoted)

    def rows(self) -> Iterator[Row]:
        index = 0
        while index < len(self.lines):
            line = self.lines[index]
            cells, n_lines = line.rstrip("\r\n").split(self.separator), 1
            if '"' in line:
                cells, n_lines = self._unquote(index, cells)
            if any(map(str.strip, cells)):
                yield Row(index + 1, cells)
            index += n_lines

    def _unquote(self, index: int, bare: list[str]) -> tuple[list[str], int]:
        """Gives the cells of the row that starts at this line, and how many lines it takes."""
        reader = csv.reader(
            map(self.lines.__getitem__, range(index, len(self.lines))),
            delimiter=self.separator,
            skipinitialspace=not self.trusts_quotes and f'"{self.separator} "' in self.lines[index],
            strict=True,
        )
        try:
            cells = next(reader)
        except csv.Error:
            return bare, 1
        if self.trusts_quotes:
            return cells, reader.line_num
        if reader.line_num > 1:
            if self._swallows_rows(index, reader.line_num, len(cells)):
                return bare, 1
        elif len(cells) == len(bare) and self.keeps_needless_quotes:
            cells = [
                cell if _NEEDS_QUOTES.search(cell) else raw for cell, raw in zip(cells, bare, strict=True)
            ]
        elif self.separator == "\t" and len(bare) == self.width != len(cells):
            return bare, 1
        return cells, reader.line_num

    def _swallows_rows(self, index: int, n_lines: int, n_cells: int) -> bool:
        """Tells whether a cell of several lines is really whole rows between two stray quotes."""
        split = [line.split(self.separator) for line in self.lines[index : index + n_lines]]
        width = min(n_cells, self.width or n_cells)
        whole = [cells for cells in split if len(cells) >= max(width, 2)]
        if len(whole) < 2:
            return False
        swallows = self.keeps_needless_quotes or sum(map(holds_label, whole)) > 1
        if swallows or len(whole) == n_lines:
            reading = "as separate rows, with the quotes as text" if swallows else "as one row"
            self.doubts.append(f"a quote runs from line {index + 1} to {index + n_lines}; read {reading}.")
        return swallows
