"""What every table format is read into, and what its cells mean."""

import ast
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from letdgl.errors import LetdglError
from letdgl.limits import MAX_COLUMNS
from letdgl.tables.formats.column_names import MATCH_NAME, has_name, plain_name
from letdgl.tables.formats.number_formats import Formatted

# Text, or whatever else JSON, a spreadsheet or a DataFrame holds. None is an empty cell.
Cell = Any

_SAMPLE_ROWS = 1000
_CELLS_OF_A_SMALL_TABLE, _MOST_PADDING = 1_000_000, 50
_WRITTEN_LIST = re.compile(r"""\[\s*(["'].*["']\s*)?\]""", re.DOTALL)
_LABEL_WORDS = {
    **dict.fromkeys(["true", "yes", "t", "y", "是", "对", "真", "相似", "匹配", "相同", "同义"], 1),
    **dict.fromkeys(["false", "no", "f", "n", "否", "错", "假", "不相似", "不匹配", "不同", "不同义"], 0),
}


class NamedNumber(str):
    """The name of a class that its file stores as a number, as Hugging Face's Parquet files do."""

    number: int


class Marked(str):
    """A text with stretches that a workbook shows in colour."""

    spans: list[tuple[int, int]]

    @classmethod
    def at(cls, text: str, spans: Iterable[tuple[int, int]]) -> "Marked":
        marked = cls(text)
        marked.spans = [(start, end) for start, end in spans if start < end]
        return marked


class Row(NamedTuple):
    place: Hashable  # how the user finds it: a line number, a spreadsheet row, a DataFrame's index
    cells: list[Cell]
    fault: str | None = None  # continues the sentence "line 3 …"
    merged: tuple[int, ...] = ()  # the columns whose cell is merged with the one above, and repeats it


@dataclass(frozen=True)
class Table:
    source: str
    unit: str  # what a row's place is called: "line", "row", "record" or "index"
    rows: list[Row]
    header: list[str] | None = None
    sheet: str = ""  # its title in a workbook

    def locate(self, row: Row) -> str:
        return f"{self.source}: {self.unit} {row.place}"

    def name(self, column: int) -> str:
        return self.header[column].strip() if self.header else ""

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({shorten(name)})" if (name := self.name(column)) else "")

    def named(self, *patterns: re.Pattern[str]) -> list[int]:
        return [at for at, name in enumerate(self.header or []) if has_name(name, *patterns)]

    def best_named(self, pattern: re.Pattern[str]) -> list[int]:
        """Where one column is wanted, `问题` wins over `问题(英文)`."""
        exact = [at for at, name in enumerate(self.header or []) if pattern.fullmatch(plain_name(name))]
        return exact or self.named(pattern)

    @property
    def width(self) -> int:
        return len(self.rows[0].cells)

    def names(self, defaults: dict[int, str]) -> list[str]:
        """Gives the header, with a name for each column that has none."""
        header = enumerate(self.header or [""] * self.width)
        return [name if name.strip() else defaults.get(at, f"column_{at + 1}") for at, name in header]

    def sample(self, column: int) -> list[str]:
        """Some of a column's filled cells, spread over the whole table. Numbers are unformatted."""
        cells = [cell for row in self.rows if not row.fault and (cell := row.cells[column]) not in (None, "")]
        return filled_texts(map(cell_value, cells[:: len(cells) // _SAMPLE_ROWS + 1]))


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def cell_value(cell: Cell) -> Cell:
    return cell.value if isinstance(cell, Formatted) else cell


def is_nested(cell: Cell) -> bool:
    """Tells whether the cell holds records of its own, as JSON may."""
    return any(isinstance(item, dict) for item in (cell if isinstance(cell, list) else [cell]))


def cell_items(cell: Cell) -> list[Cell]:
    """Gives the filled items of a list, or else the cell alone."""
    # A list saved to a CSV or a workbook is spelled as JSON, or by pandas as Python.
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(text := cell.strip()):
        try:
            cell = json.loads(text)
        except (ValueError, RecursionError):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                # NumPy writes no commas, and Python would join such texts into one.
                cell = ast.literal_eval(re.sub(r"""(['"])\s+(?=['"])""", r"\1,", text))
    return list(filter(is_filled, cell if isinstance(cell, list | tuple) else [cell]))


def is_filled(cell: Cell) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def filled_texts(cells: Iterable[Cell]) -> list[str]:
    return [cell_text(cell).strip() for cell in cells if is_filled(cell)]


def usual_width(widths: Iterable[int]) -> int:
    """Gives the commonest width, and the larger on a tie."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def parse_number(text: str) -> float | None:
    plain = unicodedata.normalize("NFKC", text).strip()
    try:
        number = float(plain.replace(",", ".") if len(plain) < 5 else plain)  # 1,0 but not 1,000
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@lru_cache(maxsize=64)
def parse_label(text: str) -> int | None:
    number = parse_number(text)
    word = unicodedata.normalize("NFKC", text).strip().casefold()
    return int(number == 1) if number in (0, 1) else _LABEL_WORDS.get(word)


def parse_match(text: str) -> int | None:
    """Reads what `parse_label` does, and names such as "not_duplicate", which may head a column too."""
    if name := MATCH_NAME.fullmatch(plain_name(text)):
        return int(bool(name["same"]) != bool(name["negation"]))
    return parse_label(text)


def holds_label(texts: list[str]) -> bool:
    return any(parse_label(text) is not None for text in texts)


def shorten(text: str) -> str:
    """Gives a cell as a message quotes it: brief, on one line, and safe for a terminal."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text[:30])
    return shown + "…" * (len(text) > 30)


def encodable(text: str) -> str:
    """Spell out lone surrogates, which a skipped row may hold and UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()


def check_shape(widest: str, width: int, n_rows: int = 0, n_cells: int = 0) -> None:
    """Refuses a table whose `widest` row would make it too wide, or vastly larger than its `n_cells`."""
    if width > MAX_COLUMNS:
        cause = f"the limit is {MAX_COLUMNS:,}"
    elif n_rows * width > max(_CELLS_OF_A_SMALL_TABLE, _MOST_PADDING * n_cells):
        cause = f"most of the {n_rows:,} rows have far fewer"
    else:
        return
    raise LetdglError(
        f"{widest} has {width:,} columns, and {cause}. Remove those that are no part of the table."
    )
