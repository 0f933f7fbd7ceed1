"""ONNX Runtime at work, which needs no torch."""

import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from letdgl.resources import n_cores


class Session:
    def __init__(self, model: Path | bytes, *, may_overflow: bool = False, one_thread: bool = False) -> None:
        """Weights in int8 that `may_overflow` AVX2's sums take a slower kernel."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1 if one_thread else n_threads()
        options.log_severity_level = 3
        # Threads that spin on after a call would take the cores from the segmenters and the graph layers.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if may_overflow and not has_vnni():
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        """Inputs that the model does not use are left out."""
        return self._session.run(None, {name: np.ascontiguousarray(inputs[name]) for name in self._names})


class LazySession:
    """A session that starts when it is first called."""

    def __init__(self, model: bytes, *, one_thread: bool) -> None:
        self._start = cache(lambda: Session(model, one_thread=one_thread))

    def __call__(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        return self._start()(inputs)


def has_quick_int8() -> bool:
    """Tells whether int8 is known to be quicker than fp32 here. Every CPU with VNNI has AVX2 too."""
    return "avx2" in _cpu_flags()


def has_vnni() -> bool:
    return not _cpu_flags().isdisjoint({"avx512_vnni", "avx_vnni"})


@cache
def _cpu_flags() -> frozenset[str]:
    info = Path("/proc/cpuinfo")
    return frozenset(info.read_text().split() if info.exists() else ())


def n_threads() -> int:
    """0 leaves it to ONNX Runtime, which heeds neither this variable nor the cores that we may use."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(wanted)
    return n_cores() if sys.platform == "linux" else 0
