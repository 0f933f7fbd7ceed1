"""One thread does the model's work, and takes together whatever has queued up meanwhile."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import Any, NamedTuple

from letdgl.limits import MAX_WAITING_TEXTS
from letdgl.serving.refusals import Refusal

Work = Callable[[list[Any]], Sequence[Any]]
"""Gives a result for each item. Requests with equal work share a batch."""
_ITEMS_A_BATCH = 512


class _Request(NamedTuple):
    work: Work
    items: Sequence[Any]
    future: Future[list[Any]]


class Batcher:
    def __init__(self, on_batch: Callable[[int], None]) -> None:
        """`on_batch` is told how many requests each batch held."""
        self._on_batch = on_batch
        self._waiting: deque[_Request] = deque()
        self._changed = threading.Condition()
        self.n_waiting = 0

    async def run(self, work: Work, items: Sequence[Any]) -> list[Any]:
        request = _Request(work, items, Future())
        with self._changed:
            if self.n_waiting + len(items) > MAX_WAITING_TEXTS:
                raise Refusal(
                    429, f"The queue is full, with {self.n_waiting:,} texts waiting. Try again shortly."
                )
            self._waiting.append(request)
            self.n_waiting += len(items)
            self._changed.notify()
        return await asyncio.wrap_future(request.future)

    def work(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if batch := self._next_batch():
                self._on_batch(len(batch))
                _settle(batch)

    def _next_batch(self) -> list[_Request]:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, timeout=0.2):
                return []
            batch, size, later = list[_Request](), 0, deque[_Request]()
            for request in self._waiting:
                if not batch or (
                    request.work == batch[0].work and size + len(request.items) <= _ITEMS_A_BATCH
                ):
                    batch.append(request)
                    size += len(request.items)
                else:
                    later.append(request)
            self._waiting, self.n_waiting = later, self.n_waiting - size
        return [request for request in batch if request.future.set_running_or_notify_cancel()]


def _settle(batch: list[_Request]) -> None:
    try:
        results = iter(batch[0].work([item for request in batch for item in request.items]))
    except Exception as error:  # it belongs to one request, which must not take the others with it
        if len(batch) == 1:
            batch[0].future.set_exception(error)
        else:
            for request in batch:
                _settle([request])
    else:
        for request in batch:
            request.future.set_result(list(islice(results, len(request.items))))
