"""The nearest of many vectors, found without comparing all of them."""

from typing import Any

import numpy as np
import onnxruntime  # noqa: F401  importing it after usearch crashes the process
from usearch.index import Index


def nearest_vectors(vectors: np.ndarray, queries: np.ndarray, count: int) -> list[list[tuple[float, int]]]:
    """Gives, for each query, the distance and the position of its nearest vectors."""
    index = Index(ndim=vectors.shape[1], metric="cos", dtype="f32")
    index.add(np.arange(len(vectors)), vectors, threads=1)  # several would give another index each time
    found: Any = index.search(queries, count)
    each = [found] if len(queries) == 1 else [found[row] for row in range(len(queries))]
    return [list(zip(near.distances.tolist(), near.keys.tolist(), strict=True)) for near in each]
