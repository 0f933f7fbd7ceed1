"""The rerank protocols of TEI, and of Cohere and Jina."""

import math
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from letdgl.limits import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from letdgl.serving.refusals import Refusal
from letdgl.serving.service import BoundedList, Service, checked, whole_characters

_NEAREST_TO_CERTAIN = 1e-7


class Document(BaseModel):
    text: str


class CohereRequest(BaseModel):
    model: str | None = Field(None, description="Not used: a service has one model.")
    query: str
    documents: BoundedList[str | Document]
    top_n: int | None = Field(None, ge=0)
    return_documents: bool | None = Field(None, description="True unless it is false: MaxKB never asks.")


class TeiRequest(CohereRequest):
    """With `documents` in the place of `texts`, the reply is Cohere's."""

    documents: BoundedList[str | Document] | None = None  # type: ignore[assignment]
    texts: BoundedList[str] | None = None
    truncate: bool | None = Field(None, description="A long text is cut, unless this is false.")
    raw_scores: bool | None = False
    return_text: bool | None = False


def rerank_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["rerank"])

    async def ranked(query: str, texts: list[str]) -> list[tuple[int, float]]:
        return sorted(enumerate(await service.rerank(query, texts)), key=lambda item: -item[1])

    @router.post("/v1/rerank")
    @router.post("/v2/rerank")
    # Given a URL that ends in /v1, Cohere's client adds its own path, and RAGFlow's Jina provider adds none.
    @router.post("/v1/v1/rerank", include_in_schema=False)
    @router.post("/v1/v2/rerank", include_in_schema=False)
    @router.post("/v1", include_in_schema=False)
    async def cohere_rerank(request: CohereRequest) -> dict[str, Any]:
        texts = [each if isinstance(each, str) else each.text for each in request.documents]
        returns_documents = request.return_documents is not False
        results = [
            {"index": index, "relevance_score": score}
            | ({"document": {"text": whole_characters(texts[index])}} if returns_documents else {})
            for index, score in (await ranked(request.query, texts))[: request.top_n]
        ]
        # Characters stand for tokens. RAGFlow refuses a count of 0, which an empty query cannot reach.
        usage = {"total_tokens": len(request.query) + sum(map(len, texts))}
        return {
            "model": request.model and whole_characters(request.model),
            "results": results,
            "usage": usage,
        }

    @router.post("/rerank")
    async def tei_rerank(request: TeiRequest) -> list[dict[str, Any]] | dict[str, Any]:
        if (request.texts is None) == (request.documents is None):
            raise Refusal(422, "invalid", "Give `texts` or `documents`, and not both.")
        if request.texts is None:
            return await cohere_rerank(request)
        if request.truncate is False:
            for text in (request.query, *request.texts):
                checked(text)
        return [
            {"index": index, "score": _logit(score) if request.raw_scores else score}
            | ({"text": whole_characters(request.texts[index])} if request.return_text else {})
            for index, score in await ranked(request.query, request.texts)
        ]

    @router.get("/info")
    async def info() -> dict[str, Any]:
        return {
            "model_id": whole_characters(service.folder.resolve().name),
            "model_type": {"reranker": {"id2label": {"0": "LABEL_0"}, "label2id": {"LABEL_0": 0}}},
            "max_input_length": MAX_TEXT_CHARACTERS,
            "max_client_batch_size": MAX_DOCUMENTS,
            "version": version("letdgl"),
        } | service.info()

    return router


def _logit(score: float) -> float:
    return math.log(max(score, _NEAREST_TO_CERTAIN**4) / max(1 - score, _NEAREST_TO_CERTAIN))
