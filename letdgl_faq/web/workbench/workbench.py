"""The keeper's work, apart from HTTP. It has threads of its own, so no customer waits for it."""

import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from letdgl.errors import LetdglError
from letdgl.serving.refusals import Refusal
from letdgl_faq.encoding import EncodedTexts
from letdgl_faq.evaluation.checks import compared
from letdgl_faq.index import Index
from letdgl_faq.limits import MAX_MESSAGES_READ, MAX_UNANSWERED
from letdgl_faq.sheets.logs import is_message
from letdgl_faq.store.log import Log
from letdgl_faq.store.message_log import DAY, Message
from letdgl_faq.web.replies import DEFAULT_REPLIES
from letdgl_faq.web.service import FaqService

Result = TypeVar("Result")
_ASKED_AGAIN = 200
_MESSAGES_AT_A_TIME = 50
_SECONDS_OF_READING = 2.0


class Workbench:
    def __init__(self, service: FaqService) -> None:
        self.service, self._recorder = service, service.recorder
        self._encoded: tuple[str, EncodedTexts] = "", {}
        """The service's messages that have been encoded, after the `read_by` that they were encoded under."""

    async def read(self, job: Callable[[Index], Result]) -> Result:
        """Runs a job on the latest index, as the keeper's last change may have gone to another process."""
        return await self.service.edits.run_job(lambda: job(self._latest()))

    async def study(self, job: Callable[[Index], Result]) -> Result:
        """Runs a job that is slow or needs the message log, on a thread of its own."""
        return await self.service.studies.run_job(lambda: job(self._latest()))

    async def edit(self, change: Callable[[Index], Result]) -> Result:
        """The change is on disk and in use when this returns. If it raises, nothing has changed."""

        def job(_: Index) -> Result:
            if not self._is_writable():
                raise Refusal(403, "read_only", "The index's folder is read-only here, so it cannot change.")
            try:
                with self.service.watched.lock, self.service.index.editing() as draft:
                    return change(draft)
            except (OSError, LetdglError) as error:
                if not isinstance(error.__cause__ or error, OSError):
                    raise
                raise Refusal(507, "not_saved", f"The change was not saved. {error}") from error

        return await self.read(job)

    def state(self, index: Index) -> dict[str, Any]:
        contents, corrections = index.contents, index.saved.contents.corrections
        return {
            "entries": [
                {"wordings": list(each.wordings), "answer": each.answer, "extra": each.extra}
                for each in contents.entries
            ],
            "decisions": [{"text": text, "entry": entry} for text, entry in contents.decisions().items()],
            "corrections": [{"word": a, "relation": how, "other": b} for a, how, b, _ in corrections],
            "replies": DEFAULT_REPLIES | contents.replies,
            "is_writable": self._is_writable(),
            "has_trial_corrections": index.trial is not None,
            "keep_days": self._recorder and self._recorder.keep_days,
        }

    def messages(self, count: int, *, unanswered: bool = False) -> list[Message]:
        """Gives the service's messages, the latest first."""
        if self._recorder is None:
            return []
        self._recorder.flush()
        return self._recorder.log.latest(count, unanswered=unanswered)

    def log(self, index: Index) -> Log:
        """Gives the index's log with the service's undecided messages, and the encodings that are known."""
        log = index.log(self._undecided(index))
        return replace(log, encoded={**self._known(index), **log.encoded})

    def encode_messages(self, index: Index) -> int:
        """Encodes the service's new messages for a moment, and gives how many are left."""
        texts, known = dict.fromkeys(map(str.strip, self._undecided(index))), self._known(index)
        encoded = {text: known[text] for text in texts if text in known}
        new = sorted((text for text in texts if text not in known and is_message(text)), key=len)
        snapshot, deadline = index.snapshot, time.monotonic() + _SECONDS_OF_READING
        while new and time.monotonic() < deadline:
            encoded |= snapshot.encoder.encode(new[:_MESSAGES_AT_A_TIME], {})
            del new[:_MESSAGES_AT_A_TIME]
        self._encoded = snapshot.read_by, encoded
        return len(new)

    def unanswered(self) -> list[dict[str, Any]]:
        """Gives the messages that lately got no answer, each once, and the latest first."""
        messages = self.messages(MAX_UNANSWERED, unanswered=True)
        times = Counter(each.text for each in messages)
        return [
            {
                "query": each.text,
                "nearest": each.nearest,
                "score": each.score,
                "time": datetime.fromtimestamp(each.time, UTC).isoformat(),
                "times": times.pop(each.text),
            }
            for each in messages
            if each.text in times
        ]

    async def progress(self, seconds_east: int) -> dict[str, Any]:
        """Gives each day's verdicts, the latest messages' verdicts then and now, and the test questions."""

        def recorded(index: Index) -> tuple[list[Message], list[dict[str, int]], Any]:
            messages = self.messages(_ASKED_AGAIN)
            days = self._recorder.log.daily_counts(seconds_east) if self._recorder else []
            return messages, days, compared(index.outcomes())

        messages, days, checks = await self.study(recorded)
        answers = await self.service.try_questions([each.text for each in messages], 1)
        return {
            "days": [each | {"day": f"{datetime.fromtimestamp(each['day'] * DAY, UTC):%F}"} for each in days],
            "messages": [
                each._asdict() | {"verdict_now": answer["verdict"]}
                for each, answer in zip(messages, answers, strict=True)
            ],
            "checks": checks,
        }

    async def forget_messages(self) -> None:
        """Deletes the service's log and the index's own. The decided messages stay."""

        def clear(index: Index) -> bool:
            if self._recorder:
                self._recorder.clear()
            self._encoded = "", {}
            return index.has_log

        if await self.study(clear):
            await self.edit(lambda draft: draft.clear_log())

    def _known(self, index: Index) -> EncodedTexts:
        read_by, encoded = self._encoded
        return encoded if read_by == index.snapshot.read_by else {}

    def _undecided(self, index: Index) -> list[str]:
        decided, latest = index.contents.decisions(), self.messages(MAX_MESSAGES_READ)
        return [each.text for each in reversed(latest) if each.text.strip() not in decided]

    def _latest(self) -> Index:
        self.service.watched.refresh()
        return self.service.index

    def _is_writable(self) -> bool:
        return os.access(self.service.folder, os.W_OK)
