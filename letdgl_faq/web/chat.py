"""The FAQ as a chat model, in OpenAI's protocol."""

import json
import time
import uuid
from itertools import pairwise
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.serving.refusals import Refusal
from letdgl.serving.service import BoundedList, checked, whole_characters
from letdgl_faq.results import NONE
from letdgl_faq.web.conversation import Menu, Reply, choice_in, reply_to
from letdgl_faq.web.replies import offered
from letdgl_faq.web.service import FaqService

MODEL = "letdgl"
_TURNS_READ = 12
_OPEN_WEBUI_TASK = "### Task:"
"""Its prompts for titles and tags are no customer's messages. It reads JSON, and has defaults of its own."""


class ChatMessage(BaseModel):
    role: str
    content: str | BoundedList[Any] | None = Field(None, description="Of its parts, only the texts count.")

    @property
    def text(self) -> str:
        """AstrBot adds a reminder for the model to what the customer wrote."""
        parts = self.content if isinstance(self.content, list) else [{"text": self.content}]
        texts = (part.get("text") for part in parts if isinstance(part, dict))
        own = (text.partition("<system_reminder>")[0].strip() for text in texts if isinstance(text, str))
        return "\n".join(filter(None, own))


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class ChatRequest(BaseModel):
    model: str | None = Field(None, description="Any name: a service has one FAQ.")
    messages: BoundedList[ChatMessage]
    stream: bool | None = False
    stream_options: StreamOptions | None = None


def chat_routes(service: FaqService) -> APIRouter:
    router, started = APIRouter(tags=["chat"]), int(time.time())

    @router.get("/v1/models")
    async def models() -> dict[str, Any]:
        model = {"id": MODEL, "object": "model", "created": started, "owned_by": MODEL}
        return {"object": "list", "data": [model] if service.has_index else []}

    @router.post("/v1/chat/completions")
    async def complete(request: ChatRequest) -> Response:
        """Answers the last user's message. A number picks among the suggestions that are open."""
        turns = [each for each in request.messages if each.role in ("user", "assistant")]
        while turns and turns[-1].role != "user":
            turns.pop()
        if not turns:
            raise Refusal(422, "invalid", "`messages` needs a message whose role is user.")
        if (message := turns[-1].text).startswith(_OPEN_WEBUI_TASK):
            reply = Reply("{}", NONE)
        else:
            reply = await reply_to(service, checked(message), _menu_before(service, turns[:-1]))
        return (_streamed if request.stream else _whole)(request, message, reply)

    return router


def _menu_before(service: FaqService, turns: list[ChatMessage]) -> Menu | None:
    """A menu stays open, and belongs to the message that got it, while the customer chooses from it."""
    menu, known = None, service.ids_by_label()
    for asked, replied in pairwise(turns[-_TURNS_READ:]):
        if (asked.role, replied.role) == ("user", "assistant"):
            message, reply = (whole_characters(each.text[:MAX_TEXT_CHARACTERS]) for each in (asked, replied))
            labels = offered(reply, known)
            if menu and choice_in(message, menu):
                menu = menu._replace(is_answered=menu.is_answered or not labels)
            else:
                menu = Menu(message, labels)
    return menu if turns and turns[-1].role == "assistant" else None


def _whole(request: ChatRequest, message: str, reply: Reply) -> Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}
    return JSONResponse(
        _head(request, "chat.completion", reply) | {"choices": [choice]} | _usage(message, reply.text)
    )


def _streamed(request: ChatRequest, message: str, reply: Reply) -> Response:
    """The reply is whole before its first event, so all of them go out at once."""
    deltas = [({"role": "assistant", "content": ""}, None), ({"content": reply.text}, None), ({}, "stop")]
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]} for delta, reason in deltas
    ]
    if request.stream_options and request.stream_options.include_usage:
        chunks.append({"choices": []})
    chunks[-1] |= _usage(message, reply.text)
    head = _head(request, "chat.completion.chunk", reply)
    events = [*(json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
    return Response("".join(f"data: {event}\n\n" for event in events), media_type="text/event-stream")


def _head(request: ChatRequest, kind: str, reply: Reply) -> dict[str, Any]:
    model = whole_characters(request.model or MODEL)
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": kind,
        "created": int(time.time()),
        "model": model,
        "verdict": reply.verdict,
        "suggestions": reply.suggestions,
    }


def _usage(message: str, reply: str) -> dict[str, Any]:
    """Characters stand for tokens."""
    counts = {"prompt_tokens": len(message), "completion_tokens": len(reply)}
    return {"usage": counts | {"total_tokens": sum(counts.values())}}
