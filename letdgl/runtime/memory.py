"""Keeping a long-running process from growing."""

import ctypes
import os
import platform

_KEPT_SHAPES = 64


def release_free_memory() -> None:
    """Batches of ever new shapes fragment glibc's heap, which by itself shrinks only from its top."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def limit_shape_caches() -> None:
    """oneDNN and torch's layer over it each keep compiled code for 1,024 shapes, from their first use on."""
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, str(_KEPT_SHAPES))
