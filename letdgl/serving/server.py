"""The application, and running it."""

import logging
import os
import socket
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from letdgl.errors import LetdglError
from letdgl.serving.guard import KEY_VARIABLE, Guard, is_loopback
from letdgl.serving.refusals import Refusal, refusal_response
from letdgl.serving.rerank import rerank_routes
from letdgl.serving.routes import own_routes
from letdgl.serving.service import Service
from letdgl.serving.source import Source

log = logging.getLogger(__name__)


def serve(
    folder: Path,
    *,
    host: str,
    port: int,
    allows_no_key: bool,
    words: Path | None,
    device: str,
    precision: str,
) -> None:
    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    only_loopback = not (key or allows_no_key)
    if only_loopback and not is_loopback(host):
        raise LetdglError(
            f"Anyone who reaches {host} could use the service and read its users' questions. "
            f"Set {KEY_VARIABLE} to a secret, or add --no-key."
        )
    with _bound(host, port) as listener:
        service = Service(Source(folder, words=words, device=device, precision=precision))
        app = make_app(service, key=key, only_loopback=only_loopback)
        logging.getLogger("letdgl.graph.pairs").setLevel(logging.ERROR)  # long documents are routine here
        logging.getLogger("letdgl.progress").setLevel(logging.WARNING)
        listener.listen()
        address = f"[{host}]" if ":" in host else host
        print(f"Serving {folder} at http://{address}:{listener.getsockname()[1]}/", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def make_app(service: Service, *, key: str | None, only_loopback: bool) -> FastAPI:
    @asynccontextmanager
    async def with_threads(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        threads = [
            threading.Thread(target=job, args=(stop,), daemon=True)
            for job in (service.batcher.work, service.source.watch)
        ]
        for thread in threads:
            thread.start()
        yield
        stop.set()
        for thread in threads:
            thread.join()

    # FastAPI's own pages of docs load their scripts from another host.
    app = FastAPI(
        title="letdgl", version=version("letdgl"), docs_url=None, redoc_url=None, lifespan=with_threads
    )
    app.include_router(rerank_routes(service))
    app.include_router(own_routes(service))
    for kind in (Refusal, LetdglError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, key=key, only_loopback=only_loopback)
    app.add_middleware(_Timer, service=service)
    return app


def _bound(host: str, port: int) -> socket.socket:
    """Bound before the model loads, so that a port in use is told at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise LetdglError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from error
    return listener


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        if problem["type"] == "json_invalid" or isinstance(problem.get("input"), bytes):
            return refusal_response(400, "The body must be JSON, sent as `Content-Type: application/json`.")
        return refusal_response(422, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.")
    if isinstance(error, HTTPException):
        return refusal_response(error.status_code, error.detail)
    return refusal_response(error.status if isinstance(error, Refusal) else 422, str(error))


class _Timer:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._seconds = app, service.seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        finally:
            if scope["type"] == "http":
                # Only known routes are named, or any path that is tried would stay in memory.
                self._seconds.labels(getattr(scope.get("route"), "path", "other"), status).observe(
                    time.perf_counter() - started
                )
