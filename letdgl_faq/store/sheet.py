"""An FAQ's contents as a sheet, with a column for the customers' messages that were decided."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions, Source
from letdgl.text.tokenizer import has_visible_character
from letdgl_faq.sheets.entries import read_faq, write_faq
from letdgl_faq.store.contents import Contents, Entry, Texts, distinct

log = logging.getLogger("letdgl.faq")
MESSAGES = "客户消息 messages"
"""The column of customers' messages. It is never one of an entry's other columns, which replies show."""
TOPIC_COLUMNS = ("条数 size", "关键词 keywords", "示例 examples")
NOT_COVERED = "（未涵盖 not covered）"
"""This stands in the place of a question, in the row of the messages that have no entry."""
_LINE_BREAK = re.compile("\r\n?|\n")
_KEPT_BREAK = "↵"
_MOST_CHARACTERS_A_CELL = 30_000


def read_sheet(source: Source, options: ReadOptions) -> Contents:
    entries, not_covered, n_open = [], list[str](), 0
    for row in read_faq(source, options, has_token=has_visible_character):
        private = [name for name in row.extra if name.startswith(MESSAGES)]
        messages = distinct(text for name in private for text in _messages_of(row.extra[name]))
        extra = {name: value for name, value in row.extra.items() if name not in (*private, *TOPIC_COLUMNS)}
        if row.wordings[0] == NOT_COVERED:
            not_covered += messages
        elif row.answer is None and TOPIC_COLUMNS[0] in row.extra:
            n_open += 1  # its question is a customer's message, which the keeper has not taken up
        else:
            entries.append(Entry(row.wordings, row.answer, extra, messages))
    if not entries:
        raise LetdglError("No row of the sheet has been given an answer. Fill in the answers first.")
    if n_open:
        log.info("%d topics have no answer yet, and are left out.", n_open)
    return Contents(tuple(entries), distinct(not_covered))


def write_sheet(path: Path, contents: Contents) -> None:
    entries = [
        *contents.entries,
        *[Entry((NOT_COVERED,), "无", {}, contents.not_covered)] * bool(contents.not_covered),
    ]
    write_faq(
        path, [replace(each.public(), extra=each.extra | _message_cells(each.messages)) for each in entries]
    )


def _message_cells(messages: Texts) -> dict[str, str]:
    """Gives a message a line, in as many columns as a spreadsheet's cells need."""
    cells: list[str] = []
    for line in (_LINE_BREAK.sub(_KEPT_BREAK, text) for text in messages):
        if cells and len(cells[-1]) + len(line) < _MOST_CHARACTERS_A_CELL:
            cells[-1] += f"\n{line}"
        else:
            cells.append(line)
    return {f"{MESSAGES} {number}" if number > 1 else MESSAGES: cell for number, cell in enumerate(cells, 1)}


def _messages_of(cell: str) -> list[str]:
    lines = (line.strip().replace(_KEPT_BREAK, "\n") for line in _LINE_BREAK.split(cell))
    return [line for line in lines if any(map(str.isalnum, line))]
