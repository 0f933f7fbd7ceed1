"""Keeping the numerical libraries' thread pools out of each other's way."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """After each small product, NumPy's threads spin on the cores that the encoder needs next."""
    return _controller().limit(limits=1, user_api="blas")
