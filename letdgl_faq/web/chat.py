"""The FAQ as a chat model, in OpenAI's protocol."""

import json
import time
import uuid
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.serving.refusals import Refusal
from letdgl.serving.service import BoundedList, checked, whole_characters
from letdgl_faq.results import MOST_BRANCHES
from letdgl_faq.web.replies import chosen_number, offered, worded, worded_answer
from letdgl_faq.web.service import FaqService

MODEL = "letdgl"


class ChatMessage(BaseModel):
    role: str
    content: str | BoundedList[Any] | None = Field(None, description="Of its parts, only the texts count.")

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            texts = (part.get("text") for part in self.content if isinstance(part, dict))
            return "\n".join(text for text in texts if isinstance(text, str))
        return self.content or ""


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
        """Answers the last user's message. A number picks among the suggestions of the reply before it."""
        turns = [each for each in request.messages if each.role in ("user", "assistant")]
        while turns and turns[-1].role != "user":
            turns.pop()
        if not turns:
            raise Refusal(422, "invalid", "`messages` holds none whose role is user.")
        message = checked(turns[-1].text)
        reply = _reply_to_a_pick(service, message, turns[-3:-1])
        if reply is None:
            reply = worded(await service.ask(message, MOST_BRANCHES), service.index.contents.replies)
        return (_streamed if request.stream else _whole)(request, message, reply)

    return router


def _reply_to_a_pick(service: FaqService, message: str, before: list[ChatMessage]) -> str | None:
    if [each.role for each in before] != ["user", "assistant"]:
        return None
    query, reply = (whole_characters(each.text[:MAX_TEXT_CHARACTERS]) for each in before)
    listed, number = offered(reply, service.index.search.labels), chosen_number(message)
    question = message.strip() if message.strip() in listed.values() else listed.get(number or 0)
    if question is None:
        return reply if listed and number else None  # a number that was not offered is asked for again
    entry = service.pick(query, question)
    return worded_answer(entry.wordings[0], entry.answer, service.index.contents.replies)


def _whole(request: ChatRequest, message: str, reply: str) -> Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    return JSONResponse(_head(request, "chat.completion") | {"choices": [choice]} | _usage(message, reply))


def _streamed(request: ChatRequest, message: str, reply: str) -> Response:
    """The reply is whole before its first event, so all of them go out at once."""
    deltas = [({"role": "assistant", "content": ""}, None), ({"content": reply}, None), ({}, "stop")]
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]} for delta, reason in deltas
    ]
    if request.stream_options and request.stream_options.include_usage:
        chunks.append({"choices": []})
    chunks[-1] |= _usage(message, reply)
    head = _head(request, "chat.completion.chunk")
    events = [*(json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
    return Response("".join(f"data: {event}\n\n" for event in events), media_type="text/event-stream")


def _head(request: ChatRequest, kind: str) -> dict[str, Any]:
    model = whole_characters(request.model or MODEL)
    return {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": kind, "created": int(time.time()), "model": model}


def _usage(message: str, reply: str) -> dict[str, Any]:
    """Characters stand for tokens."""
    counts = {"prompt_tokens": len(message), "completion_tokens": len(reply)}
    return {"usage": counts | {"total_tokens": sum(counts.values())}}
