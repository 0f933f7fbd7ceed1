"""Parting a pair file's pairs by the values of one of its columns."""

from pathlib import Path

import numpy as np

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken
from letdgl.tables.formats.cells import cell_text
from letdgl.tables.formats.column_names import plain_name
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs

MOST_GROUPS = 1000


class NoSuchColumn(LetdglError):
    pass


def groups_by(column: str, data: Path, options: ReadOptions, has_token: HasToken) -> dict[str, np.ndarray]:
    """Gives the numbers of the pairs that have each value, the largest group first."""
    if data.is_dir():
        raise LetdglError(
            "A cache keeps only texts and labels. Give its pair file, whose columns --by reads."
        )
    file = read_pairs(data, options, has_token=has_token)
    if file.pairs[0].target is None:
        raise LetdglError(f"--by needs a file of labelled pairs, and {data} has no labels.")
    at = _position(column, file.header, data)
    groups: dict[str, list[int]] = {}
    for number, pair in enumerate(file.pairs):
        groups.setdefault(cell_text(file.rows[pair.row or 0][at]).strip(), []).append(number)
    if len(groups) > MOST_GROUPS:
        raise LetdglError(
            f"The column {column} has {len(groups):,} values, and --by takes at most {MOST_GROUPS:,}."
        )
    return {value: np.array(rows) for value, rows in sorted(groups.items(), key=lambda item: -len(item[1]))}


def _position(column: str, header: list[str], data: Path) -> int:
    for names, wanted in ((header, column), (list(map(plain_name, header)), plain_name(column))):
        if wanted in names:
            return names.index(wanted)
    if column.isdecimal() and 1 <= int(column) <= len(header):
        return int(column) - 1
    raise NoSuchColumn(f"{data} has no column {column} for --by. Its columns are {', '.join(header[:30])}.")
