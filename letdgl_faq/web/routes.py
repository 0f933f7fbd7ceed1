"""The FAQ's routes: its own two, and those of the chat, knowledge and keeper's protocols."""

from typing import Any

from fastapi import APIRouter
from pydantic import AliasChoices, BaseModel, Field

from letdgl_faq.web.chat import chat_routes
from letdgl_faq.web.customers import customer_routes
from letdgl_faq.web.retrieval import retrieval_routes
from letdgl_faq.web.service import AskRequest, FaqService
from letdgl_faq.web.workbench.routes import keeper_routes
from letdgl_faq.web.workbench.workbench import Workbench


class PickRequest(BaseModel):
    query: str = Field(description="The message that got the suggestions.")
    id: str = Field(
        validation_alias=AliasChoices("id", "question"),
        description="Of the suggestion that was picked. Its `question` does too, if no other has it.",
    )


def faq_routes(service: FaqService) -> APIRouter:
    router = APIRouter()
    for routes in (retrieval_routes(service), chat_routes(service), keeper_routes(Workbench(service))):
        router.include_router(routes)
    if service.rights.has_chat_page:
        router.include_router(customer_routes(service))

    @router.post("/faq/ask")
    async def ask(request: AskRequest) -> Any:
        """Gives the keys of `letdgl faq ask --json`."""
        return await service.ask(request.query, request.top, reasons=True)

    @router.post("/faq/pick")
    async def pick(request: PickRequest) -> dict[str, Any]:
        """Logs which suggestion a customer picked, and gives its entry."""
        entry = service.pick(request.query, request.id)
        return {"id": entry.id, "question": entry.wordings[0], "answer": entry.answer, "extra": entry.extra}

    return router
