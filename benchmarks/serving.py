"""The service under load, against the same work in one process."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measuring import Setup, report
from benchmarks.scale import SMALL, faq_index
from letdgl import Faq
from letdgl.tables.pairs import read_pairs

_CLIENTS = 16
_SECONDS = 300
_IN_PROCESS_SECONDS = 20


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
    command = [sys.executable, "-m", "letdgl", "serve", str(index), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)/", server.stdout.readline() if server.stdout else "")[0])
            end = time.monotonic() + _SECONDS

            def client(_: int) -> list[int]:
                connection, statuses = HTTPConnection("127.0.0.1", port), []
                while time.monotonic() < end:
                    connection.request(
                        "POST",
                        "/faq/ask",
                        json.dumps({"query": next(queries)}),
                        {"Content-Type": "application/json"},
                    )
                    reply = connection.getresponse()
                    reply.read()
                    statuses.append(reply.status)
                return statuses

            with ThreadPoolExecutor(_CLIENTS) as pool:
                running, megabytes = pool.map(client, range(_CLIENTS)), []
                for _ in range(_SECONDS // 60):
                    time.sleep(59)
                    megabytes.append(_megabytes(server.pid))
                statuses = [status for each in running for status in each]
        finally:
            server.terminate()
    after = in_process()
    print(
        f"  {len(statuses) / _SECONDS:.0f} requests/s; in process, {before:.0f} before and {after:.0f} after"
    )
    print(f"  MB after each minute: {', '.join(f'{each:.0f}' for each in megabytes)}")
    report("errors", sum(status != 200 for status in statuses), at_most=0)
    report("the last minute's memory / the first's", megabytes[-1] / megabytes[0], at_most=1.02)
    report("the service / in process", 2 * len(statuses) / _SECONDS / (before + after), at_least=0.7)


def _megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
