"""Rows from Parquet files, and back."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError, first_line
from letdgl.storage.files import replacing
from letdgl.tables.formats.cells import Cell, Row, Table, cell_text, check_shape, encodable, is_filled
from letdgl.tables.formats.lines import reading


def read_parquet(path: Path, max_rows: int | None = None) -> Table:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    with reading(path), path.open("rb") as file:
        try:
            stored = ParquetFile(file)
            check_shape(f"{path}: each row", len(stored.schema_arrow.names))
            table = stored.read().slice(0, max_rows)
            # pandas stores a frame's unnamed index as a column.
            kept = [at for at, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
            columns = [table.column(at).to_pylist() for at in kept]
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise LetdglError(
                f"{path} is not a readable Parquet file ({first_line(error)}). Download or save it again."
            ) from error
    records = ([None if _is_nan(cell) else cell for cell in cells] for cells in zip(*columns, strict=True))
    rows = [Row(number, cells) for number, cells in enumerate(records, 1) if any(map(is_filled, cells))]
    return Table(str(path), "row", rows, [table.column_names[at] for at in kept])


def write_parquet(path: Path, names: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """A column keeps its type if all its cells have the same one, and is otherwise written as text."""
    import pyarrow
    from pyarrow.parquet import write_table

    def column(cells: list[Cell]) -> Any:
        try:
            return pyarrow.array(cells)
        except (pyarrow.ArrowException, OverflowError, UnicodeError):
            return pyarrow.array([None if cell is None else encodable(cell_text(cell)) for cell in cells])

    columns = {encodable(name): column([row[at] for row in rows]) for at, name in enumerate(names)}
    with replacing(path) as partial:
        write_table(pyarrow.table(columns), partial)


def _is_nan(cell: Cell) -> bool:
    return isinstance(cell, float) and math.isnan(cell)
