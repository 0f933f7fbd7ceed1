"""The service's work, apart from HTTP: checking, queueing and counting."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import prometheus_client as prometheus
from pydantic import Field
from starlette.responses import Response

from letdgl.limits import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from letdgl.matching.matcher import Matcher
from letdgl.report.pages.rendering import SHARED
from letdgl.serving.documents import likely_questions
from letdgl.serving.refusals import Refusal
from letdgl.serving.reloading import Watched
from letdgl.serving.rights import Rights
from letdgl.serving.scheduler import Scheduler
from letdgl.text.tokenizer import has_visible_character

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_COST_OF_A_TEXT = 4  # beside its characters
_CHARACTERS_READ = 1000
"""Of a document or a query to rerank. No recipe reads more than 512 tokens."""

Item = TypeVar("Item")
BoundedList = Annotated[list[Item], Field(max_length=MAX_DOCUMENTS, fail_fast=True)]
"""A list in a request. Listing each fault of a million items would hold up all other requests."""


class Service:
    """Serves a run. An application's service is a subclass, which adds its own parts."""

    page_folders: Sequence[Path] = (SHARED, Path(__file__).with_name("page"))

    def __init__(self, folder: Path, watched: Watched[Any], rights: Rights) -> None:
        self.folder, self.watched, self.rights = folder, watched, rights
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.seconds = prometheus.Histogram(
            "letdgl_request_seconds", "Requests.", ["route", "status"], registry=registry
        )
        batches = prometheus.Summary("letdgl_batch_requests", "Requests in one batch.", registry=registry)
        self.scheduler = Scheduler(batches.observe)
        self.jobs = [*(lane.work for lane in self.scheduler.lanes), watched.watch]
        """Each has a thread, and runs until it is told to stop."""
        self.add_gauge("letdgl_waiting_texts", "In the queue.", lambda: self.scheduler.n_waiting)
        self.add_gauge("letdgl_reloads", "Changes picked up.", lambda: watched.reloads)
        self.add_gauge("letdgl_stale", "1 if the latest change did not load.", lambda: watched.is_stale)

    @property
    def matcher(self) -> Matcher:
        return self.watched.current

    def info(self) -> dict[str, Any]:
        return {"threshold": self.matcher.threshold}

    def link(self) -> str:
        """Gives what follows the address that is printed."""
        return ""

    def refuse(self, error: Exception, path: str) -> Response:
        return Refusal.of(error).response()

    def add_gauge(self, name: str, meaning: str, value: Callable[[], float]) -> None:
        prometheus.Gauge(name, meaning, registry=self.registry).set_function(value)

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        pairs = [(checked(a, may_be_empty=False), checked(b, may_be_empty=False)) for a, b in pairs]
        costs = [cost_of(*pair) for pair in pairs]
        return await self.scheduler.run(self._scores, pairs, costs, n_texts=len(pairs))

    async def rerank(self, query: str, documents: Sequence[str]) -> list[float]:
        """Long texts are cut, and a document with nothing to read gets 0."""
        query = checked(query.lstrip()[:_CHARACTERS_READ], may_be_empty=False)
        asked = [(query, document[:MAX_TEXT_CHARACTERS]) for document in documents]
        # A document has a few likely questions, and the query is encoded once for all of them.
        costs = [2 * cost_of(document) + len(query) // 4 for _, document in asked]
        return await self.scheduler.run(self._document_scores, asked, costs, n_texts=len(asked))

    async def explain(self, text_a: str, text_b: str) -> dict[str, Any]:
        matcher = self.matcher
        pair = checked(text_a, may_be_empty=False), checked(text_b, may_be_empty=False)
        return await self.scheduler.run_whole(lambda: matcher.explain(*pair).to_dict(), cost_of(*pair))

    def _scores(self, pairs: list[tuple[str, str]]) -> list[float]:
        return self.matcher.predict(pairs).tolist()

    def _document_scores(self, asked: list[tuple[str, str]]) -> list[float]:
        matcher = self.matcher
        found = [
            [
                (reading, (query, text))
                for reading in likely_questions(whole_characters(document), query)
                if matcher.can_read(text := reading.text[:_CHARACTERS_READ])
            ]
            for query, document in asked
        ]
        pairs = list(dict.fromkeys(pair for own in found for _, pair in own))
        scores = dict(zip(pairs, matcher.predict(pairs).tolist(), strict=True))
        return [max((each.weighed(scores[pair]) for each, pair in own), default=0.0) for own in found]


def checked(text: str, *, may_be_empty: bool = True) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        message = f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}."
        raise Refusal(413, "too_long", message, limit=MAX_TEXT_CHARACTERS)
    if not may_be_empty and not has_visible_character(text):
        raise Refusal(422, "empty", "A text is empty.")
    return whole_characters(text)


def whole_characters(text: str) -> str:
    """JavaScript clients cut texts in the middle of an emoji, whose half no reply could hold."""
    return _HALF_A_CHARACTER.sub("\ufffd", text)


def cost_of(*texts: str) -> int:
    return sum(len(text) + _COST_OF_A_TEXT for text in texts)
