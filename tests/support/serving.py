"""Running the service, in this process or in its own, and a PostgreSQL for it."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
import uvicorn

from letdgl.serving.message_log import open_log
from letdgl.serving.recorder import Recorder
from letdgl.serving.rights import Rights
from letdgl.serving.server import make_app
from letdgl.serving.service import Service
from letdgl.serving.source import Source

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
def in_a_thread(
    folder="index",
    *,
    key=None,
    keeper_key=None,
    no_key=False,
    words=None,
    log=None,
    keep_days=30,
    precision="auto",
):
    folder = Path(folder).resolve()
    messages = open_log(folder, log)
    source = Source(folder, words=words, device="cpu", precision=precision)
    service = Service(source, messages and Recorder(messages, keep_days))
    server = uvicorn.Server(
        uvicorn.Config(make_app(service, Rights(key, keeper_key, no_key)), log_config=None)
    )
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
            url = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60) as client:
                yield Running(url, client, process=process)
        finally:
            process.kill()


class Postgresql:
    """A server of its own, on a socket in a temporary folder."""

    def __init__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("this test needs PostgreSQL's initdb")
        self._programs, self._folder = Path(initdb).resolve().parent, Path(tempfile.mkdtemp())
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgresql://keeper@/postgres?host={self._folder}"
        self._run(
            "initdb", "--username=keeper", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )

    def start(self):
        self._run("pg_ctl", "start", "--log=log", f"--options=-k {self._folder} -h ''")

    def stop(self, check=True):
        self._run("pg_ctl", "stop", "--mode=immediate", check=check)

    def close(self):
        self.stop(check=False)
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL)
