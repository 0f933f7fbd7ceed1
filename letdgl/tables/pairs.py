"""The one reader of text pairs, behind every command and the Python API."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import refuse_or_skip, text_fault
from letdgl.tables.cells import Cell, cell_text
from letdgl.tables.columns import PAIR_FLAG, split_columns_flag, two_text_columns, wanted_columns
from letdgl.tables.headers import find_header
from letdgl.tables.labels import label_column, read_labels
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table
from letdgl.tables.triplets import triplets_as_pairs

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
    A table of queries with positives and negatives is first unfolded to a row a pair.
    """
    wanted = split_columns_flag(options.columns, PAIR_FLAG)
    table = find_header(read_table(source, options, n_texts=2), wanted, n_texts=2, contents="pairs")
    match_from = options.match_from
    if not wanted and (unfolded := triplets_as_pairs(table, has_token)):
        table, wanted, match_from = unfolded, ["1", "2", "3"], None
    a, b, *given = wanted_columns(table, wanted if labels else wanted[:2]) or two_text_columns(table)
    column = label_column(table, [a, b], match_from) if labels and not wanted else next(iter(given), None)
    if column is not None and not table.sample(column):
        column = None
    if column is None and labels and match_from is not None:
        raise LetdglError(
            f"{table.source} has no column of grades for --match-from. Name it with {PAIR_FLAG}."
        )
    labelling = "no labels" if column is None else f"labels from {table.describe(column)}"
    logger.info(
        "%s: texts from %s and %s, %s.", table.source, table.describe(a), table.describe(b), labelling
    )

    pairs, bad = [], []
    targets = [None] * len(table.rows) if column is None else read_labels(table, column, match_from)
    for index, (row, target) in enumerate(zip(table.rows, targets, strict=True)):
        fault = row.fault or text_fault(row.cells[a], a, has_token) or text_fault(row.cells[b], b, has_token)
        if fault or isinstance(target, str):
            bad.append(row._replace(fault=fault or str(target)))
        else:
            pairs.append(Pair(cell_text(row.cells[a]), cell_text(row.cells[b]), target, index))
    refuse_or_skip(table, bad, skip=options.skip_bad_rows)

    roles = {a: "text_a", b: "text_b"} | ({} if column is None else {column: "label"})
    return PairFile(pairs, len(bad), table.names(roles), [row.cells for row in table.rows])
