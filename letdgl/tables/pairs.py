"""The one reader of text pairs, behind every command and the Python API."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from letdgl.tables.bad_rows import refuse_or_skip, require_rows, text_fault
from letdgl.tables.cells import Cell, cell_text, is_filled, parse_label, shorten
from letdgl.tables.columns import describe_column, pair_columns, split_columns_flag
from letdgl.tables.headers import find_header
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table

logger = logging.getLogger(__name__)


class Pair(NamedTuple):
    a: str
    b: str
    target: float | None = None
    """What a model should learn to say: 0, 1, or a fraction between. None when unlabelled."""
    row: int | None = None
    """Which of its table's rows it came from, counting from 0 below the header."""

    @property
    def label(self) -> int | None:
        return None if self.target is None else int(self.target >= 0.5)


@dataclass(frozen=True)
class PairFile:
    """The pairs, and the table they came from, so that it can be written back with more columns."""

    pairs: list[Pair]
    skipped: int
    header: list[str]
    rows: list[list[Cell]]  # bad rows included; each is as long as the header


def read_pairs(
    source: Source,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    has_token: Callable[[str], bool] | None = None,
    labels: bool = True,
) -> PairFile:
    """Read a file or a DataFrame. Either every pair has a label or none has.

    A text for which `has_token` is false makes a bad row. With `labels=False`, any label is ignored.
    """
    wanted = split_columns_flag(options.columns, n_texts=2)
    table = require_rows(read_table(source, options, n_texts=2), "pairs")
    table = require_rows(find_header(table, wanted, n_texts=2), "pairs")
    a, b, label_column = pair_columns(table, wanted, labels=labels)
    if label_column is not None and not any(
        is_filled(row.cells[label_column]) for row in table.rows if not row.fault
    ):
        label_column = None
    logger.info(
        "%s: texts from %s and %s, %s.",
        table.source,
        describe_column(table, a),
        describe_column(table, b),
        "no labels" if label_column is None else f"labels from {describe_column(table, label_column)}",
    )

    pairs, bad = [], []
    for index, row in enumerate(table.rows):
        _, cells, fault = row
        fault = fault or text_fault(cells[a], a, has_token) or text_fault(cells[b], b, has_token)
        label = None
        if label_column is not None and not fault:
            label = parse_label(cell_text(cells[label_column]))
            if label is None:
                fault = _label_fault(cells[label_column], label_column)
        if fault:
            bad.append(row._replace(fault=fault))
        else:
            pairs.append(Pair(cell_text(cells[a]), cell_text(cells[b]), label, index))
    refuse_or_skip(table, bad, skip=options.skip_bad_rows)

    roles = {a: "text_a", b: "text_b", label_column: "label"}
    header = [
        name if name.strip() else roles.get(index, f"column_{index + 1}")
        for index, name in enumerate(table.header or [""] * len(table.rows[0].cells))
    ]
    return PairFile(pairs, len(bad), header, [row.cells for row in table.rows])


def _label_fault(cell: Cell, column: int) -> str:
    if is_filled(cell):
        return f"has label {shorten(cell_text(cell).strip())}, but labels are 0 or 1"
    return f"has no label in column {column + 1}, though other rows have one"
