"""The cores and the memory that this process may use, which in a container are not the host's."""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def n_cores() -> int:
    quotas = [
        *_settings("", "cpu.max"),
        *_settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([_visible_cores(), *(math.ceil(quota / period) for quota, period in quotas)])


def memory_limit() -> float:
    """In bytes, and infinite outside a container."""
    limits = [*_settings("", "memory.max"), *_settings("memory", "memory.limit_in_bytes")]
    return min((limit for (limit,) in limits), default=math.inf)


def limit_threads() -> None:
    """torch, NumPy and ONNX Runtime would start a thread for each of the host's cores, and be throttled."""
    if (cores := n_cores()) < _visible_cores():
        os.environ.setdefault("OMP_NUM_THREADS", str(cores))


def _visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _settings(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for our cgroup and each above it that sets a limit.

    cgroup v2 has one tree, whose controller has no name.
    """
    groups = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for _, controllers, group in (line.split(":", 2) for line in groups):
        if controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            for each in (own, *own.parents):
                with suppress(OSError):
                    words = " ".join(
                        (_CGROUPS / controller / each / name).read_text() for name in names
                    ).split()
                    if words and all(map(str.isdecimal, words)):  # no limit is "max" or -1
                        yield list(map(int, words))


def one_blas_thread() -> AbstractContextManager[object]:
    """After each small product, NumPy's threads spin on the cores that the encoder needs next."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
