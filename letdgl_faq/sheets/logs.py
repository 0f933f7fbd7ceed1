"""Reading customers' messages from the logs that other tools export."""

import logging
import re
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.tables.columns import text_column, wanted_columns
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, cell_text
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_tables
from letdgl.tables.headers import find_header
from letdgl_faq.limits import MAX_LOG_BYTES, MAX_LOG_ROWS

log = logging.getLogger("letdgl.faq")

_FLAG = "--log-column COLUMN"
_SPEAKER = re.compile(
    "role|sender|speaker|from|author|direction|角色|身份|发送[方者人]|发言[方者人]|说话人|消息来源"
)
_STAFF = re.compile(
    r"(?i)(?:agent|assistant|bot|robot|system|staff|support|(?:人工)?客服|坐席|座席|机器人|系统|商家|卖家).*"
)


def read_messages(source: Source, options: ReadOptions = DEFAULT_OPTIONS, flag: str = _FLAG) -> list[str]:
    """Gives a text for each row, sheet after sheet. It is empty for a row that is no customer's message."""
    if isinstance(source, Path) and source.is_file():
        _check_size(source)
    tables = read_tables(source, options, n_texts=1)
    return [message for table in tables for message in _messages_of(table, options, flag)]


def _check_size(path: Path) -> None:
    """Refuses a file that is too large, before the minutes that parsing it would take."""
    if path.stat().st_size > MAX_LOG_BYTES or path.read_bytes().count(b"\n") > MAX_LOG_ROWS + 1:
        raise LetdglError(
            f"{path} is larger than a log may be: {MAX_LOG_ROWS:,} lines and {MAX_LOG_BYTES // 10**6} MB. "
            "Give its latest part."
        )


def _messages_of(whole: Table, options: ReadOptions, flag: str) -> list[str]:
    wanted = [options.columns] if options.columns else []
    table = find_header(whole, wanted, 1, "messages")
    named = wanted_columns(table, wanted) or table.best_named(names.MESSAGE)
    column = named[0] if len(named) == 1 else text_column(table, flag)
    is_staff = _staff_rows(table)
    messages = [
        "" if row.fault or is_ours else cell_text(row.cells[column]).strip()
        for row, is_ours in zip(table.rows, is_staff, strict=True)
    ]
    n_messages = sum(map(is_message, messages))
    if not n_messages:
        raise LetdglError(
            f"{table.source} has no message in {table.describe(column)}. Choose another with {flag}."
        )
    left_out = {
        "are the staff's own": sum(is_staff),
        "are empty, unreadable or too long": len(messages) - n_messages - sum(is_staff),
    }
    notes = "".join(f" {count:,} rows {why}, and are left out." for why, count in left_out.items() if count)
    log.info("%s: %s messages from %s.%s", table.source, f"{n_messages:,}", table.describe(column), notes)
    return messages


def _staff_rows(table: Table) -> list[bool]:
    speakers = table.named(_SPEAKER)
    return [any(_STAFF.fullmatch(cell_text(row.cells[at]).strip()) for at in speakers) for row in table.rows]


def is_message(text: str) -> bool:
    return len(text) <= MAX_TEXT_CHARACTERS and any(map(str.isalpha, text))
