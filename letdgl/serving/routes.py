"""The service's own routes: pairs, the FAQ and its page, health and metrics."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from letdgl.limits import MAX_FAQ_RESULTS
from letdgl.serving.service import Service
from letdgl.tables.formats.writing import write_table

_PAGE = Path(__file__).with_name("page")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ScoreRequest(BaseModel):
    pairs: list[tuple[str, str]]


class Scores(BaseModel):
    scores: list[float]
    threshold: float


class ExplainRequest(BaseModel):
    text_a: str
    text_b: str


class AskRequest(BaseModel):
    query: str
    top: int = Field(3, ge=1, le=MAX_FAQ_RESULTS)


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
        return await service.ask(request.query, request.top)

    @router.get("/faq/unanswered")
    async def unanswered() -> list[dict[str, Any]]:
        """The questions that this process lately had no answer to."""
        return service.unanswered()

    @router.get("/faq/unanswered.xlsx", response_class=Response)
    async def unanswered_sheet() -> Response:
        """The same, with an empty column for their answers."""
        rows = [
            [each["query"], None, each["times"], each["nearest"], each["time"]]
            for each in service.unanswered()
        ]
        with TemporaryDirectory() as folder:
            write_table(
                path := Path(folder, "unanswered.xlsx"),
                ["question", "answer", "times", "nearest", "time"],
                rows,
            )
            return Response(
                path.read_bytes(),
                headers={"Content-Disposition": f"attachment; filename={path.name}"},
                media_type=_XLSX,
            )

    @router.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(
            prometheus.generate_latest(service.registry), media_type=prometheus.CONTENT_TYPE_LATEST
        )

    for route, name, kind in (
        ("/", "page.html", "html"),
        ("/page.css", "page.css", "css"),
        ("/page.js", "page.js", "javascript"),
    ):
        router.add_api_route(route, _file_route(name, f"text/{kind}"), include_in_schema=False)
    return router


def _file_route(name: str, media_type: str) -> Any:
    content = (_PAGE / name).read_bytes()

    async def page() -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    return page
