"""The keeper's work, apart from HTTP. It has threads of its own, so no customer waits for it."""

import os
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeVar

from letdgl.errors import LetdglError
from letdgl.faq.faq import Faq
from letdgl.limits import MAX_UNANSWERED
from letdgl.serving.message_log import DAY, Message
from letdgl.serving.platforms.replies import DEFAULT_REPLIES
from letdgl.serving.refusals import Refusal
from letdgl.serving.scheduler import Lane
from letdgl.serving.service import Service

Result = TypeVar("Result")
_ASKED_AGAIN = 200
_MESSAGES_AT_A_TIME = 50
_SECONDS_OF_READING = 2.0


class Workbench:
    def __init__(self, service: Service) -> None:
        self.service, self._source, self._recorder = service, service.source, service.recorder
        # A decision must wait neither for a review nor for a database that is slow to fail.
        self.lanes = self._edits, self._studies = Lane(), Lane()

    async def read(self, job: Callable[[Faq], Result]) -> Result:
        """With the latest FAQ, as the keeper's last change may have gone to another process."""
        return await self._edits.run_job(lambda: job(self._latest()))

    async def study(self, job: Callable[[Faq], Result]) -> Result:
        """For what is slow, or needs the message log."""
        return await self._studies.run_job(lambda: job(self._latest()))

    async def edit(self, change: Callable[[Faq], Result]) -> Result:
        """The change is on disk and in use when this returns. If it raises, nothing has changed."""

        def job(_: Faq) -> Result:
            if not self._is_writable():
                raise Refusal(403, "read_only", "The index's folder is read-only here, so it cannot change.")
            try:
                with self._source.editing() as draft:
                    return change(draft)
            except (OSError, LetdglError) as error:
                if not isinstance(error.__cause__ or error, OSError):
                    raise
                raise Refusal(507, "not_saved", f"The change was not saved. {error}") from error

        return await self.read(job)

    def state(self, faq: Faq) -> dict[str, Any]:
        entries = faq.entries
        return {
            "entries": [
                {"wordings": list(each.wordings), "answer": each.answer, "extra": each.extra}
                for each in entries
            ],
            "decisions": [{"text": text, "entry": entry} for text, entry in faq.decisions.items()],
            "corrections": [{"word": a, "relation": how, "other": b} for a, how, b, _ in faq.corrections],
            "replies": DEFAULT_REPLIES | faq.replies,
            "is_writable": self._is_writable(),
            "has_trial_corrections": self._source.words is not None,
            "keep_days": self._recorder and self._recorder.keep_days,
        }

    def messages(self, count: int, *, unanswered: bool = False) -> list[Message]:
        """The latest first."""
        if self._recorder is None:
            return []
        self._recorder.flush()
        return self._recorder.log.latest(count, unanswered=unanswered)

    def read_ahead(self, faq: Faq, texts: list[str]) -> int:
        """Encodes messages for a moment, and gives how many are left. They are remembered."""
        deadline = time.monotonic() + _SECONDS_OF_READING
        while (n_left := faq.read_ahead(texts, _MESSAGES_AT_A_TIME)) and time.monotonic() < deadline:
            pass
        return n_left

    def unanswered(self) -> list[dict[str, Any]]:
        """The latest first, each once."""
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
        """Each day's verdicts, the latest messages' then and now, and the keeper's test questions."""

        def recorded(faq: Faq) -> tuple[list[Message], list[dict[str, int]], Any]:
            messages = self.messages(_ASKED_AGAIN)
            return (
                messages,
                self._recorder.log.daily_counts(seconds_east) if self._recorder else [],
                faq.checked(),
            )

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
        """Of the service's log and the index's own. The decided ones stay."""

        def clear(faq: Faq) -> bool:
            if self._recorder:
                self._recorder.clear()
            faq.read_ahead([], 0)
            return faq.has_log

        if await self.study(clear):
            await self.edit(lambda draft: draft.clear_log())

    def _latest(self) -> Faq:
        self._source.refresh()
        return self.service.faq

    def _is_writable(self) -> bool:
        return os.access(self._source.folder, os.W_OK)
