"""Keeping a long-running process from growing."""

import ctypes
import platform


def release_free_memory() -> None:
    """Batches of ever new shapes fragment glibc's heap, which by itself shrinks only from its top."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)
