"""Rows from JSON and JSON Lines."""

import json
from typing import Any

from letdgl.errors import LetdglError, first_line
from letdgl.tables.formats.cells import Row, Table, check_shape, is_filled
from letdgl.tables.formats.column_names import is_known_name


class _NumberAsTyped(float):
    """A number that is still `1.50` where it is wanted as a text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


# NaN is how Python's own exports write a missing value.
_decode = json.JSONDecoder(
    parse_float=_NumberAsTyped, parse_constant=lambda name: None if name == "NaN" else name, strict=False
).decode


def read_json_lines(source: str, lines: list[str]) -> Table:
    records: list[tuple[int, Any]] = []
    faults = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            records.append((number, _decode(line)))
        except (ValueError, RecursionError) as error:
            records.append((number, line.rstrip("\r\n")))
            faults[number] = f"is not valid JSON ({getattr(error, 'msg', first_line(error))})"
    return _tabulate(source, "line", records, faults)


def read_json_document(source: str, text: str) -> Table | None:
    """Gives None if more follows the first value, as JSON Lines files are often named .json."""
    try:
        document = _decode(text) if text.strip() else []
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return None
        raise LetdglError(
            f"{source}: line {error.lineno} is not valid JSON ({error.msg}, column {error.colno})."
        ) from None
    except (ValueError, RecursionError) as error:
        raise LetdglError(f"{source} is not valid JSON ({first_line(error)}).") from None
    return _tabulate(source, "record", list(enumerate(_find_records(source, document), start=1)), {})


def _find_records(source: str, document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    nested = [key for key, value in lists.items() if isinstance(value[0], dict | list)]
    if len(nested) > 1:
        raise LetdglError(
            f"{source} holds several lists ({', '.join(nested)}). Save one in a file of its own."
        )
    if nested:
        records, names = lists[nested[0]], document.get("columns")
        is_split = isinstance(names, list) and isinstance(records[0], list)  # pandas' orient="split"
        return [names, *records] if is_split else records
    if not any(map(is_known_name, document)):
        values = list(document.values())
        if all(isinstance(value, str) for value in values) and not "".join(document).isascii():
            return [list(item) for item in document.items()]  # {question: answer}
        if all(isinstance(value, dict) and any(map(is_known_name, value)) for value in values):
            if all(map(str.isascii, document)):  # {id: record}, as pandas' orient="index"
                return values
            return [document]
    # Column by column, as pandas and Hugging Face write: {name: [cell, …]} or {name: {row: cell}}.
    if all(isinstance(column, list | dict) for column in document.values()):
        by_row: dict[Any, dict[str, Any]] = {}
        for name, column in document.items():
            for row, cell in column.items() if isinstance(column, dict) else enumerate(column):
                by_row.setdefault(row, {})[name] = cell
        return list(by_row.values())
    return [document]


def _tabulate(source: str, unit: str, records: list[tuple[int, Any]], faults: dict[int, str]) -> Table:
    keys = list(dict.fromkeys(key for _, record in records if isinstance(record, dict) for key in record))
    n_cells = sum(len(record) for _, record in records if isinstance(record, dict))
    check_shape(f"{source}: the table of all its records' keys", len(keys), len(records), n_cells)
    rows = []
    for number, record in records:
        fault = faults.get(number)
        if isinstance(record, dict):
            cells = [record.get(key) for key in keys]
        else:
            cells = record if isinstance(record, list) else [record]
            if keys and not fault:
                fault = "is not a JSON object like the others"
        if any(map(is_filled, cells)):
            rows.append(Row(number, cells, fault))
    return Table(source, unit, rows, keys or None)
