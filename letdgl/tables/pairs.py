"""The one reader of text pairs, behind every command and the Python API."""

import logging
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken, good_rows, text_fault
from letdgl.tables.columns import (
    PAIR_FLAG,
    Kind,
    column_kind,
    split_columns_flag,
    text_column,
    two_text_columns,
)
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import (
    Cell,
    Row,
    Table,
    cell_items,
    cell_text,
    filled_texts,
    holds_label,
    parse_label,
)
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, quietly, read_table
from letdgl.tables.headers import find_header, open_table
from letdgl.tables.label_column import label_column
from letdgl.tables.labels import has_labels, read_labels
from letdgl.tasks.base import Task
from letdgl.tasks.match import MATCH

logger = logging.getLogger(__name__)

_TOP_ROWS = 30


class Pair(NamedTuple):
    a: str
    b: str
    target: float | None = None
    """What a model should learn to say: its label as its task numbers it. None when unlabelled."""
    row: int | None = None  # which of its table's rows it came from, counting from 0 below the header

    @property
    def label(self) -> int | None:
        """Gives 0 or 1, where the task is to match."""
        return None if self.target is None else int(self.target >= 0.5)


@dataclass(frozen=True)
class PairFile:
    """The pairs, and the table they came from, so that it can be written back with more columns."""

    pairs: list[Pair]
    header: list[str]
    rows: list[list[Cell]]  # bad rows included; each is as long as the header
    task: Task = MATCH
    columns: tuple[int, int, int | None] = (0, 1, 2)  # of the texts and of the label


def read_pairs(
    source: Source,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    has_token: HasToken = None,
    labels: bool = True,
) -> PairFile:
    """Read a file or a DataFrame. Either every pair has a label or none has.

    A text for which `has_token` is false makes a bad row. With `labels=False`, any label is ignored.
    A table of queries with positives and negatives is first unfolded to a row a pair.
    """
    if not labels and options.columns:  # the label's column need not be there
        options = replace(options, columns=",".join(split_columns_flag(options.columns, PAIR_FLAG)[:2]))
    table, given = open_table(source, options, PAIR_FLAG, n_texts=2, contents="pairs")
    table = _unfold_columns(table)
    if not given and (unfolded := _unfold_triplets(table, has_token)):
        table, given, options = unfolded, [0, 1, 2], replace(options, match_from=None)
    a, b = given[:2] or two_text_columns(table)
    column = None
    if labels:
        column = next(iter(given[2:]), None) if given else label_column(table, [a, b], options)
    if column is None and labels and options.match_from is not None:
        raise LetdglError(
            f"{table.source} has no column of grades for --match-from. Name it with {PAIR_FLAG}."
        )
    if column is None and labels and options.task not in (None, "match"):
        raise LetdglError(f"{table.source} has no column of {options.task}. Name it with {PAIR_FLAG}.")
    if column is not None and not has_labels(table, column):
        column = None
    taken = f"texts from {table.describe(a)} and {table.describe(b)}"
    if labels:
        taken += ", no labels" if column is None else f", labels from {table.describe(column)}"
    logger.info("%s: %s.", table.source, taken)

    task, targets, label_faults = read_labels(table, column, options)
    faults = [
        row.fault or text_fault(row.cells[a], a, has_token) or text_fault(row.cells[b], b, has_token) or fault
        for row, fault in zip(table.rows, label_faults, strict=True)
    ]
    rows = [row.cells for row in table.rows]
    good = good_rows(table, faults, skip=options.skip_bad_rows)
    pairs = [Pair(cell_text(rows[at][a]), cell_text(rows[at][b]), targets[at], at) for at in good]
    roles = {a: "text_a", b: "text_b"} | ({} if column is None else {column: "label"})
    return PairFile(pairs, table.names(roles), rows, task, (a, b, column))


def _unfold_columns(table: Table) -> Table:
    """C-MTEB stores a whole corpus as one row, each of whose cells lists a column."""
    cells = (cell for row in table.rows for cell in row.cells)
    if table.named(names.POSITIVE) or not all(isinstance(cell, list) and cell for cell in cells):
        return table
    for row in table.rows:
        if len(set(map(len, row.cells))) > 1:
            lengths = ", ".join(str(len(cell)) for cell in row.cells)
            raise LetdglError(
                f"{table.locate(row)} has lists of {lengths} items, which must be equally long."
            )
    items = (cells for row in table.rows for cells in zip(*row.cells, strict=True))
    return replace(table, unit="item", rows=[Row(at, list(cells)) for at, cells in enumerate(items, 1)])


def _unfold_triplets(table: Table, has_token: HasToken) -> Table | None:
    """Give each positive and negative a row: text_a, text_b, label and the rest. None if there are none."""
    labels = dict.fromkeys(table.named(names.POSITIVE), 1) | dict.fromkeys(table.named(names.NEGATIVE), 0)
    if 1 not in labels.values() or table.named(names.LABEL):
        return None
    positives = (row.cells[at] for row in table.rows for at in labels)
    if len(labels) == 1 and all(cell_items(cell) in ([], [cell]) for cell in positives):
        return None  # a query beside one positive is already a row a pair
    query = text_column(table, PAIR_FLAG, taken=list(labels))
    others = [at for at in range(table.width) if at != query and at not in labels]
    rows = []
    for place, cells, row_fault, _ in table.rows:
        rest = [cells[at] for at in others]
        fault = row_fault or text_fault(cells[query], query, has_token)
        items = [(column, item) for column in labels for item in cell_items(cells[column])]
        if not items:
            rows.append(Row(place, [cells[query], None, None, *rest], fault or "has no positive or negative"))
        for column, item in items:
            pair = [cells[query], item, labels[column], *rest]
            rows.append(Row(place, pair, fault or text_fault(item, column, has_token)))
    header = names.distinct_names(["text_a", "text_b", "label", *(table.names({})[at] for at in others)])
    return replace(table, rows=rows, header=header)


def holds_pairs(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether a table is plainly a pair file. Two texts are not enough, as a list may have its answers."""
    if options.columns:
        return bool(re.search("[,，]", options.columns))
    table = read_table(source, options, n_texts=1, max_lines=_TOP_ROWS)
    top = [filled_texts(row.cells) for row in table.rows[:_TOP_ROWS] if not row.fault]
    if table.header is not None:
        return _names_pairs(table)
    if any(_names_pairs(replace(table, header=texts)) for texts in top):
        return True
    are_labelled = [len(texts) > 2 and _count_worded(texts) == 2 and holds_label(texts) for texts in top]
    return 2 * sum(are_labelled) > len(top) and not any(map(names.is_known_name, top[0]))


@quietly()
def holds_two_texts(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Tells unlabelled pairs from a list of texts, which may have their answers beside them."""
    if options.columns or holds_pairs(source, options):
        return holds_pairs(source, options)
    table = find_header(read_table(source, options, n_texts=1, max_lines=_TOP_ROWS), [], 1, "texts")
    n_texts = sum(column_kind(table, at) == Kind.TEXT for at in range(table.width))
    return n_texts > 1 and not table.named(names.ANSWER)


def _names_pairs(table: Table) -> bool:
    def count(*patterns: re.Pattern[str]) -> int:
        return sum(len(table.named(pattern)) for pattern in patterns)

    if (count(names.FIRST_TEXT) and count(names.SECOND_TEXT)) or count(names.POSITIVE):
        return True
    return count(names.LABEL) == 1 and count(*names.UNNUMBERED_TEXTS) == 2 and not count(names.ANSWER)


def _count_worded(texts: list[str]) -> int:
    return sum(parse_label(text) is None and not text.isdecimal() for text in texts)
