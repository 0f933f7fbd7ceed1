"""The application, and running it."""

import asyncio
import logging
import os
import socket
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from letdgl.errors import LetdglError
from letdgl.serving.connections import BACKLOG, Connection
from letdgl.serving.guard import Guard
from letdgl.serving.refusals import Refusal
from letdgl.serving.rerank import rerank_routes
from letdgl.serving.routes import own_routes
from letdgl.serving.service import Service

Routes = Callable[[Any], APIRouter]
_SECONDS_FOR_OPEN_REQUESTS = 3
_SECONDS_FOR_THREADS = 2
_SWITCH_INTERVAL = 0.0005
"""A question gives up the GIL hundreds of times, and would wait Python's 5 ms behind long work each time."""


def run_server(
    load: Callable[[], Service], host: str, port: int, *more: Routes, origins: Sequence[str] = ()
) -> None:
    """Serves until it is stopped. `more` are an application's routes."""
    with _bound(host, port) as listener:
        service = load()
        logging.getLogger("letdgl.graph.pairs").setLevel(logging.ERROR)  # long documents are routine here
        logging.getLogger("letdgl.progress").setLevel(logging.WARNING)
        sys.setswitchinterval(_SWITCH_INTERVAL)
        app = make_app(service, *more, origins=origins)
        config = uvicorn.Config(
            app,
            http=Connection,
            backlog=BACKLOG,
            log_level="warning",
            timeout_graceful_shutdown=_SECONDS_FOR_OPEN_REQUESTS,
        )
        listener.listen()
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}/{service.link()}"
        print(f"Serving {service.folder} at {url}", flush=True)
        uvicorn.Server(config).run([listener])


def make_app(service: Service, *more: Routes, origins: Sequence[str] = ()) -> FastAPI:

    @asynccontextmanager
    async def with_threads(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        threads = [threading.Thread(target=job, args=(stop,), daemon=True) for job in service.jobs]
        for thread in threads:
            thread.start()
        yield
        await asyncio.sleep(0.1)  # for the requests that were cut short to be told so
        stop.set()
        deadline = time.monotonic() + _SECONDS_FOR_THREADS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))

    async def refuse(request: Request, error: Exception) -> Response:
        return service.refuse(error, request.scope["path"])

    # FastAPI's own pages of docs load their scripts from another host.
    app = FastAPI(
        title="letdgl", version=version("letdgl"), docs_url=None, redoc_url=None, lifespan=with_threads
    )
    for routes in (rerank_routes, own_routes, *more):
        app.include_router(routes(service))
    for kind in (Refusal, LetdglError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(Guard, service=service)
    if origins:
        named = [origin.rstrip("/") for origin in origins]
        app.add_middleware(
            CORSMiddleware, allow_origins=named, allow_methods=["GET", "POST"], allow_headers=["*"]
        )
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
