"""Tables that give a query with its positives and negatives, unfolded to a row a pair."""

from collections.abc import Callable
from dataclasses import replace

from letdgl.tables import column_names as names
from letdgl.tables.bad_rows import text_fault
from letdgl.tables.cells import Row, Table
from letdgl.tables.column_names import columns_named, distinct_names
from letdgl.tables.columns import PAIR_FLAG, text_column
from letdgl.tables.list_cells import cell_items


def triplets_as_pairs(table: Table, has_token: Callable[[str], bool] | None) -> Table | None:
    """The columns become text_a, text_b, label and then the others. None if this is no such table."""
    labels = _labels_by_column(table)
    if not labels:
        return None
    query = text_column(table, PAIR_FLAG, taken=list(labels))
    others = [index for index in range(table.width) if index != query and index not in labels]
    rows = []
    for place, cells, row_fault, _ in table.rows:
        rest = [cells[index] for index in others]
        fault = row_fault or text_fault(cells[query], query, has_token)
        items = [(column, item) for column in labels for item in cell_items(cells[column])]
        if not items:
            rows.append(Row(place, [cells[query], None, None, *rest], fault or "has no positive or negative"))
        for column, item in items:
            pair = [cells[query], item, labels[column], *rest]
            rows.append(Row(place, pair, fault or text_fault(item, column, has_token)))
    header = table.names({})
    header = distinct_names(["text_a", "text_b", "label", *(header[index] for index in others)])
    return replace(table, rows=rows, header=header)


def _labels_by_column(table: Table) -> dict[int, int]:
    positives, negatives = (columns_named(name, table.header) for name in (names.POSITIVE, names.NEGATIVE))
    if not positives or columns_named(names.LABEL, table.header):
        return {}
    # A query beside one positive is already a row a pair.
    if not negatives and len(positives) == 1:
        cells = (row.cells[positives[0]] for row in table.rows)
        if all(cell_items(cell) in ([], [cell]) for cell in cells):
            return {}
    return dict.fromkeys(positives, 1) | dict.fromkeys(negatives, 0)
