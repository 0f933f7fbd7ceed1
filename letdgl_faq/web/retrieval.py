"""The FAQ as Dify's external knowledge."""

import operator
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field, field_validator

from letdgl_faq.results import MOST_BRANCHES, SUGGEST, SUGGESTIONS, Result
from letdgl_faq.web.service import FaqService

_ONLY_A_SUGGESTION = "（这条问答未必是用户所问。请先反问用户是不是想问这个问题，不要直接当作答案。）"
# Conditions are checked for every entry, so they are few and short.
_MOST_ITEMS = Field(max_length=50, fail_fast=True)
Value = Annotated[str, Field(max_length=1000)]
Values = Annotated[list[Value], _MOST_ITEMS]
Test = Callable[[str, Any], bool]
"""Tells whether an entry's cell meets a condition's value."""


def _as_numbers(compare: Callable[[float, float], bool], parse: Callable[[Any], float] = float) -> Test:
    def test(cell: str, value: Any) -> bool:
        try:
            return compare(parse(cell), parse(value))
        except (TypeError, ValueError, OverflowError):
            return False

    return test


def _seconds(value: Any) -> float:
    """Dify gives a time in seconds, and a sheet gives a date."""
    if not isinstance(value, str) or value.isdecimal():
        return float(value)
    moment = datetime.fromisoformat(value)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _is_in(cell: str, value: Any) -> bool:
    return cell in map(str.strip, value if isinstance(value, list) else str(value).split(","))


_TESTS: dict[str, Test] = {
    "contains": lambda cell, value: str(value) in cell,
    "not contains": lambda cell, value: str(value) not in cell,
    "start with": lambda cell, value: cell.startswith(str(value)),
    "end with": lambda cell, value: cell.endswith(str(value)),
    "is": lambda cell, value: cell == str(value),
    "is not": lambda cell, value: cell != str(value),
    "in": _is_in,
    "not in": lambda cell, value: not _is_in(cell, value),
    "empty": lambda cell, _: not cell,
    "not empty": lambda cell, _: bool(cell),
    "=": _as_numbers(operator.eq),
    "≠": _as_numbers(operator.ne),
    ">": _as_numbers(operator.gt),
    "<": _as_numbers(operator.lt),
    "≥": _as_numbers(operator.ge),
    "≤": _as_numbers(operator.le),
    "before": _as_numbers(operator.lt, _seconds),
    "after": _as_numbers(operator.gt, _seconds),
}


class Condition(BaseModel):
    name: Value | Values = Field(description="A column of the FAQ's sheet.")
    comparison_operator: str
    value: Value | int | float | Values | None = None

    @field_validator("comparison_operator")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in _TESTS:
            raise ValueError(f"it must be one of {', '.join(_TESTS)}")
        return name

    def holds(self, cells: Mapping[str, str]) -> bool:
        names = [self.name] if isinstance(self.name, str) else self.name
        return any(_TESTS[self.comparison_operator](cells.get(name, ""), self.value) for name in names)


class Conditions(BaseModel):
    logical_operator: Literal["and", "or"] | None = "and"
    conditions: Annotated[list[Condition], _MOST_ITEMS] | None = None

    def hold(self, cells: Mapping[str, str]) -> bool:
        combined = any if self.logical_operator == "or" else all
        return not self.conditions or combined(each.holds(cells) for each in self.conditions)


class Setting(BaseModel):
    top_k: int = Field(default=SUGGESTIONS, ge=0)
    score_threshold: float | None = None


class RetrievalRequest(BaseModel):
    knowledge_id: str | int | None = Field(None, description="Any name: a service has one FAQ.")
    query: str
    retrieval_setting: Setting = Setting()
    metadata_condition: Conditions | None = None


def retrieval_routes(service: FaqService) -> APIRouter:
    router = APIRouter(tags=["retrieval"])

    @router.post("/retrieval")
    async def retrieve(request: RetrievalRequest | None = None) -> dict[str, Any]:
        """Gives the entry that answers, or the suggestions. Dify registers with an empty request."""
        if request is None:
            return {"records": []}
        setting, wanted = request.retrieval_setting, request.metadata_condition
        among = (lambda entry: wanted.hold(entry.extra)) if wanted and wanted.conditions else None
        answer = await service.ask(request.query, MOST_BRANCHES, among=among)
        records = [
            _record(result, answer["verdict"])
            for result in (answer["results"][:1] if answer["is_match"] else answer["suggestions"])
            if result["score"] >= (setting.score_threshold or 0)
        ]
        return {"records": sorted(records, key=lambda record: -record["score"])[: setting.top_k]}

    return router


def _record(result: Result, verdict: str) -> dict[str, Any]:
    """Dify's model reads only the content, so that must tell it when the entry may be another question's."""
    question = result["label"]
    own = {"document_id": result["id"], "verdict": verdict}
    lines = _ONLY_A_SUGGESTION if verdict == SUGGEST else None, question, result["answer"]
    return {
        "content": "\n".join(filter(None, lines)),
        "score": result["score"],
        "title": question,
        "metadata": result["extra"] | own,
    }
