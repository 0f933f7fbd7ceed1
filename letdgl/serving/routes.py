"""The service's own routes: pairs, the page's files, health and metrics."""

from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Response
from pydantic import BaseModel

from letdgl.serving.service import BoundedList, Service

_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class ScoreRequest(BaseModel):
    pairs: BoundedList[tuple[str, str]]


class Scores(BaseModel):
    scores: list[float]
    threshold: float


class ExplainRequest(BaseModel):
    text_a: str
    text_b: str


def own_routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/score")
    async def score(request: ScoreRequest) -> Scores:
        """The probability that each pair means the same."""
        return Scores(scores=await service.score(request.pairs), threshold=service.matcher.threshold)

    @router.post("/explain")
    async def explain(request: ExplainRequest) -> dict[str, Any]:
        """The keys of `letdgl explain --json`."""
        return await service.explain(request.text_a, request.text_b)

    @router.get("/health")
    @router.head("/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(
            prometheus.generate_latest(service.registry), media_type=prometheus.CONTENT_TYPE_LATEST
        )

    files = {file.relative_to(folder): file for folder in service.page_folders for file in folder.rglob("*")}
    for name, file in files.items():
        if file.suffix in _MEDIA_TYPES:
            route = "/" if file.suffix == ".html" else f"/page/{name.as_posix()}"
            router.add_api_route(route, file_route(file), methods=["GET", "HEAD"], include_in_schema=False)
    return router


def file_route(file: Path, *, may_be_framed: bool = False) -> Any:
    policy = _POLICY + "; frame-ancestors 'none'" * (not may_be_framed)
    headers = {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }
    content, media_type = file.read_bytes(), _MEDIA_TYPES[file.suffix]

    async def page() -> Response:
        return Response(content, headers=headers, media_type=media_type)

    return page
