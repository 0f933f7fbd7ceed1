"""The service under load, against the same work in one process."""

import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.measuring import Setup, letdgl, report, seconds_of
from benchmarks.rerank import shop_index
from benchmarks.scale import SMALL, faq_index
from letdgl import Faq
from letdgl.tables.pairs import read_pairs

_CLIENTS = 16
_SECONDS = 300
_IN_PROCESS_SECONDS = 20
_IDLE_SECONDS, _LOADED_SECONDS = 8, 45
Request = tuple[str, dict[str, Any]]
"""A route and a body."""


def measure(setup: Setup) -> None:
    index = faq_index(setup, SMALL)
    faq, queries = Faq.load(index), cycle([pair.b for pair in read_pairs(setup.lcqmc("train")).pairs[::-1]])

    def in_process() -> float:
        """In batches of as many as there are clients."""
        started, count = time.monotonic(), 0
        while time.monotonic() - started < _IN_PROCESS_SECONDS:
            count += len(faq.ask_many(list(islice(queries, _CLIENTS))))
        return count / (time.monotonic() - started)

    before = in_process()
    with served(index) as (server, port), ThreadPoolExecutor(_CLIENTS) as pool:
        end = time.monotonic() + _SECONDS

        def client(_: int) -> list[int]:
            statuses = []
            while time.monotonic() < end:
                statuses.append(post(port, ("/faq/ask", {"query": next(queries)})))
            return statuses

        running, megabytes = pool.map(client, range(_CLIENTS)), []
        for _ in range(_SECONDS // 60):
            time.sleep(59)
            megabytes.append(_megabytes(server.pid))
        statuses = [status for each in running for status in each]
    after = in_process()
    print(
        f"  {len(statuses) / _SECONDS:.0f} requests/s; in process, {before:.0f} before and {after:.0f} after"
    )
    print(f"  MB after each minute: {', '.join(f'{each:.0f}' for each in megabytes)}")
    report("errors", sum(status != 200 for status in statuses), at_most=0)
    report("the last minute's memory / the first's", megabytes[-1] / megabytes[0], at_most=1.02)
    report("the service / in process", 2 * len(statuses) / _SECONDS / (before + after), at_least=0.7)


def _megabytes(pid: int, kind: str = "VmRSS") -> float:
    return int(re.findall(rf"{kind}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def measure_sharing(setup: Setup) -> None:
    """A short request's time while the largest legal requests keep coming, on an index and on an export."""
    index, export = shop_index(setup), setup.work / "export"
    if not export.exists():
        letdgl("export", setup.aligned, "--out", export)
    texts = [pair.b for pair in read_pairs(setup.lcqmc("dev")).pairs]
    _measure_sharing("index", index, texts, lambda text: ("/faq/ask", {"query": text}))
    _measure_sharing("export", export, texts, lambda text: ("/score", {"pairs": [[text, texts[0]]]}))


def _measure_sharing(name: str, folder: Path, texts: list[str], short: Callable[[str], Request]) -> None:
    def long(count: int, length: int) -> list[str]:
        return ["".join(texts[start : start + length // 4])[:length] for start in range(count)]

    large: list[Request] = [
        ("/score", {"pairs": list(zip(long(1000, 600), long(1001, 600)[1:], strict=True))}),
        ("/score", {"pairs": list(zip(long(65, 10_000), long(66, 10_000)[1:], strict=True))}),
        ("/v1/rerank", {"query": long(1, 10_000)[0], "documents": long(1000, 1300)}),
        ("/explain", dict(zip(("text_a", "text_b"), long(2, 10_000), strict=True))),
        short(long(1, 10_000)[0]),
    ]
    questions, stop = iter(texts), threading.Event()
    with served(folder) as (server, port), ThreadPoolExecutor(len(large)) as pool:

        def seconds(duration: float) -> list[float]:
            end, found = time.monotonic() + duration, []
            while (started := time.monotonic()) < end:
                if (status := post(port, short(next(questions)))) != 200:
                    raise SystemExit(f"A short request got {status}.")
                found.append(time.monotonic() - started)
                time.sleep(0.02)
            return found

        def keep_sending(request: Request) -> None:
            while not stop.is_set():
                with suppress(OSError, HTTPException):  # the service is stopping
                    if (status := post(port, request)) not in (200, 503):
                        raise SystemExit(f"A large request to {request[0]} got {status}.")

        idle = median(seconds(_IDLE_SECONDS)[10:])
        sending = [pool.submit(keep_sending, request) for request in large]
        try:
            loaded, peak = seconds(_LOADED_SECONDS), _megabytes(server.pid, "VmHWM")
        finally:
            stop.set()
            server.terminate()
            stopping = seconds_of(server.wait)
        for each in sending:
            each.result()
    slow = quantiles(loaded, n=20)[-1]
    print(f"  {name}: {1000 * idle:.0f} ms idle, {1000 * slow:.0f} ms at the 95th percentile under load")
    report(f"{name}: that percentile / the idle median", slow / idle, at_most=10)
    report(f"{name}: peak MB", peak, at_most=3000)
    report(f"{name}: seconds to stop", stopping, at_most=10)


@contextmanager
def served(folder: Path) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """It logs its messages as by default, but beside the benchmark's other files."""
    command = [sys.executable, "-m", "letdgl", "serve", str(folder), "--port", "0"]
    command += ["--message-log", str(folder.with_name("messages.sqlite"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, int(re.findall(r":(\d+)/", server.stdout.readline() if server.stdout else "")[0])
        finally:
            server.terminate()


def post(port: int, request: Request) -> int:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        body = json.dumps(request[1], ensure_ascii=False).encode()
        connection.request("POST", request[0], body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        reply.read()
        return reply.status
