"""Rows from Parquet files, and back."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError, first_line
from letdgl.storage.files import replacing
from letdgl.tables.formats.cells import (
    Cell,
    NamedNumber,
    Row,
    Table,
    cell_text,
    check_shape,
    encodable,
    is_filled,
)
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
            classes = _class_names(table.schema.metadata or {})
            columns = [
                _named(table.column(at).to_pylist(), classes.get(table.column_names[at])) for at in kept
            ]
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise LetdglError(
                f"{path} is not a readable Parquet file ({first_line(error)}). Download or save it again."
            ) from error
    records = ([None if _is_nan(cell) else cell for cell in cells] for cells in zip(*columns, strict=True))
    rows = [Row(number, cells) for number, cells in enumerate(records, 1) if any(map(is_filled, cells))]
    return Table(str(path), "row", rows, [table.column_names[at] for at in kept])


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, NamedNumber]]:
    """Hugging Face stores a column of classes as numbers, and their names in the schema."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    classes: dict[str, dict[int, NamedNumber]] = {}
    for column, feature in features.items():
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)  # of a list
        for number, name in enumerate(feature["names"] if feature.get("_type") == "ClassLabel" else ()):
            named = classes.setdefault(column, {})[number] = NamedNumber(name)
            named.number = number
    return classes


def _named(cell: Cell, names: dict[int, NamedNumber] | None) -> Cell:
    """A number without a name, which is -1, is no label."""
    if names is None:
        return cell
    return [_named(each, names) for each in cell] if isinstance(cell, list) else names.get(cell)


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
