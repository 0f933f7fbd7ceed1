"""Cells that hold several texts."""

import ast
import json
import re
from contextlib import suppress

from letdgl.tables.cells import Cell, is_filled

_BETWEEN_WORDINGS = re.compile(r"[\r\n]|#{2,}|\|{2,}")
_WRITTEN_LIST = re.compile(r"""\[\s*(["'].*["']\s*)?\]""", re.DOTALL)


def cell_items(cell: Cell) -> list[Cell]:
    """The filled items of a list, or else the cell alone."""
    return [item for item in _as_list(cell) if is_filled(item)]


def cell_wordings(cell: Cell) -> list[Cell]:
    """As `cell_items`, but a text is parted at line breaks, ## and || too."""
    items = _as_list(cell)
    if isinstance(cell, str) and items == [cell]:
        items = _BETWEEN_WORDINGS.split(cell)
    return cell_items(items)


def _as_list(cell: Cell) -> list[Cell]:
    if isinstance(cell, list | tuple):
        return list(cell)
    # A list saved to a CSV or a workbook is spelled as JSON, or by pandas as Python.
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell.strip()):
        with suppress(ValueError, RecursionError):
            return list(json.loads(cell))
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            # NumPy writes no commas, and Python would join such texts into one.
            return list(ast.literal_eval(re.sub(r"""(['"])\s+(?=['"])""", r"\1,", cell.strip())))
    return [cell]
