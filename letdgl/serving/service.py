"""The service's work, apart from HTTP: checking, queueing and counting."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import prometheus_client as prometheus

from letdgl.faq.answers import Answer
from letdgl.limits import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS, MAX_UNANSWERED
from letdgl.serving.batcher import Batcher
from letdgl.serving.refusals import Refusal
from letdgl.serving.source import Source
from letdgl.text.tokenizer import has_visible_character

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class Service:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.seconds = prometheus.Histogram(
            "letdgl_request_seconds", "Requests.", ["route", "status"], registry=registry
        )
        self._questions = prometheus.Counter(
            "letdgl_questions", "Asked of the FAQ.", ["answered"], registry=registry
        )
        batches = prometheus.Summary(
            "letdgl_batch_requests", "Requests that shared a batch.", registry=registry
        )
        self.batcher = Batcher(batches.observe)
        for name, meaning, value in (
            ("letdgl_waiting_texts", "In the queue.", lambda: self.batcher.n_waiting),
            ("letdgl_reloads", "Changes picked up.", lambda: source.reloads),
            ("letdgl_stale", "1 when the latest change could not be loaded.", lambda: source.is_stale),
        ):
            prometheus.Gauge(name, meaning, registry=registry).set_function(value)
        self._unanswered: deque[dict[str, Any]] = deque(maxlen=MAX_UNANSWERED)

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        _check_count(len(pairs), "pairs")
        return await self.batcher.run(self._scores, [_checked_pair(*pair) for pair in pairs])

    async def rerank(self, query: str, documents: Sequence[str]) -> list[float]:
        """A document may be a question with its answer below, so its first line counts by itself too."""
        _check_count(len(documents), "documents")
        query = _checked(query, may_be_empty=False)
        readings = [{text, text.strip().partition("\n")[0]} for text in map(_checked, documents)]
        texts = list(filter(has_visible_character, sorted(set().union(*readings))))
        scores = dict(
            zip(texts, await self.batcher.run(self._scores, [(query, text) for text in texts]), strict=True)
        )
        return [max(scores.get(text, 0.0) for text in own) for own in readings]

    async def explain(self, text_a: str, text_b: str) -> dict[str, Any]:
        matcher = self.source.current.matcher
        work = lambda pairs: [matcher.explain(*pairs[0]).to_dict()]  # noqa: E731  its own, so never batched
        return (await self.batcher.run(work, [_checked_pair(text_a, text_b)]))[0]

    async def ask(self, query: str, top: int) -> Answer:
        if self.source.current.faq is None:
            raise Refusal(
                404, "This service holds a run and no FAQ. Serve a folder that `letdgl faq build` wrote."
            )
        (answer,) = await self.batcher.run(self._answers, [(_checked(query), top)])
        self._questions.labels(str(answer["is_match"]).lower()).inc()
        if answer["results"] and not answer["is_match"]:
            nearest = answer["results"][0]
            time = datetime.now(UTC).isoformat(timespec="seconds")
            self._unanswered.append(
                {
                    "query": answer["query"],
                    "nearest": nearest["question"],
                    "score": nearest["score"],
                    "time": time,
                }
            )
        return answer

    def unanswered(self) -> list[dict[str, Any]]:
        """The latest first, each once."""
        times = Counter(each["query"] for each in self._unanswered)
        return [
            each | {"times": times.pop(each["query"])}
            for each in reversed(self._unanswered)
            if each["query"] in times
        ]

    def _scores(self, pairs: list[tuple[str, str]]) -> list[float]:
        return self.source.current.matcher.predict(pairs).tolist()

    def _answers(self, asked: list[tuple[str, int]]) -> list[Answer]:
        faq, found = self.source.current.faq, dict[tuple[str, int], Answer]()
        assert faq is not None
        for top in {top for _, top in asked}:
            alike = [each for each in asked if each[1] == top]
            found |= dict(zip(alike, faq.ask_many([query for query, _ in alike], top), strict=True))
        return [found[each] for each in asked]


def _check_count(count: int, what: str) -> None:
    if count > MAX_DOCUMENTS:
        raise Refusal(413, f"The request has {count:,} {what}, and the limit is {MAX_DOCUMENTS:,}.")


def _checked_pair(a: str, b: str) -> tuple[str, str]:
    return _checked(a, may_be_empty=False), _checked(b, may_be_empty=False)


def _checked(text: str, *, may_be_empty: bool = True) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refusal(413, f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}.")
    if not may_be_empty and not has_visible_character(text):
        raise Refusal(422, "A text is empty.")
    return whole_characters(text)


def whole_characters(text: str) -> str:
    """JavaScript clients cut texts in the middle of an emoji, whose half no reply could hold."""
    return _HALF_A_CHARACTER.sub("\ufffd", text)
