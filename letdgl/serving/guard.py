"""Checks every request's rights, bounds its body, and ends its work if its client leaves."""

import asyncio

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from letdgl.limits import MAX_BODY_BYTES, MAX_WAITING_BYTES
from letdgl.serving.refusals import Refusal, overloaded
from letdgl.serving.rights import Rights

_KEEPERS_PATHS = ("/keeper/", "/faq/unanswered")


class Guard:
    def __init__(self, app: ASGIApp, *, rights: Rights) -> None:
        self._app, self._rights = app, rights
        self._waiting_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body = bytearray()
        try:
            self._check(scope)
            while (message := await receive())["type"] == "http.request":
                body += (chunk := message.get("body", b""))
                self._waiting_bytes += len(chunk)
                self._check_size(len(body), n_held=len(body))  # a body that is sent in chunks names no length
                if not message.get("more_body"):
                    return await self._until_client_leaves(scope, bytes(body), receive, send)
        except Refusal as refusal:
            await refusal.response(scope["path"])(scope, receive, send)
        finally:
            self._waiting_bytes -= len(body)

    def _check(self, scope: Scope) -> None:
        path, method, headers = scope["path"], scope["method"], Headers(scope=scope)
        # The page's own files hold nothing of the FAQ, and the page is what asks for the key.
        is_public = method in ("GET", "HEAD") and (path in ("/", "/health") or path.startswith("/page/"))
        if path.startswith(_KEEPERS_PATHS):
            self._rights.check_keeping(headers)
        elif not is_public:
            self._rights.check_asking(headers, method)
        self._check_size(int(headers.get("content-length", 0)), n_held=0)

    def _check_size(self, size: int, *, n_held: int) -> None:
        if size > MAX_BODY_BYTES:
            raise Refusal(413, "too_large", f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
        # A body leaves as much room as it takes, so that large ones cannot shut out small ones.
        if size and self._waiting_bytes - n_held + 2 * size > MAX_WAITING_BYTES:
            raise overloaded()

    async def _until_client_leaves(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread, has_replied = [{"type": "http.request", "body": body}], False
        leaving = asyncio.ensure_future(receive())  # after the body, only a disconnect can come

        async def replayed() -> Message:
            return unread.pop() if unread else await asyncio.shield(leaving)

        async def noting(message: Message) -> None:
            nonlocal has_replied
            has_replied = True
            await send(message)

        working = asyncio.ensure_future(self._app(scope, replayed, noting))
        try:
            await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
            if has_replied or working.done():
                await working
        except asyncio.CancelledError:
            if not has_replied:
                raise Refusal(503, "stopping", "The service is stopping. Try again shortly.") from None
            raise
        finally:
            working.cancel()
            leaving.cancel()
