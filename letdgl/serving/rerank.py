"""The rerank protocols of TEI, and of Cohere and Jina."""

import math
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from letdgl.limits import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from letdgl.serving.refusals import Refusal
from letdgl.serving.service import Service, whole_characters

_NEAREST_TO_CERTAIN = 1e-7


class Document(BaseModel):
    text: str


class CohereRequest(BaseModel):
    model: str | None = Field(None, description="Not used: a service has one model.")
    query: str
    documents: list[str | Document]
    top_n: int | None = Field(None, ge=0)
    return_documents: bool | None = False


class TeiRequest(CohereRequest):
    """With `documents` in the place of `texts`, the reply is Cohere's."""

    documents: list[str | Document] | None = None  # type: ignore[assignment]
    texts: list[str] | None = None
    truncate: bool | None = False
    raw_scores: bool | None = False
    return_text: bool | None = False


def rerank_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["rerank"])

    async def ranked(query: str, texts: list[str], *, truncate: bool = False) -> list[tuple[int, float]]:
        end = MAX_TEXT_CHARACTERS if truncate else None
        scores = await service.rerank(query[:end], [text[:end] for text in texts])
        return sorted(enumerate(scores), key=lambda item: -item[1])

    @router.post("/v1/rerank")
    @router.post("/v2/rerank")
    async def cohere_rerank(request: CohereRequest) -> dict[str, Any]:
        texts = [each if isinstance(each, str) else each.text for each in request.documents]
        results = [
            {"index": index, "relevance_score": score}
            | ({"document": {"text": whole_characters(texts[index])}} if request.return_documents else {})
            for index, score in (await ranked(request.query, texts))[: request.top_n]
        ]
        return {"results": results}

    @router.post("/rerank")
    async def tei_rerank(request: TeiRequest) -> list[dict[str, Any]] | dict[str, Any]:
        if (request.texts is None) == (request.documents is None):
            raise Refusal(422, "Give `texts` or `documents`, and not both.")
        if request.texts is None:
            return await cohere_rerank(request)
        return [
            {"index": index, "score": _logit(score) if request.raw_scores else score}
            | ({"text": whole_characters(request.texts[index])} if request.return_text else {})
            for index, score in await ranked(request.query, request.texts, truncate=bool(request.truncate))
        ]

    @router.get("/info")
    async def info() -> dict[str, Any]:
        served = service.source.current
        return {
            "model_id": whole_characters(service.source.folder.resolve().name),
            "model_type": {"reranker": {"id2label": {"0": "LABEL_0"}, "label2id": {"LABEL_0": 0}}},
            "max_input_length": MAX_TEXT_CHARACTERS,
            "max_client_batch_size": MAX_DOCUMENTS,
            "version": version("letdgl"),
            "threshold": served.matcher.threshold,
            "faq": served.faq and {"entries": len(served.faq.entries), "threshold": served.faq.threshold},
        }

    return router


def _logit(score: float) -> float:
    return math.log(max(score, _NEAREST_TO_CERTAIN**4) / max(1 - score, _NEAREST_TO_CERTAIN))
