import contextlib
import shutil
import socket
import threading
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
import uvicorn

from letdgl.serving.server import make_app
from letdgl.serving.service import Service
from letdgl.serving.source import Source


@dataclass
class Running:
    url: str
    client: httpx.Client
    service: Service


@pytest.fixture
def start(library_index, monkeypatch):
    """Starts a real server on loopback, by default over a copy of the library's index in `index`."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    shutil.copytree(library_index, "index")
    with contextlib.ExitStack() as stack:

        def start_(folder="index", *, key=None, words=None):
            service = Service(Source(Path(folder).resolve(), words=words, device="cpu", precision="fp32"))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = make_app(service, key=key, only_loopback=key is None)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return Running(url, stack.enter_context(httpx.Client(base_url=url, timeout=60)), service)

        yield start_
