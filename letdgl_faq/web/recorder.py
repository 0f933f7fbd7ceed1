"""Writes to the message log in the background, so that no answer waits for a disk or a database."""

import logging
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl_faq.limits import MAX_KEEP_DAYS, MAX_UNWRITTEN_MESSAGES
from letdgl_faq.results import Answer, outcome
from letdgl_faq.store.folder import INDEX_FORMAT
from letdgl_faq.store.log_places import open_log, remember
from letdgl_faq.store.message_log import DAY, LogUnavailable, Message, MessageLog, Pick

log = logging.getLogger("letdgl.faq")
_SECONDS_BETWEEN_WRITES = 0.1
_SECONDS_BETWEEN_TRIES = 2.0
_SECONDS_BETWEEN_EXPIRIES = 60.0


class Recorder:
    def __init__(self, messages: MessageLog, keep_days: float) -> None:
        self.log, self.keep_days = messages, keep_days
        self.is_failing = False
        self.n_lost = 0
        """Counts the messages for which there was no room while the log was failing."""
        self._unwritten: deque[Message | Pick] = deque()
        self._writing = threading.Lock()
        self._next_expiry = 0.0

    def note_answer(self, answer: Answer) -> None:
        now, results = int(time.time()), answer["results"]
        expires = now + round(self.keep_days * DAY)
        nearest = (results[0]["question"], results[0]["score"]) if results else (None, None)
        self._note(Message(now, expires, answer["query"], outcome(answer), *nearest))

    def note_pick(self, text: str, question: str) -> None:
        self._note(Pick(int(time.time()), text, question))

    def work(self, stop: threading.Event) -> None:
        while not stop.wait(_SECONDS_BETWEEN_TRIES if self.is_failing else _SECONDS_BETWEEN_WRITES):
            self.flush()
        self.flush()

    def flush(self) -> None:
        """What cannot be written stays for the next try."""
        with self._writing:
            events, is_expiry_due = list(self._unwritten.copy()), time.monotonic() >= self._next_expiry
            if not (events or is_expiry_due):
                return
            try:
                if is_expiry_due:  # first, as it may make room on a full disk
                    self.log.expire(before=int(time.time() - self.keep_days * DAY))
                self.log.write(events)
            except LetdglError as error:
                if not self.is_failing:
                    log.warning("%s The answers go on, and their messages wait in memory.", error)
                self.is_failing = True
                return
            if self.is_failing:
                log.info("The message log works again.")
            if is_expiry_due:
                self._next_expiry = time.monotonic() + _SECONDS_BETWEEN_EXPIRIES
            self.is_failing = False
            for _ in events:
                self._unwritten.popleft()

    def clear(self) -> list[str]:
        with self._writing:
            self._unwritten.clear()
            return self.log.clear()

    def _note(self, event: Message | Pick) -> None:
        if len(self._unwritten) < MAX_UNWRITTEN_MESSAGES:
            self._unwritten.append(event)
        else:
            self.n_lost += 1


def open_recorder(folder: Path, place: str | None, keep_days: float) -> Recorder | None:
    """Gives None if the folder holds no index, or if the log is turned off."""
    if not 0 < keep_days <= MAX_KEEP_DAYS:
        raise LetdglError(
            f"--keep-days must be above 0 and at most {MAX_KEEP_DAYS:,}. "
            "To keep no messages, give --message-log off."
        )
    if not INDEX_FORMAT.holds(folder) or (messages := open_log(folder, place)) is None:
        return None
    with suppress(LogUnavailable):  # any other fault, such as a later format, is not mended by waiting
        messages.latest(1)
    remember(folder, messages)
    log.info("Messages are kept for %g days in %s.", keep_days, messages.name)
    return Recorder(messages, keep_days)
