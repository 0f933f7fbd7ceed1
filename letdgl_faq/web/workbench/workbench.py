"""The keeper's work, apart from HTTP. It has threads of its own, so no customer waits for it."""

import os
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Query

from letdgl.errors import LetdglError
from letdgl.serving.refusals import Refusal
from letdgl_faq.encoding.texts import EncodedTexts
from letdgl_faq.evaluation.checks import compared
from letdgl_faq.index.open_index import Index, measure_step
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.jobs.forgetting import forget_in_index, forget_in_service
from letdgl_faq.learning.review import review
from letdgl_faq.learning.topics import topics
from letdgl_faq.limits import MAX_MESSAGES_READ, MAX_REVIEWED, MAX_UNANSWERED
from letdgl_faq.results import ReviewItem, Topic, outcome
from letdgl_faq.sheets.logs import is_message
from letdgl_faq.store.fared import read_fared
from letdgl_faq.store.log import Log
from letdgl_faq.store.log_places import used_logs
from letdgl_faq.store.message_log import Message
from letdgl_faq.web.replies import DEFAULT_REPLIES
from letdgl_faq.web.service import FaqService

Result = TypeVar("Result")
Count = Annotated[int | None, Query(ge=1, le=MAX_REVIEWED)]
NOT_CACHED = {"Cache-Control": "no-store"}
_ASKED_AGAIN = 200
_MESSAGES_AT_A_TIME = 50
_SECONDS_OF_READING = 2.0


class Workbench:
    def __init__(self, service: FaqService) -> None:
        self.service, self._recorder = service, service.recorder
        self._encoded: tuple[str, EncodedTexts] = "", {}
        """The service's messages that have been encoded, after the `read_by` that they were encoded under."""
        self._unmeasured: queue.Queue[tuple[Path, Snapshot, Snapshot]] = queue.Queue()
        service.jobs.append(self._measure)

    @property
    def is_measuring(self) -> bool:
        return bool(self._unmeasured.unfinished_tasks)

    async def read(self, job: Callable[[Index], Result]) -> Result:
        """Runs a job on the latest index, as the keeper's last change may have gone to another process."""
        return await self.service.edits.run_job(lambda: job(self._latest()))

    async def study(self, job: Callable[[Index], Result]) -> Result:
        """Runs a job that is slow or needs the message log, on a thread of its own."""
        return await self.service.studies.run_job(lambda: job(self._latest()))

    async def edit(self, change: Callable[[Index], Any], source: str = "page") -> dict[str, Any]:
        """The change is saved and in use when this returns its `step`. If it raises, nothing has changed."""

        def job(index: Index) -> dict[str, Any]:
            if not self._is_writable():
                raise Refusal(403, "read_only", "The index's folder is read-only here, so it cannot change.")
            try:
                with self.service.watched.lock, index.editing(source, self._measure_later) as latest:
                    n_steps, report = len(latest.saved.history), change(latest) or {}
                return report | {"step": n_steps + 1 if len(latest.saved.history) > n_steps else None}
            except (OSError, LetdglError) as error:
                if not isinstance(error.__cause__ or error, OSError):
                    raise
                raise Refusal(507, "not_saved", f"The change was not saved. {error}") from error

        return await self.read(job)

    def state(self, index: Index) -> dict[str, Any]:
        saved = index.saved
        contents, positions = saved.contents, {key: at for at, key in enumerate(saved.contents.entries)}
        return {
            "entries": [
                {"id": each.id, "wordings": list(each.wordings), "answer": each.answer, "extra": each.extra}
                for each in contents.entries.values()
            ],
            "decisions": [
                {"id": key, "text": saved.messages.get(key), "entry": positions.get(entry)}
                for key, entry in saved.decisions.items()
            ],
            "forgotten_at": saved.history.forgotten_at,
            "corrections": [
                {"word": a, "relation": how, "other": b} for a, how, b, _ in contents.corrections.values()
            ],
            "replies": DEFAULT_REPLIES | contents.replies,
            "has_checks": bool(contents.checks),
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
        """Gives the index's log with the service's messages, and the encodings that are known."""
        log = index.log(self.messages(MAX_MESSAGES_READ)[::-1])
        return replace(log, encoded={**self._known(index), **log.encoded})

    def review(self, index: Index, count: int | None) -> list[ReviewItem]:
        return review(index.search, self.log(index), count)

    def topics(self, index: Index, count: int | None) -> list[Topic]:
        return topics(self.log(index), index.snapshot, count)

    def encode_messages(self, index: Index) -> int:
        """Encodes the service's new messages for a moment, and gives how many are left."""
        texts, known = {each.text.strip() for each in self.messages(MAX_MESSAGES_READ)}, self._known(index)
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

        def recorded(index: Index) -> tuple[list[Message], dict[str, Any]]:
            messages = self.messages(_ASKED_AGAIN)
            days = self._recorder.log.daily_counts(seconds_east) if self._recorder else []
            checks = compared(index.snapshot.outcomes)
            return messages, {
                "days": days,
                "uploaded": _uploaded(index),
                "checks": checks and checks | {"before": _first_fared(index)},
            }

        messages, found = await self.study(recorded)
        answers = await self.service.try_questions([each.text for each in messages], 1)
        asked = zip(messages, answers, strict=True)
        return found | {"messages": [each._asdict() | {"verdict_now": outcome(now)} for each, now in asked]}

    async def forget_messages(self) -> dict[str, Any]:
        """Gives each of the service's logs with the number of messages that were deleted from it."""
        served: set[str] = set()

        def clear(index: Index) -> dict[str, int]:
            self._encoded = "", {}
            served.update(texts := self._recorder.clear() if self._recorder else [])
            own = {self._recorder.log.name: len(texts)} if self._recorder else {}
            others = [each for each in used_logs(index.folder) if each.name not in own]
            return own | dict(forget_in_service(others, served))

        deleted, saved = await self.study(clear), self.service.index.saved
        if saved.manifest.log or saved.messages or self._is_writable():  # a read-only export holds none
            await self.edit(lambda index: forget_in_index(index, served))
        return {"deleted": deleted}

    def _known(self, index: Index) -> EncodedTexts:
        read_by, encoded = self._encoded
        return encoded if read_by == index.snapshot.read_by else {}

    def _measure_later(self, folder: Path, before: Snapshot, after: Snapshot) -> None:
        if after.contents.checks:
            self._unmeasured.put((folder, before, after))

    def _measure(self, stop: threading.Event) -> None:
        """Test questions take seconds, for which no decision should wait."""
        while not stop.is_set():
            with suppress(queue.Empty):
                step = self._unmeasured.get(timeout=0.2)
                try:
                    measure_step(*step)
                finally:
                    self._unmeasured.task_done()

    def _latest(self) -> Index:
        self.service.watched.refresh()
        return self.service.index

    def _is_writable(self) -> bool:
        return os.access(self.service.folder, os.W_OK)


def _uploaded(index: Index) -> list[dict[str, str]]:
    """Asks the latest of the index's own messages, without the keeper's decisions and with them."""
    texts, now = index.log(()).texts[-_ASKED_AGAIN:], index.snapshot
    before = now.changed(contents=replace(now.contents, decisions={}))
    asked = (each.ask(texts, 1) if texts else [] for each in (before, now))
    return [{"verdict": outcome(old), "verdict_now": outcome(new)} for old, new in zip(*asked, strict=True)]


def _first_fared(index: Index) -> dict[str, int] | None:
    """Gives how the test questions fared when they were stored, or else when they were first asked."""
    history = index.saved.history
    stored = max(at for at, step in history.steps.items() for each in step.changes if each.part == "checks")
    noted = sorted((at, each) for at, each in read_fared(index.folder, history).items() if at >= stored)
    at, first = next(iter(noted), (0, dict[str, Any](before=None)))
    return {name: first[name] for name in ("right", "wrong")} if at == stored else first["before"]
