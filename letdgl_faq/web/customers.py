"""The chat page for customers. It needs no key, so it gives only replies, and limits each client's rate."""

import ipaddress
import time
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from letdgl.serving.refusals import Refusal
from letdgl.serving.routes import file_route
from letdgl.serving.service import whole_characters
from letdgl_faq.limits import MAX_CHAT_CHARACTERS, MAX_CHAT_CLIENTS, MAX_MESSAGES_A_MINUTE
from letdgl_faq.results import MOST_BRANCHES
from letdgl_faq.web.conversation import Menu, reply_to
from letdgl_faq.web.replies import worded
from letdgl_faq.web.service import FaqService

_PAGE = Path(__file__).with_name("chat_page")
Typed = Annotated[str, Field(max_length=MAX_CHAT_CHARACTERS)]


class CustomerMessage(BaseModel):
    text: Typed
    query: Typed = Field("", description="The message that got the open menu, if there is one.")
    suggestions: list[str] = Field([], max_length=MOST_BRANCHES, description="Those of the open menu.")
    is_answered: bool = Field(False, description="Whether the customer has chosen from it already.")


class Rates:
    """Lets a client send a minute's messages at once, and then as time makes room."""

    def __init__(self) -> None:
        self._clear_at: OrderedDict[str, float] = OrderedDict()

    def check(self, client: str) -> None:
        with suppress(ValueError):
            if (address := ipaddress.ip_address(client)).version == 6 and not address.ipv4_mapped:
                client = address.exploded[:19]  # one household has a whole /64
        now = time.monotonic()
        clear_at = max(self._clear_at.get(client, now), now) + 60 / MAX_MESSAGES_A_MINUTE
        if clear_at - now > 60:
            raise Refusal(429, "too_fast", "Too many messages. Wait a moment.")
        self._clear_at[client] = clear_at
        self._clear_at.move_to_end(client)
        if len(self._clear_at) > MAX_CHAT_CLIENTS:
            self._clear_at.popitem(last=False)


def customer_routes(service: FaqService) -> APIRouter:
    router, rates = APIRouter(tags=["customers"]), Rates()
    for file in _PAGE.iterdir():
        path = "/chat" if file.suffix == ".html" else f"/chat/{file.name}"
        router.add_api_route(path, file_route(file, may_be_framed=True), include_in_schema=False)

    @router.get("/chat/greeting")
    async def greeting() -> dict[str, Any]:
        return {"text": worded("greeting", service.index.contents.replies)}

    @router.post("/chat/message")
    async def message(sent: CustomerMessage, request: Request) -> dict[str, Any]:
        """Gives the reply's `text`, its `verdict`, its `suggestions`, and the `menu` to send next."""
        rates.check(request.client.host if request.client else "")
        known = service.ids_by_label()
        labels = {number: each for number, each in enumerate(sent.suggestions, 1) if each in known}
        before = Menu(whole_characters(sent.query), labels, sent.is_answered)
        reply = await reply_to(service, whole_characters(sent.text), before)
        query, shown, is_answered = reply.menu or Menu("", {})
        menu = {"query": query, "suggestions": list(shown.values()), "is_answered": is_answered}
        return reply._asdict() | {"menu": menu}

    return router
