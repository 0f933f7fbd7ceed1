"""What opens the caches of earlier formats. Their files stay as they are."""

import numpy as np

from letdgl.graph.schema import TOKEN, WORD
from letdgl.graph.texts import Graphs, TextGraphs


def shard_of_format_1(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Format 1 holds a graph a pair, already cut to fit. Each side becomes a text."""
    pairs = Graphs.of(arrays)
    tokens, words = (2 * pairs.owner(kind) + (arrays[f"{kind}.side"] > 0) for kind in (TOKEN, WORD))
    texts = pairs.regrouped(tokens, words, 2 * len(pairs))
    whole = TextGraphs(
        **vars(texts),
        texts=np.empty(len(texts), object),
        lengths=texts.count(TOKEN),
        truncated=arrays["truncated"].repeat(2),
    )
    return whole.to_arrays() | {"members": np.arange(len(texts)).reshape(-1, 2)}
