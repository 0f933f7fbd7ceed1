"""Shares the model's time among requests, so that none waits long for another.

Short requests have a thread of their own. The others take turns on a second thread, a slice at a time.
Work that cannot be sliced has a third.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any, NamedTuple, TypeVar

from letdgl.limits import MAX_WAITING_TEXTS
from letdgl.progress import abandoned_when
from letdgl.serving.refusals import overloaded

Work = Callable[[list[Any]], Sequence[Any]]
"""Gives a result for each item. Requests with equal work share a batch."""
Result = TypeVar("Result")

# A cost is roughly the number of characters that the model reads.
_SHORT_REQUEST_COST = 80
_BATCH_COST = 400


class _Slice(NamedTuple):
    work: Work
    items: Sequence[Any]
    cost: int
    request_cost: int
    future: Future[list[Any]]


class Scheduler:
    def __init__(self, on_batch: Callable[[int], None]) -> None:
        """`on_batch` is told how many requests each batch held."""
        self.lanes = self._short, self._long, self._whole = [Lane(on_batch) for _ in range(3)]
        self.n_waiting = 0

    async def run(self, work: Work, items: Sequence[Any], costs: Sequence[int], *, n_texts: int) -> list[Any]:
        """`n_texts` is what the request counts for in the queue."""
        results: list[Any] = []
        total = sum(costs)
        lane = self._short if total <= _SHORT_REQUEST_COST else self._long
        with self._place(n_texts):
            for part in _slices(costs):
                results += await lane.run(work, items[part], cost=sum(costs[part]), request_cost=total)
        return results

    async def run_whole(self, job: Callable[[], Result], cost: int) -> Result:
        with self._place(1):
            return await (self._long if cost <= _SHORT_REQUEST_COST else self._whole).run_job(job, cost)

    @contextmanager
    def _place(self, n_texts: int) -> Iterator[None]:
        # A request is let in only if there is room for two of its size, so that small ones still fit.
        if self.n_waiting + 2 * n_texts > MAX_WAITING_TEXTS:
            raise overloaded()
        self.n_waiting += n_texts
        try:
            yield
        finally:
            self.n_waiting -= n_texts


class Lane:
    """A thread's queue. It takes together whatever has queued up meanwhile.

    Its batches start with the oldest slice and with the smallest request by turns, so neither can starve.
    """

    def __init__(self, on_batch: Callable[[int], None] = lambda _: None) -> None:
        self._on_batch = on_batch
        self._waiting: list[_Slice] = []
        self._changed = threading.Condition()
        self._turns = cycle(("oldest", "smallest"))

    async def run(self, work: Work, items: Sequence[Any], *, cost: int, request_cost: int) -> list[Any]:
        waiting = _Slice(work, items, cost, request_cost, Future())
        with self._changed:
            self._waiting.append(waiting)
            self._changed.notify()
        return await asyncio.wrap_future(waiting.future)

    async def run_job(self, job: Callable[[], Result], cost: int = 0) -> Result:
        """Once nobody waits for the job, it ends with the batch that the model is on."""
        is_dropped = threading.Event()

        def work(_: list[None]) -> list[Result]:
            with abandoned_when(is_dropped):
                return [job()]

        try:
            return (await self.run(work, [None], cost=cost, request_cost=cost))[0]
        finally:
            is_dropped.set()

    def work(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if batch := self._next_batch():
                self._on_batch(len(batch))
                _settle(batch)

    def _next_batch(self) -> list[_Slice]:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, timeout=0.2):
                return []
            waiting = [each for each in self._waiting if not each.future.cancelled()]
            is_by_size = next(self._turns) == "smallest"
            batch, cost = list[_Slice](), 0
            for each in sorted(waiting, key=lambda each: each.request_cost) if is_by_size else waiting:
                if not batch or (each.work == batch[0].work and cost + each.cost <= _BATCH_COST):
                    batch.append(each)
                    cost += each.cost
            taken = {each.future for each in batch}
            self._waiting = [each for each in waiting if each.future not in taken]
        return [each for each in batch if each.future.set_running_or_notify_cancel()]


def _slices(costs: Sequence[int]) -> Iterator[slice]:
    start, total = 0, 0
    for index, cost in enumerate(costs):
        if index > start and total + cost > _BATCH_COST:
            yield slice(start, index)
            start, total = index, 0
        total += cost
    if costs:
        yield slice(start, None)


def _settle(batch: list[_Slice]) -> None:
    try:
        results = iter(batch[0].work([item for each in batch for item in each.items]))
    except Exception as error:  # it belongs to one request, which must not take the others with it
        if len(batch) == 1:
            batch[0].future.set_exception(error)
        else:
            for each in batch:
                _settle([each])
    else:
        for each in batch:
            each.future.set_result(list(islice(results, len(each.items))))
