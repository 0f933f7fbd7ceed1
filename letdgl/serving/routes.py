"""The service's own routes: pairs, the FAQ's answers, the page's files, health and metrics."""

from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from letdgl.limits import MAX_FAQ_RESULTS
from letdgl.serving.service import Few, Service

_PAGE = Path(__file__).with_name("page")
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class ScoreRequest(BaseModel):
    pairs: Few[tuple[str, str]]


class Scores(BaseModel):
    scores: list[float]
    threshold: float


class ExplainRequest(BaseModel):
    text_a: str
    text_b: str


class AskRequest(BaseModel):
    query: str
    top: int = Field(3, ge=1, le=MAX_FAQ_RESULTS)


class PickRequest(BaseModel):
    query: str = Field(description="The message that got the suggestions.")
    question: str = Field(description="The `question` of the suggestion that was picked.")


def own_routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/score")
    async def score(request: ScoreRequest) -> Scores:
        """The probability that each pair means the same."""
        return Scores(
            scores=await service.score(request.pairs), threshold=service.source.current.matcher.threshold
        )

    @router.post("/explain")
    async def explain(request: ExplainRequest) -> dict[str, Any]:
        """The keys of `letdgl explain --json`."""
        return await service.explain(request.text_a, request.text_b)

    @router.post("/faq/ask")
    async def ask(request: AskRequest) -> dict[str, Any]:
        """The keys of `letdgl faq ask --json`."""
        return await service.ask(request.query, request.top, reasons=True)

    @router.post("/faq/pick")
    async def pick(request: PickRequest) -> dict[str, Any]:
        """Logs which suggestion a customer picked, and gives its entry."""
        entry = service.pick(request.query, request.question)
        return {"question": entry.wordings[0], "answer": entry.answer, "extra": dict(entry.extra)}

    @router.get("/health")
    @router.head("/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(
            prometheus.generate_latest(service.registry), media_type=prometheus.CONTENT_TYPE_LATEST
        )

    for file in _PAGE.rglob("*"):
        if file.suffix in _MEDIA_TYPES:
            route = "/" if file.suffix == ".html" else f"/page/{file.relative_to(_PAGE).as_posix()}"
            router.add_api_route(route, _file_route(file), methods=["GET", "HEAD"], include_in_schema=False)
    return router


def _file_route(file: Path) -> Any:
    content, media_type = file.read_bytes(), _MEDIA_TYPES[file.suffix]

    async def page() -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    return page
