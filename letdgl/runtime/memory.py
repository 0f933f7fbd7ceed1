"""The memory of a long-running process, which should neither grow nor be fetched anew for each step."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_KEPT_SHAPES = 64
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX = -1, -3, -4  # of malloc.h


def release_free_memory() -> None:
    """Batches of ever new shapes fragment glibc's heap, which by itself shrinks only from its top."""
    _call_glibc("malloc_trim", 0)


@contextmanager
def reusing_free_memory() -> Iterator[None]:
    """glibc gives a large tensor's pages back at once, and the next step would fault each in again."""
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, -1)
    _call_glibc("mallopt", _M_MMAP_MAX, 0)
    try:
        yield
    finally:
        # These are the values on which glibc settles once it has freed large blocks.
        _call_glibc("mallopt", _M_TRIM_THRESHOLD, 2**26)
        _call_glibc("mallopt", _M_MMAP_THRESHOLD, 2**25)
        _call_glibc("mallopt", _M_MMAP_MAX, 2**16)
        release_free_memory()


def limit_shape_caches() -> None:
    """oneDNN and torch's layer over it each keep compiled code for 1,024 shapes, from their first use on."""
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, str(_KEPT_SHAPES))


def _call_glibc(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
