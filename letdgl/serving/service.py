"""The service's work, apart from HTTP: checking, queueing and counting."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

import prometheus_client as prometheus
from pydantic import Field

from letdgl.faq.answers import Answer
from letdgl.faq.faq import Faq
from letdgl.limits import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from letdgl.serving.platforms.documents import readings
from letdgl.serving.recorder import Recorder
from letdgl.serving.refusals import Refusal
from letdgl.serving.scheduler import Scheduler
from letdgl.serving.source import Source
from letdgl.tables.faq import FaqEntry
from letdgl.text.tokenizer import has_visible_character

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_COST_OF_A_TEXT = 4  # beside its characters
_CHARACTERS_READ = 1000
"""Of a document or a query to rerank. No recipe reads more than 512 tokens."""

Item = TypeVar("Item")
Few = Annotated[list[Item], Field(max_length=MAX_DOCUMENTS, fail_fast=True)]
"""A list in a request. Listing each fault of a million items would hold up all other requests."""


class Service:
    def __init__(self, source: Source, recorder: Recorder | None) -> None:
        self.source, self.recorder = source, recorder
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.seconds = prometheus.Histogram(
            "letdgl_request_seconds", "Requests.", ["route", "status"], registry=registry
        )
        self._questions = prometheus.Counter(
            "letdgl_questions", "Asked of the FAQ.", ["answered", "verdict"], registry=registry
        )
        batches = prometheus.Summary(
            "letdgl_batch_requests", "Requests that shared a batch.", registry=registry
        )
        self.scheduler = Scheduler(batches.observe)
        gauges = [
            ("letdgl_waiting_texts", "In the queue.", lambda: self.scheduler.n_waiting),
            ("letdgl_reloads", "Changes picked up.", lambda: source.reloads),
            ("letdgl_stale", "1 when the latest change could not be loaded.", lambda: source.is_stale),
        ]
        if recorder:
            gauges += [
                ("letdgl_log_failing", "1 while the log cannot be written.", lambda: recorder.is_failing),
                ("letdgl_log_lost", "Messages that were never logged.", lambda: recorder.n_lost),
            ]
        for name, meaning, value in gauges:
            prometheus.Gauge(name, meaning, registry=registry).set_function(value)

    @property
    def faq(self) -> Faq:
        if (faq := self.source.current.faq) is None:
            raise Refusal(
                404,
                "no_faq",
                "This service holds a run and no FAQ. Serve a folder that `letdgl faq build` wrote.",
            )
        return faq

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        pairs = [(checked(a, may_be_empty=False), checked(b, may_be_empty=False)) for a, b in pairs]
        costs = [_cost(*pair) for pair in pairs]
        return await self.scheduler.run(self._scores, pairs, costs, n_texts=len(pairs))

    async def rerank(self, query: str, documents: Sequence[str]) -> list[float]:
        """Long texts are cut, and a document with nothing to read gets 0."""
        query = checked(query.lstrip()[:_CHARACTERS_READ], may_be_empty=False)
        asked = [(query, document[:MAX_TEXT_CHARACTERS]) for document in documents]
        # A document has a few readings, and the query is encoded once for all of them.
        costs = [2 * _cost(document) + len(query) // 4 for _, document in asked]
        return await self.scheduler.run(self._document_scores, asked, costs, n_texts=len(asked))

    async def explain(self, text_a: str, text_b: str) -> dict[str, Any]:
        matcher = self.source.current.matcher
        pair = checked(text_a, may_be_empty=False), checked(text_b, may_be_empty=False)
        return await self.scheduler.run_whole(lambda: matcher.explain(*pair).to_dict(), _cost(*pair))

    async def ask(self, query: str, top: int, *, reasons: bool = False) -> Answer:
        """A customer's question, which is counted and logged."""
        (answer,) = await self.try_questions([query], top, reasons=reasons)
        self._questions.labels(str(answer["is_match"]).lower(), answer["verdict"]).inc()
        if self.recorder and has_visible_character(query):
            self.recorder.note_answer(answer)
        return answer

    async def try_questions(self, queries: Sequence[str], top: int, *, reasons: bool = False) -> list[Answer]:
        asked = [(checked(query), top, reasons) for query in queries]
        costs = [_cost(query) + top for query in queries]
        return await self.scheduler.run(self._answers, asked, costs, n_texts=len(asked))

    def pick(self, query: str, question: str) -> FaqEntry:
        """The entry that a customer chose among the suggestions for their `query`. It teaches nothing."""
        entry = next((each for each in self.faq.entries if each.wordings[0] == question), None)
        if entry is None:
            raise Refusal(404, "entry_gone", "No entry has this question.")
        if self.recorder:
            self.recorder.note_pick(checked(query), question)
        return entry

    def _scores(self, pairs: list[tuple[str, str]]) -> list[float]:
        return self.source.current.matcher.predict(pairs).tolist()

    def _document_scores(self, asked: list[tuple[str, str]]) -> list[float]:
        matcher = self.source.current.matcher
        found = [
            [
                (reading, (query, text))
                for reading in readings(whole_characters(document), query)
                if matcher.can_read(text := reading.text[:_CHARACTERS_READ])
            ]
            for query, document in asked
        ]
        pairs = list(dict.fromkeys(pair for own in found for _, pair in own))
        scores = dict(zip(pairs, matcher.predict(pairs).tolist(), strict=True))
        return [max((each.weighed(scores[pair]) for each, pair in own), default=0.0) for own in found]

    def _answers(self, asked: list[tuple[str, int, bool]]) -> list[Answer]:
        faq, found = self.faq, dict[tuple[str, int, bool], Answer]()
        for top, reasons in {each[1:] for each in asked}:
            alike = [each for each in asked if each[1:] == (top, reasons)]
            answers = faq.ask_many([each[0] for each in alike], top, reasons=reasons)
            found |= dict(zip(alike, answers, strict=True))
        return [found[each] for each in asked]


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


def _cost(*texts: str) -> int:
    return sum(len(text) + _COST_OF_A_TEXT for text in texts)
