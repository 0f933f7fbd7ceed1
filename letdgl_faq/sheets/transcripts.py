"""Logs that hold whole conversations: a chat program's transcript, or the turns of one as JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from letdgl.tables.formats.cells import Cell, Table, cell_text

_HEADING = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d? \d\d?:\d\d(?::\d\d)? +(\S.{0,99})")
_ROLE_KEYS = ("role", "from", "obj", "sender", "speaker")
_TEXT_KEYS = ("content", "text", "value", "message")


class Turn(NamedTuple):
    speaker: str
    text: str


def transcript_turns(table: Table) -> list[Turn]:
    """Reads lines of a time and a name, each above what was said. A list of other lines gives none."""
    if table.header or any(len(row.cells) != 1 for row in table.rows):
        return []
    said: list[tuple[str, list[str]]] = []
    for line in (cell_text(row.cells[0]).strip() for row in table.rows):
        if heading := _HEADING.fullmatch(line):
            said.append((heading[1], []))
        elif said:
            said[-1][1].append(line)
    turns = [Turn(speaker, "\n".join(lines)) for speaker, lines in said if lines]
    return turns if 2 * len(turns) > len(said) and 5 * len(turns) > len(table.rows) else []


def json_turns(cell: Cell) -> list[Turn]:
    """Where turns name no role, the customer begins and the two sides alternate."""
    if isinstance(cell, str) and re.match(r"\s*\[\s*\{", cell):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if not (isinstance(cell, list) and all(isinstance(each, dict) for each in cell)):
        return []
    return [
        Turn(
            next((str(each[key]) for key in _ROLE_KEYS if key in each), "assistant" * (at % 2)),
            "\n".join(_texts(each)),
        )
        for at, each in enumerate(cell)
    ]


def _texts(value: Any, depth: int = 8) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, list | dict):
        parts = value if isinstance(value, list) else [value[key] for key in _TEXT_KEYS if key in value]
        for part in parts:
            yield from _texts(part, depth - 1)
