"""The customers' messages that an index keeps: reading them as people export them, and storing them."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from letdgl.errors import LetdglError
from letdgl.faq import encoding
from letdgl.faq.encoding import EncodedText, TextEncoder
from letdgl.faq.store import folder as store
from letdgl.limits import MAX_LOG_BYTES, MAX_LOG_MESSAGES, MAX_LOG_ROWS, MAX_TEXT_CHARACTERS
from letdgl.storage.files import compact_json, digest
from letdgl.tables.columns import text_column, wanted_columns
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, cell_text
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_tables
from letdgl.tables.headers import find_header

log = logging.getLogger(__name__)
NO_MESSAGE = -1
_FLAG = "--log-column COLUMN"
_SPEAKER = re.compile(
    "role|sender|speaker|from|author|direction|角色|身份|发送[方者人]|发言[方者人]|说话人|消息来源"
)
_STAFF = re.compile(
    r"(?i)(?:agent|assistant|bot|robot|system|staff|support|(?:人工)?客服|坐席|座席|机器人|系统|商家|卖家).*"
)


@dataclass(frozen=True)
class Log:
    texts: Sequence[str] = ()
    """The messages that differ from each other, as they were typed."""
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    """For each row of the files, which text it has, or NO_MESSAGE."""
    batches: Sequence[tuple[int, str]] = ()
    """Each file's number of rows and its digest, so that giving it again does not double it."""
    encoded: Mapping[str, EncodedText] = field(default_factory=dict)
    read_by: str = ""
    """Names the model and the corrections of the encodings."""

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.rows[self.rows != NO_MESSAGE], minlength=len(self.texts))

    def with_file(self, messages: Sequence[str]) -> "Log":
        """Of an export that has only grown since it was last given, only the new rows count."""
        seen = [
            size for size, mark in self.batches if size <= len(messages) and _mark(messages[:size]) == mark
        ]
        if len(messages) in seen:
            return self
        grown = self.with_messages(messages[max(seen, default=0) :])
        return replace(grown, batches=[*self.batches, (len(messages), _mark(messages))])

    def with_messages(self, messages: Sequence[str]) -> "Log":
        positions = {text: position for position, text in enumerate(self.texts)}
        rows = [
            positions.setdefault(text, len(positions)) if is_message(text) else NO_MESSAGE
            for text in map(str.strip, messages)
        ]
        if len(self.rows) + len(rows) > MAX_LOG_ROWS or len(positions) > MAX_LOG_MESSAGES:
            raise LetdglError(
                f"The log would have {len(self.rows) + len(rows):,} rows with {len(positions):,} different "
                f"messages, and the most are {MAX_LOG_ROWS:,} and {MAX_LOG_MESSAGES:,}. Give fewer, or "
                "delete the index's log first with `letdgl faq forget`."
            )
        return replace(self, texts=list(positions), rows=np.append(self.rows, np.array(rows, np.int32)))

    def encoded_by(self, encoder: TextEncoder) -> "Log":
        return replace(self, encoded=encoder.encode(self.texts, self.encoded))

    def serialise(self) -> bytes:
        notes = np.frombuffer(compact_json({"batches": self.batches, "read_by": self.read_by}), np.uint8)
        return encoding.serialise(
            {text: self.encoded[text] for text in self.texts}, rows=self.rows, notes=notes
        )


def stored_log(folder: Path, part: str | None) -> Log:
    if part is None:
        return Log()
    encoded, arrays = encoding.parse(store.read_part(folder, part))
    notes = json.loads(arrays["notes"].tobytes())
    return Log(list(encoded), arrays["rows"], list(map(tuple, notes["batches"])), encoded, notes["read_by"])


def read_messages(source: Source, options: ReadOptions = DEFAULT_OPTIONS, flag: str = _FLAG) -> list[str]:
    """A text for each row, sheet after sheet. That of a row which holds no customer's message is empty."""
    if isinstance(source, Path) and source.is_file():
        _check_size(source)
    tables = read_tables(source, options, n_texts=1)
    return [message for table in tables for message in _messages_of(table, options, flag)]


def _check_size(path: Path) -> None:
    """Before the minutes that parsing it would take."""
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


def _mark(messages: Sequence[str]) -> str:
    return digest(compact_json(list(messages)))
