"""The application, and running it."""

import asyncio
import logging
import os
import socket
import sys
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
from letdgl.faq.store.folder import INDEX_FORMAT
from letdgl.limits import MAX_KEEP_DAYS
from letdgl.serving.guard import Guard
from letdgl.serving.message_log import LogUnavailable, open_log
from letdgl.serving.platforms.chat import chat_routes
from letdgl.serving.platforms.rerank import rerank_routes
from letdgl.serving.platforms.retrieval import retrieval_routes
from letdgl.serving.recorder import Recorder
from letdgl.serving.refusals import Refusal
from letdgl.serving.rights import KEEPER_KEY_VARIABLE, Rights
from letdgl.serving.routes import own_routes
from letdgl.serving.service import Service
from letdgl.serving.source import Source
from letdgl.serving.workbench.routes import keeper_routes
from letdgl.serving.workbench.workbench import Workbench

log = logging.getLogger(__name__)
_SECONDS_FOR_OPEN_REQUESTS = 3
_SECONDS_FOR_THREADS = 2
_CLIENT_LEFT = 499  # as nginx counts it
_SWITCH_INTERVAL = 0.0005
"""A question gives up the GIL hundreds of times, and would wait Python's 5 ms behind long work each time."""


def serve(
    folder: Path,
    *,
    host: str,
    port: int,
    allows_no_key: bool,
    message_log: str | None,
    keep_days: float,
    words: Path | None,
    device: str,
    precision: str,
) -> None:
    rights = Rights.from_environment(host, allows_no_key=allows_no_key)
    recorder = _recorder(folder, message_log, keep_days)
    with _bound(host, port) as listener:
        service = Service(Source(folder, words=words, device=device, precision=precision), recorder)
        logging.getLogger("letdgl.graph.pairs").setLevel(logging.ERROR)  # long documents are routine here
        logging.getLogger("letdgl.progress").setLevel(logging.WARNING)
        if service.source.current.faq and rights.is_keeping_closed:
            log.info("The workbench is closed. Set %s to open it.", KEEPER_KEY_VARIABLE)
        sys.setswitchinterval(_SWITCH_INTERVAL)
        config = uvicorn.Config(
            make_app(service, rights),
            log_level="warning",
            timeout_graceful_shutdown=_SECONDS_FOR_OPEN_REQUESTS,
        )
        listener.listen()
        address = f"[{host}]" if ":" in host else host
        print(f"Serving {folder} at http://{address}:{listener.getsockname()[1]}/", flush=True)
        uvicorn.Server(config).run([listener])


def make_app(service: Service, rights: Rights) -> FastAPI:
    workbench = Workbench(service)
    jobs = [lane.work for lane in (*service.scheduler.lanes, *workbench.lanes)]
    jobs += [service.source.watch, *([service.recorder.work] if service.recorder else [])]

    @asynccontextmanager
    async def with_threads(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        threads = [threading.Thread(target=job, args=(stop,), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        yield
        await asyncio.sleep(0.1)  # for the requests that were cut short to be told so
        stop.set()
        deadline = time.monotonic() + _SECONDS_FOR_THREADS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))

    # FastAPI's own pages of docs load their scripts from another host.
    app = FastAPI(
        title="letdgl", version=version("letdgl"), docs_url=None, redoc_url=None, lifespan=with_threads
    )
    for routes in (rerank_routes, retrieval_routes, chat_routes, own_routes):
        app.include_router(routes(service))
    app.include_router(keeper_routes(workbench))
    for kind in (Refusal, LetdglError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, rights=rights)
    app.add_middleware(_Timer, service=service)
    return app


def _recorder(folder: Path, place: str | None, keep_days: float) -> Recorder | None:
    if not 0 < keep_days <= MAX_KEEP_DAYS:
        raise LetdglError(
            f"--keep-days is above 0 and at most {MAX_KEEP_DAYS:,}. To keep nothing: --message-log off."
        )
    if not INDEX_FORMAT.holds(folder) or (messages := open_log(folder, place)) is None:
        return None
    recorder = Recorder(messages, keep_days)
    recorder.check()
    log.info("Messages are kept for %g days in %s.", keep_days, messages.name)
    return recorder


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


async def _refuse(request: Request, error: Exception) -> Response:
    return _as_refusal(error).response(request.scope["path"])


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        field, limit = ".".join(map(str, problem["loc"])), problem.get("ctx", {}).get("max_length")
        if problem["type"] == "json_invalid" or isinstance(problem.get("input"), bytes):
            return Refusal(400, "invalid", "The body must be JSON, sent as `Content-Type: application/json`.")
        if problem["type"] == "too_long" and problem["ctx"]["field_type"] == "List":
            return Refusal(
                413, "too_many", f"{field} has too many items: the limit is {limit:,}.", limit=limit
            )
        return Refusal(422, "invalid", f"{field}: {problem['msg']}.")
    if isinstance(error, HTTPException):
        return Refusal(error.status_code, "invalid", error.detail)
    if isinstance(error, LogUnavailable):
        return Refusal(503, "log_unavailable", str(error))
    return error if isinstance(error, Refusal) else Refusal(422, "refused", str(error))


class _Timer:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._seconds = app, service.seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), _CLIENT_LEFT

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception:
            status = 500
            raise
        finally:
            if scope["type"] == "http":
                # Only known routes are named, or any path that is tried would stay in memory.
                self._seconds.labels(getattr(scope.get("route"), "path", "other"), status).observe(
                    time.perf_counter() - started
                )
