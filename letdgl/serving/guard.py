"""Checks every request's rights, bounds its body, times it, and ends its work if its client leaves."""

import asyncio
import time
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from letdgl.limits import MAX_BODY_BYTES, MAX_SECONDS_FOR_A_BODY, MAX_WAITING_BYTES
from letdgl.serving.refusals import Refusal, overloaded
from letdgl.serving.service import Service

_CLIENT_LEFT = 499  # as nginx counts it
_SMALL_BODY = 65_536
_SECONDS_OF_SILENCE = 10


class Guard:
    def __init__(self, app: ASGIApp, *, service: Service) -> None:
        self._app, self._service = app, service
        self._waiting_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body, started, status = bytearray(), time.perf_counter(), _CLIENT_LEFT

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            self._check(scope)
            deadline = asyncio.get_running_loop().time() + MAX_SECONDS_FOR_A_BODY
            while (message := await _received(receive, deadline))["type"] == "http.request":
                body += (chunk := message.get("body", b""))
                self._waiting_bytes += len(chunk)
                self._check_size(len(body), n_held=len(body))  # a body that is sent in chunks names no length
                if not message.get("more_body"):
                    return await self._run(
                        scope, bytes(body), receive, noting, lambda: status != _CLIENT_LEFT
                    )
        except Refusal as refusal:
            await self._service.refuse(refusal, scope["path"])(scope, receive, noting)
        except Exception:
            status = 500
            raise
        finally:
            self._waiting_bytes -= len(body)
            # Only known routes are named, or any path that is tried would stay in memory.
            route = getattr(scope.get("route"), "path", "other")
            self._service.seconds.labels(route, status).observe(time.perf_counter() - started)

    def _check(self, scope: Scope) -> None:
        path, method, headers = scope["path"], scope["method"], Headers(scope=scope)
        # The page's own files hold no data, and the page is what asks for the key.
        if not (method in ("GET", "HEAD") and (path in ("/", "/health") or path.startswith("/page/"))):
            self._service.rights.check(path, method, headers)
        self._check_size(int(headers.get("content-length", 0)), n_held=0)

    def _check_size(self, size: int, *, n_held: int) -> None:
        if size > MAX_BODY_BYTES:
            raise Refusal(413, "too_large", f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
        # A question is always let in, since the limit on connections bounds what such bodies hold.
        if size > _SMALL_BODY and self._waiting_bytes - n_held + size > MAX_WAITING_BYTES:
            raise overloaded()

    async def _run(
        self, scope: Scope, body: bytes, receive: Receive, send: Send, replied: Callable[[], bool]
    ) -> None:
        unread = [{"type": "http.request", "body": body}]
        leaving = asyncio.ensure_future(receive())  # after the body, only a disconnect can come

        async def replayed() -> Message:
            return unread.pop() if unread else await asyncio.shield(leaving)

        working = asyncio.ensure_future(self._app(scope, replayed, send))
        try:
            await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
            if replied() or working.done():
                await working
        except asyncio.CancelledError:
            if not replied():
                raise Refusal(503, "stopping", "The service is stopping. Try again shortly.") from None
            raise
        finally:
            working.cancel()
            leaving.cancel()


async def _received(receive: Receive, deadline: float) -> Message:
    try:
        async with asyncio.timeout_at(min(deadline, asyncio.get_running_loop().time() + _SECONDS_OF_SILENCE)):
            return await receive()
    except TimeoutError:
        raise Refusal(408, "stalled", "The request's body did not arrive in time.") from None
