"""Reading the user's corrections: words that are the same, words that differ, and terms."""

import re
from dataclasses import replace
from typing import Literal, NamedTuple

from letdgl.errors import LetdglError
from letdgl.limits import MAX_WORD_CHARACTERS
from letdgl.tables.bad_rows import text_fault
from letdgl.tables.formats.cells import Cell, Table, cell_text, filled_texts, is_filled, shorten
from letdgl.tables.formats.column_names import has_name, plain_name
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table

Relation = Literal["same", "different", "term"]

_RELATION_NAMES: dict[Relation, str] = {
    "same": "same synonym 同义 同义词 相同 同義 同義詞",
    "different": "different 不同 不同义 不同義",
    "term": "term 术语 专有名词 術語",
}
_RELATIONS = {name: relation for relation, names in _RELATION_NAMES.items() for name in names.split()}
_WORD = re.compile("word[1a]?|[词詞][语語]?[1一]?")
_RELATION = re.compile("relation(?:ship)?|关系|關係")
_OTHER = re.compile("other(?:word)?|word[2b]|另一[个個]?[词詞]|[词詞][语語]?[2二]")


class CorrectionRow(NamedTuple):
    word: str
    relation: Relation
    other: str | None  # None for a term
    place: str  # for messages: "words.tsv: line 3"


def read_corrections(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> list[CorrectionRow]:
    """Read the columns word, relation and other: by their names, or in that order. The rest are notes."""
    table = _with_header(read_table(source, options, n_texts=2))
    columns = _find_columns(table) if table.rows else []
    corrections = []
    for row in table.rows:
        cells = [row.cells[index] if index in range(len(row.cells)) else None for index in columns]
        if fault := row.fault or _fault(cells, columns):
            raise LetdglError(f"{table.locate(row)} {fault}.")
        word, relation, other = (cell_text(cell).strip() for cell in cells)
        corrections.append(
            CorrectionRow(word, _RELATIONS[plain_name(relation)], other or None, table.locate(row))
        )
    return corrections


def _with_header(table: Table) -> Table:
    """The header names the relation's column, and stands above every row that holds a relation."""
    for index, row in enumerate(table.rows):
        if table.header or any(map(_is_relation, row.cells)):
            break
        if any(has_name(text, _RELATION) for text in filled_texts(row.cells)):
            below = [each for each in table.rows[index + 1 :] if each.cells != row.cells]
            return replace(table, rows=below, header=list(map(cell_text, row.cells)))
    return table


def _find_columns(table: Table) -> list[int]:
    if not table.header:
        # The relation's column is the second, unless row numbers or empty columns come first.
        middle = next((at for at, cell in enumerate(table.rows[0].cells) if at and _is_relation(cell)), 1)
        return [middle - 1, middle, middle + 1]
    word, relation, other = map(table.named, (_WORD, _RELATION, _OTHER))
    if len(word) != 1 or len(relation) != 1 or len(other) > 1:
        raise LetdglError(
            f"{table.source} has the columns {', '.join(map(shorten, filled_texts(table.header)))}. "
            "Name one each word, relation and other (or 词, 关系 and 另一词)."
        )
    return [*word, *relation, *(other or [-1])]  # a list of terms needs no third column


def _is_relation(cell: Cell) -> bool:
    return plain_name(cell_text(cell)) in _RELATIONS


def _fault(cells: list[Cell], columns: list[int]) -> str | None:
    word, relation, other = cells
    if not _is_relation(relation):
        found = f"the relation {shorten(cell_text(relation))}" if is_filled(relation) else "no relation"
        return (
            f"has {found} in column {columns[1] + 1}. A row is a word, then same, different or term "
            "(同义, 不同 or 术语), then the other word, parted by tabs or commas"
        )
    if _RELATIONS[plain_name(relation)] == "term":
        if is_filled(other):
            return f"is a term, which takes no other word, but has {shorten(cell_text(other))}"
        return _word_fault(word, columns[0])
    if not is_filled(other):
        return f"says {relation.strip()}, but has no word in the column other (另一词)"
    return _word_fault(word, columns[0]) or _word_fault(other, columns[2])


def _word_fault(cell: Cell, column: int) -> str | None:
    word = cell_text(cell).strip()
    if len(word) > MAX_WORD_CHARACTERS:
        return (
            f"has {len(word):,} characters in column {column + 1}; a word has at most {MAX_WORD_CHARACTERS}"
        )
    if "\n" in word:
        return f"has several lines in column {column + 1}. Give each word a row of its own"
    return text_fault(cell, column, None)
