"""Running the service, in this process or in its own."""

import contextlib
import re
import socket
import subprocess
import sys
import threading
import time
from dataclasses import dataclass

import httpx
import uvicorn

from letdgl.serving.connections import Connection
from letdgl.serving.server import make_app
from letdgl.serving.service import Service

# Of the library's FAQ. A message that holds two of its questions is asked back, whatever the encoder.
CARD, HOURS, LIMIT = "借书证丢了怎么办", "图书馆几点开门", "一次能借几本书"
TWO_QUESTIONS, UNKNOWN, NO_TEXT = f"{CARD}？{HOURS}？", "zzqx", "🦩"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@dataclass
class Running:
    url: str
    client: httpx.Client
    service: Service | None = None
    process: subprocess.Popen | None = None
    link: str = ""
    greeting: str = ""

    def post(self, route, **body):
        return self.client.post(route, json=body)

    def ask(self, query):
        return self.post("/faq/ask", query=query).raise_for_status().json()

    def get(self, route):
        while (reply := self.client.get(route).raise_for_status()).status_code == 202:
            pass
        return reply.json()

    def decide(self, text, question, **more):
        return self.post(
            "/keeper/decisions",
            decisions=[{"text": text, "entry": question and {"question": question}}],
            **more,
        )


@contextlib.contextmanager
def in_a_thread(service, *routes, origins=()):
    app = make_app(service, *routes, origins=origins)
    server = uvicorn.Server(uvicorn.Config(app, http=Connection, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=60) as client:
                yield Running(url, client, service)
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def in_a_process(*arguments):
    command = [sys.executable, "-m", "letdgl", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stdout.readline()
            link, url, key = re.search(r"((http://[\d.:]+)/(?:#key=(\S+))?)", greeting).groups()
            with httpx.Client(base_url=url, timeout=60, headers=key and bearer(key)) as client:
                yield Running(url, client, process=process, link=link, greeting=greeting)
        finally:
            process.kill()
