"""The customers' messages that an index was built with."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from letdgl.errors import LetdglError
from letdgl.storage.files import compact_json, digest
from letdgl_faq.encoding import texts as encoding
from letdgl_faq.encoding.texts import EncodedText, TextEncoder
from letdgl_faq.limits import MAX_LOG_MESSAGES, MAX_LOG_ROWS
from letdgl_faq.sheets.logs import is_message
from letdgl_faq.store import folder as store
from letdgl_faq.store.message_log import NONE_OF_THEM, Message

NO_MESSAGE = -1


@dataclass(frozen=True)
class Log:
    """The distinct messages as `texts`, and for each row of the files its text's position or NO_MESSAGE.

    `batches` has each file's number of rows and its digest, so that giving it again does not double it.
    `read_by` names the model and the corrections with which the texts were `encoded`.
    """

    texts: Sequence[str] = ()
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    batches: Sequence[tuple[int, str]] = ()
    encoded: Mapping[str, EncodedText] = field(default_factory=dict)
    read_by: str = ""
    rejected: Collection[str] = ()  # the service's messages for which the customer took no suggestion

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.rows[self.rows != NO_MESSAGE], minlength=len(self.texts))

    def with_file(self, messages: Sequence[str]) -> "Log":
        """Adds a file's messages. If the file has only grown since it was last given, its new rows count."""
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

    def with_served(self, messages: Sequence[Message]) -> "Log":
        rejected = {each.text.strip() for each in messages if each.picked == NONE_OF_THEM}
        return replace(self.with_messages([each.text for each in messages]), rejected=rejected)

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


def _mark(messages: Sequence[str]) -> str:
    return digest(compact_json(list(messages)))
