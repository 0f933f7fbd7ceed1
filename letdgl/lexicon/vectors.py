"""Sememe vectors in word2vec's text format."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from letdgl.errors import LetdglError
from letdgl.tables.formats.lines import read_lines

_EXPECTED = "Expected word2vec text: a first line `COUNT WIDTH`, then a sememe and WIDTH numbers a line."


class SememeVectors(NamedTuple):
    names: list[str]
    matrix: np.ndarray


def read_vectors(path: Path) -> SememeVectors:
    names: list[str] = []
    rows: list[np.ndarray] = []
    count = width = None
    for number, line in read_lines(path.expanduser(), remedy=_EXPECTED):
        fields = line.split()
        if not fields:
            continue
        if width is None and len(fields) == 2 and all(field.isdecimal() for field in fields):
            count, width = map(int, fields)
            continue
        width = width or len(fields) - 1
        row = _numbers(fields[1:])
        if row is None or not width or len(row) != width:
            raise LetdglError(f"{path}, line {number}: not a sememe vector. {_EXPECTED}")
        names.append(fields[0])
        rows.append(row)
    if not rows:
        raise LetdglError(f"{path} holds no vectors. {_EXPECTED}")
    if count not in (None, len(rows)):
        raise LetdglError(f"{path} holds {len(rows)} vectors, and its first line says {count}. Is it whole?")
    return SememeVectors(names, np.stack(rows))


def _numbers(fields: list[str]) -> np.ndarray | None:
    try:
        row = np.array(fields, dtype=np.float32)
    except ValueError:
        return None
    return row if np.isfinite(row).all() else None
