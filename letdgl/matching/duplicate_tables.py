"""A user's list or pair file, and the tables that show its duplicates or leave them out."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from letdgl.matching.duplicates import TextOrPair, groups_of
from letdgl.matching.grouping import Original
from letdgl.matching.tables import read_rows
from letdgl.tables.formats.cells import Cell, cell_text, parse_label
from letdgl.tables.formats.column_names import (
    ANSWER,
    ANSWER_LIKE,
    LABEL,
    LABEL_LIKE,
    SCORE,
    distinct_names,
    has_name,
)
from letdgl.tables.formats.reading import ReadOptions, quietly
from letdgl.tables.pairs import holds_pairs
from letdgl.tables.texts import read_texts
from letdgl.text.tokenizer import Tokenizer

Written = tuple[list[str], list[list[Cell]]]
"""A header and the rows below it."""
# Without a header, any column may be the label.
_OTHER_LABELS = re.compile(r"intents?|categor(?:y|ies)|意图|分类|类别|column\d+")
_LABELS = (LABEL, LABEL_LIKE, SCORE, ANSWER, ANSWER_LIKE, _OTHER_LABELS)


@dataclass(frozen=True)
class RowFile:
    rows: list[TextOrPair]  # the text or the pair of each usable row
    places: list[int]  # for each of those, its index in `cells`, which has the skipped rows too
    header: list[str]
    cells: list[list[Cell]]

    @classmethod
    def read(cls, source: Path, options: ReadOptions, tokenizer: Tokenizer) -> "RowFile":
        with quietly():
            are_pairs = source.is_dir() or holds_pairs(source, options)
        if are_pairs:
            file = read_rows(source, options, tokenizer)
            places = [pair.row for pair in file.pairs if pair.row is not None]
            return cls([(pair.a, pair.b) for pair in file.pairs], places, file.header, file.rows)
        texts = read_texts(source, options, has_token=tokenizer.has_token)
        return cls([(text,) for text in texts.texts], texts.text_rows, texts.header, texts.rows)

    def numbered(self, row: int) -> list[Cell]:
        """Gives the row's cells, behind its number from 1."""
        return [self.places[row] + 1, *self.cells[self.places[row]]]

    @cached_property
    def labels(self) -> list[frozenset[str | int]]:
        """Gives each row's label, answer and category, of which a table may have any."""
        columns = [at for at, name in enumerate(self.header) if has_name(name, *_LABELS)]
        firsts = (cell_text(self.cells[place][0]) for place in self.places)
        if self.header[0] == "column_1" and len(set(firsts)) == len(self.places):
            columns.remove(0)  # they are ids
        found = []
        for texts, place in zip(self.rows, self.places, strict=True):
            cells = (cell_text(self.cells[place][at]) for at in columns)
            own = (cell.strip() for cell in cells if cell.strip() and cell not in texts)
            found.append(frozenset(cell if (label := parse_label(cell)) is None else label for cell in own))
        return found


def conflicts(file: RowFile, originals: Sequence[Original | None], old: RowFile | None) -> list[int]:
    """Finds the duplicates whose label or answer no kept row of their group has."""
    if old and not any(old.labels):
        return []
    kept: dict[int, set[str | int]] = {}
    found = []
    for row, original in enumerate(originals):
        if original:
            known = kept.setdefault(original.row, set((old or file).labels[original.row]))
            if not file.labels[row] <= known:
                known |= file.labels[row]
                found.append(row)
    return found


def grouped_table(file: RowFile, originals: Sequence[Original | None], spared: Container[int]) -> Written:
    """Gives the rows that have duplicates, group after group, with the row to keep at the head of each."""
    rows: list[list[Cell]] = []
    for number, group in enumerate(groups_of(originals), 1):
        for row in group:
            original = originals[row]
            score = round(original.score, 6) if original else 1.0
            rows.append([number, *file.numbered(row), score, int(not original or row in spared)])
    group_name, row_name, *added = distinct_names([*file.header, "group", "row", "score", "keep"])[-4:]
    return [group_name, row_name, *file.header, *added], rows


def found_table(file: RowFile, old: RowFile, originals: Sequence[Original | None]) -> Written:
    """Gives the rows that the old file has too, each beside the old row."""
    rows = [
        [*file.numbered(row), round(original.score, 6), *old.numbered(original.row)]
        for row, original in enumerate(originals)
        if original
    ]
    names = ["row", "score", *(f"old_{name}" for name in ["row", *old.header])]
    row_name, *added = distinct_names([*file.header, *names])[len(file.header) :]
    return [row_name, *file.header, *added], rows


def cleaned_table(file: RowFile, originals: Sequence[Original | None], spared: Container[int]) -> Written:
    """Gives the user's table without the duplicates. Skipped rows stay, since nothing is known of them."""
    dropped = {file.places[row] for row, original in enumerate(originals) if original and row not in spared}
    return file.header, [cells for place, cells in enumerate(file.cells) if place not in dropped]
