"""The sheet that we write, and what a sheet that is read holds beside its entries."""

import logging
import re
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from letdgl.tables.formats.cells import shorten
from letdgl.tables.formats.column_names import distinct_names, plain_name
from letdgl_faq.faults import Fault
from letdgl_faq.sheets.entries import ENTRY_ID, FaqEntry, write_faq

log = logging.getLogger("letdgl.faq")
OWN, TOPICS = "own", "topics"
TOPIC_COLUMNS = ("条数 size", "关键词 keywords", "示例 examples")
UNANSWERED_COLUMNS = ("times", "nearest", "time")
_PHONE = re.compile(r"\d(?:[ -]?\d){6}")
_VERSION = re.compile("v([0-9a-f]{10}-[0-9a-f]{8})")
# The sheets of an index of format 2 hold its decided messages, and a row for those that have no entry.
_MESSAGES = re.compile("客户消息messages[0-9]*")
_NOT_COVERED = "（未涵盖 not covered）"


class Sheet(NamedTuple):
    """`name` is OWN, TOPICS, or the version that the sheet was written from with a mark of its own."""

    name: str
    rows: list[FaqEntry]
    messages: dict[str, int | None]  # each with its row, or with None if it is not covered


def write_sheet(path: Path, entries: Collection[FaqEntry], version: str) -> None:
    extras = dict.fromkeys(name for entry in entries for name in entry.extra)
    *_, id_name, version_name = distinct_names([*extras, "id", "版本 version (勿改 keep)"])
    # Two colleagues may download one version, and each sheet is then compared with itself alone.
    mark = f"v{version}-{secrets.token_hex(4)}"
    rows = []
    for each in entries:
        own = {id_name: each.id, version_name: mark}
        rows.append(replace(each, extra=dict.fromkeys(extras, "") | each.extra | own))
    write_faq(path, rows)


def as_sheet(rows: Sequence[FaqEntry], messages: Collection[str]) -> Sheet:
    """Headers get renamed, so our columns are also told by their cells, such as `messages` that we hold."""
    names = dict.fromkeys(name for row in rows for name in row.extra)
    cells = {name: [cell for row in rows if (cell := row.extra.get(name, "").strip())] for name in names}
    ids, versions = (
        [name for name in names if any(map(each.fullmatch, cells[name]))] for each in (ENTRY_ID, _VERSION)
    )
    marks = Counter(
        found[1] for name in versions for cell in cells[name] if (found := _VERSION.fullmatch(cell))
    )
    is_unanswered = names.keys() >= {*UNANSWERED_COLUMNS}
    notes = names.keys() & TOPIC_COLUMNS or (set(UNANSWERED_COLUMNS) if is_unanswered else set())
    uncovered = [row for row in rows if row.wordings[0] == _NOT_COVERED]
    private = [
        name
        for name in names
        if not marks
        and (
            _MESSAGES.fullmatch(plain_name(name))
            or any(row.extra.get(name, "").strip() for row in uncovered)
            or _are_mostly(_lines(cells[name]), messages)
        )
    ]
    if private:
        log.warning("The column %s holds customers' messages, so no reply shows it.", ", ".join(private))
    # The question of an open topic is a customer's message, which the keeper has not taken up.
    kept = [row for row in rows if row.wordings[0] != _NOT_COVERED and (row.answer or not notes)]
    if not kept:
        raise Fault("no_answers", "No row of the sheet has been given an answer. Fill in the answers first.")
    if notes and (personal := next((row for row in kept if _PHONE.search(row.wordings[0])), None)):
        question = shorten(personal.wordings[0])
        message = f"Every customer may see the question {question}. Word it without the customer's number."
        raise Fault("personal", message, question=question)
    if notes and len(kept) < len(rows):
        log.info("%d rows have no answer yet, and are left out.", len(rows) - len(kept))
    hidden = {*ids, *versions, *private, *notes}
    entries = [
        replace(
            row,
            extra={name: cell for name, cell in row.extra.items() if name not in hidden},
            id=next(filter(ENTRY_ID.fullmatch, (row.extra.get(name, "").strip() for name in ids)), ""),
        )
        for row in kept
    ]
    decided = {
        text: at
        for at, row in (*enumerate(kept), *((None, each) for each in uncovered))
        for text in _lines(row.extra.get(name, "") for name in private if not notes)
    }
    return Sheet(TOPICS if notes else max(marks, key=marks.__getitem__, default=OWN), entries, decided)


def _lines(cells: Iterable[str]) -> list[str]:
    lines = (line.strip().replace("↵", "\n") for cell in cells for line in cell.splitlines())
    return [line for line in lines if any(map(str.isalnum, line))]


def _are_mostly(lines: Sequence[str], messages: Collection[str]) -> bool:
    """A category such as 退货 may be a message too, and it is repeated from row to row."""
    return 2 * len({line for line in lines if line in messages}) > len(lines)
