"""Assembling texts in worker processes."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.plugins import LOADED_FILES, load_code
from letdgl.resources import memory_limit, n_cores

# Forked workers share the loaded segmenters. Elsewhere forking is unsafe, and each loads its own.
_CAN_FORK = sys.platform == "linux"
_MOST_WORKERS = 8
_SHARED_BYTES, _BYTES_OF_A_WORKER = 2e9, 0.7e9  # with all three segmenters
_assembler: Assembler


def default_workers() -> int:
    if not _CAN_FORK:
        return 1
    fitting = (memory_limit() - _SHARED_BYTES) / _BYTES_OF_A_WORKER
    return max(int(min(n_cores(), fitting, _MOST_WORKERS)), 1)


def assemble(
    recipe: Recipe, jobs: Iterable[Sequence[str]], workers: int
) -> Generator[TextGraphs, None, None]:
    """Gives the graphs of each job's texts, in order."""
    assembler = Assembler(recipe) if workers == 1 or _CAN_FORK else None
    # The collector would walk the segmenters' millions of objects again and again, and unshare them.
    gc.freeze()
    try:
        if assembler and workers == 1:
            yield from map(assembler.graphs, jobs)
        else:
            yield from _in_workers(assembler or recipe, jobs, workers)
    finally:
        gc.unfreeze()


def _in_workers(start: Assembler | Recipe, jobs: Iterable[Sequence[str]], n: int) -> Iterator[TextGraphs]:
    context = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    pool = ProcessPoolExecutor(n, context, initializer=_start_worker, initargs=(start, LOADED_FILES))
    pending: deque[Future[TextGraphs]] = deque()
    try:
        for job in jobs:
            # Python warns of forking beside the progress bar's thread, whose locks workers never take.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                pending.append(pool.submit(_work, job))
            if len(pending) > 2 * n:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise LetdglError(
            "A worker process died, most often for lack of memory. Finished shards are kept: "
            "run the command again, with fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(start: Assembler | Recipe, code: list[Path]) -> None:
    global _assembler
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for path in list(code):  # a spawned worker has no plug-ins yet
        load_code(path)
    _assembler = start if isinstance(start, Assembler) else Assembler(start)


def _exit_with_parent() -> None:
    """An orphan would wait for work forever, and hold the cache's lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(texts: Sequence[str]) -> TextGraphs:
    return _assembler.graphs(texts)
