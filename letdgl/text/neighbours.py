"""The nearest of many vectors, found without comparing all of them."""

from typing import Any

import numpy as np
import onnxruntime  # noqa: F401  importing it after usearch crashes the process
from usearch.index import Index

from letdgl.progress import progress

_AT_A_TIME = 2000


def nearest_vectors(
    vectors: np.ndarray, queries: np.ndarray, count: int, *, shown: bool | None = False
) -> list[list[tuple[float, int]]]:
    """Gives, for each query, the distance and the position of its nearest vectors.

    A large corpus takes minutes, so its progress can be `shown`.
    """
    index = Index(ndim=vectors.shape[1], metric="cos", dtype="bf16")  # fp32 takes twice as long
    with progress("Indexing", len(vectors), unit="texts", shown=shown) as advance:
        for start in range(0, len(vectors), _AT_A_TIME):
            part = vectors[start : start + _AT_A_TIME]
            index.add(start + np.arange(len(part)), part, threads=1)  # several give another index each time
            advance(len(part))
    nearest = []
    with progress("Searching", len(queries), unit="texts", shown=shown) as advance:
        for start in range(0, len(queries), _AT_A_TIME):
            part = queries[start : start + _AT_A_TIME]
            found: Any = index.search(part, count)
            each = [found] if len(part) == 1 else [found[row] for row in range(len(part))]
            nearest += [list(zip(near.distances.tolist(), near.keys.tolist(), strict=True)) for near in each]
            advance(len(part))
    return nearest
