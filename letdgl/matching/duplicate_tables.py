"""A user's list or pair file, and the tables that show its duplicates or leave them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from letdgl.matching.duplicates import TextOrPair, groups_of
from letdgl.matching.grouping import Original
from letdgl.matching.tables import read_rows
from letdgl.tables.formats.cells import Cell
from letdgl.tables.formats.column_names import distinct_names
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import holds_pairs
from letdgl.tables.texts import read_texts
from letdgl.text.tokenizer import Tokenizer

Written = tuple[list[str], list[list[Cell]]]
"""A header and the rows below it."""


@dataclass(frozen=True)
class RowFile:
    rows: list[TextOrPair]  # the text or the pair of each usable row
    places: list[int]  # for each of those, its index in `cells`, which has the skipped rows too
    header: list[str]
    cells: list[list[Cell]]

    @classmethod
    def read(cls, source: Path, options: ReadOptions, tokenizer: Tokenizer) -> "RowFile":
        if source.is_dir() or holds_pairs(source, options):
            file = read_rows(source, options, tokenizer)
            places = [pair.row for pair in file.pairs if pair.row is not None]
            return cls([(pair.a, pair.b) for pair in file.pairs], places, file.header, file.rows)
        texts = read_texts(source, options, has_token=tokenizer.has_token)
        return cls([(text,) for text in texts.texts], texts.text_rows, texts.header, texts.rows)

    def numbered(self, row: int) -> list[Cell]:
        """Gives the row's cells, behind its number from 1."""
        return [self.places[row] + 1, *self.cells[self.places[row]]]


def grouped_table(file: RowFile, originals: Sequence[Original | None]) -> Written:
    """Gives the rows that have duplicates, group after group, with the row to keep at the head of each."""
    rows: list[list[Cell]] = []
    for number, group in enumerate(groups_of(originals), 1):
        for row in group:
            original = originals[row]
            score = round(original.score, 6) if original else 1.0
            rows.append([number, *file.numbered(row), score, int(not original)])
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


def cleaned_table(file: RowFile, originals: Sequence[Original | None]) -> Written:
    """Gives the user's table without the duplicates. Skipped rows stay, since nothing is known of them."""
    dropped = {place for place, original in zip(file.places, originals, strict=True) if original}
    return file.header, [cells for place, cells in enumerate(file.cells) if place not in dropped]
