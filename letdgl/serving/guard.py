"""What every request passes first: the key, the host that it names, and the size of its body."""

import base64
import hmac
import ipaddress
from contextlib import suppress

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from letdgl.limits import MAX_BODY_BYTES
from letdgl.serving.refusals import Refusal, refusal_response

KEY_VARIABLE = "LETDGL_API_KEY"


class Guard:
    def __init__(self, app: ASGIApp, *, key: str | None, only_loopback: bool) -> None:
        self._app, self._key, self._only_loopback = app, key, only_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["path"], scope["method"]) == ("/health", "GET"):
            return await self._app(scope, receive, send)
        try:
            self._check(Request(scope))
            waiting = await _whole_body(receive)
        except Refusal as refusal:
            return await refusal_response(refusal.status, str(refusal))(scope, receive, send)

        async def replayed() -> Message:
            return waiting.pop(0) if waiting else await receive()

        return await self._app(scope, replayed, send)

    def _check(self, request: Request) -> None:
        if self._key and not hmac.compare_digest(_given_key(request), self._key.encode()):
            raise Refusal(
                401, "Send the key as `Authorization: Bearer KEY`, or in a browser as the password."
            )
        # A web page can point a name of its own at 127.0.0.1, and would then read the unanswered questions.
        host = request.headers.get("host", "")
        name = host.rpartition("]")[0].lstrip("[") or host.partition(":")[0]
        if self._only_loopback and not is_loopback(name):
            raise Refusal(403, f"Without {KEY_VARIABLE} or --no-key, only requests to localhost are served.")
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise _too_large()


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def _given_key(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


async def _whole_body(receive: Receive) -> list[Message]:
    """A body that is sent in chunks names no length."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            raise _too_large()
        if not message.get("more_body"):
            return [{"type": "http.request", "body": bytes(body)}]
    return [message]


def _too_large() -> Refusal:
    return Refusal(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
