"""Reading a table in any of the formats, before its columns have a meaning."""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from letdgl.errors import LetdglError
from letdgl.limits import MAX_JSON_DOCUMENT_BYTES
from letdgl.tables.formats.cells import Row, Table, filled_texts, is_filled
from letdgl.tables.formats.column_names import is_known_name
from letdgl.tables.formats.delimited import read_delimited
from letdgl.tables.formats.documents import read_markdown, read_marked_lines
from letdgl.tables.formats.lines import BOM, bounded_lines, open_text, reading
from letdgl.tables.formats.parquet import read_parquet
from letdgl.tables.formats.records import read_json_document, read_json_lines
from letdgl.tables.formats.workbooks import read_workbook

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)

Source: TypeAlias = "str | Path | DataFrame"

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".et")
_PLAIN_TEXT = ("", ".txt", ".tsv", ".log")
_OTHER_FORMATS = re.compile(
    r"\.(xlsb|ods|numbers|arrow|pkl|db|sql|docx?|wps|rtf|pptx?|pdf|zip|gz|rar|7z|ya?ml|toml|xml|html?)"
)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None  # None: told from the bytes
    columns: str | None = None  # A,B[,LABEL]: names, or positions from 1
    sheet: str | None = None
    skip_bad_rows: bool = False
    match_from: float | None = None  # the lowest grade at which a pair matches
    task: str | None = None  # what the labels are. None: matches, unless a run or a cache says otherwise


DEFAULT_OPTIONS = ReadOptions()


def is_frame(value: object) -> "TypeGuard[DataFrame]":
    """Without importing pandas, which whoever holds a frame has done."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def as_source(value: Any) -> Any:
    """Turns a path of any kind into a `Path`, and leaves a DataFrame or None as it is."""
    return Path(value).expanduser() if isinstance(value, str | os.PathLike) else value


@contextmanager
def quietly() -> Iterator[None]:
    """Hides the readers' remarks during a first look at a file, since reading it will make them again.

    It sets a level for the whole process, so it is for commands, and not for what threads may call.
    """
    readers = logging.getLogger("letdgl.tables")
    level = readers.level
    readers.setLevel(logging.ERROR)
    try:
        yield
    finally:
        readers.setLevel(level)


def read_table(source: Source, options: ReadOptions, *, n_texts: int, max_lines: int | None = None) -> Table:
    """The rows that are not empty. `n_texts` is 2 for pairs, and 1 for a list, which may be plain lines."""
    tables = read_tables(source, options, n_texts=n_texts, max_lines=max_lines)
    if len(tables) > 1:
        titles = ", ".join(table.sheet for table in tables)
        raise LetdglError(f"{source} has several sheets ({titles}). Choose one with --sheet.")
    return tables[0]


def read_tables(
    source: Source, options: ReadOptions, *, n_texts: int, max_lines: int | None = None
) -> list[Table]:
    """Reads as `read_table` does, but gives a table for each sheet of a workbook."""
    if not isinstance(source, str | Path):
        table = read_frame(source)
        return [replace(table, rows=[row for row in table.rows if any(map(is_filled, row.cells))])]
    path = Path(source)
    if path.suffix.lower() in _WORKBOOKS:
        return read_workbook(path, options.sheet, n_texts)
    if path.suffix.lower() == ".parquet":
        return [read_parquet(path, max_lines)]
    if _OTHER_FORMATS.fullmatch(path.suffix.lower()):
        raise _not_read(path)
    return [_read_text(path, options, n_texts, max_lines)]


def _read_text(path: Path, options: ReadOptions, n_texts: int, max_lines: int | None) -> Table:
    source, suffix = str(path), path.suffix.lower()
    with reading(path):
        may_be_document = suffix == ".json" and path.stat().st_size <= MAX_JSON_DOCUMENT_BYTES
    with open_text(path, options.encoding, may_be_one_line=may_be_document) as file:
        if may_be_document:
            unfenced = _without_code_fence(list(io.StringIO(file.read().removeprefix(BOM), newline="")))
            if document := read_json_document(source, "".join(unfenced)):
                return document
            file.seek(0)
        lines = list(bounded_lines(file, path))
    if suffix in (".md", ".markdown"):
        return read_markdown(source, lines)
    lines = _without_code_fence(lines)
    opening = "".join(lines[:10]).lstrip()
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(opening):
        is_document = re.match(r"\[\s*[\[{]|\{\s*\n", opening)
        document = read_json_document(source, "".join(lines)) if is_document else None
        return document or read_json_lines(source, lines[:max_lines])
    if suffix == ".txt" and (marked := read_marked_lines(source, lines)):
        return marked
    table = read_delimited(source, lines[:max_lines], n_texts)
    if n_texts > 1 or suffix == ".csv" or options.columns or _has_columns(table, lines, suffix):
        return table
    if suffix not in _PLAIN_TEXT:  # any format would pass for a list of its lines
        raise _not_read(path, " If it is a list with one text a line, name it .txt.")
    return _read_plain_list(source, lines)


def _not_read(path: Path, more: str = "") -> LetdglError:
    return LetdglError(
        f"{path}: {path.suffix} files cannot be read. Save it as .xlsx, .csv, .tsv or .jsonl, with a column "
        f"for each text, such as question and answer.{more}"
    )


def _without_code_fence(lines: list[str]) -> list[str]:
    """Blank the fence around a table copied from a chat, keeping the line numbers."""
    if lines and re.fullmatch(r"```\w*\s*", lines[0]):
        return ["\n" if line.rstrip() == "```" else line for line in ["\n", *lines[1:]]]
    return lines


def _has_columns(table: Table, lines: list[str], suffix: str) -> bool:
    """Tells whether this is a table and not a text a line. Excel saves tab-separated tables as .txt too."""
    top = (filled_texts(row.cells) for row in table.rows[:5])
    if any(sum(map(is_known_name, texts)) > 1 for texts in top):
        return True
    tabbed = ["\t" in line.strip() for line in lines if line.strip()]
    return any(tabbed) if suffix == ".tsv" else 2 * sum(tabbed) > len(tabbed)


def _read_plain_list(source: str, lines: list[str]) -> Table:
    rows = [Row(number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, start=1) if line.strip()]
    if tabbed := next((row.place for row in rows if "\t" in row.cells[0].strip()), None):
        logger.warning("%s: the tab in line %s is taken as text. For columns, add a header.", source, tabbed)
    return Table(source, "line", rows)


def read_frame(frame: "DataFrame") -> Table:
    """Every row is kept, even an empty one."""
    if not is_frame(frame):
        raise LetdglError(f"Expected a file's path or a pandas DataFrame, not {type(frame).__name__}.")
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [
        Row(place, [cell.tolist() if getattr(cell, "ndim", 0) else cell for cell in cells])  # arrays as lists
        for place, cells in zip(frame.index, values, strict=True)
    ]
    is_unnamed = all(isinstance(name, int) for name in frame.columns)
    return Table(
        "the DataFrame", "index", rows, None if is_unnamed else [str(name) for name in frame.columns]
    )
