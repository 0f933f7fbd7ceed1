"""A relation's edges as small dense blocks, on which attention is a few matrix products.

Nodes lie text after text, so a receiver's senders are near each other. ONNX Runtime multiplies such blocks
many times as fast as it sums along edges.
"""

import numpy as np

from letdgl.graph.arrays import owners, starts_of
from letdgl.graph.batching import Blocks, EdgeList

_NO_EDGE = np.float32(-1e30)


def with_blocks(edges: EdgeList) -> EdgeList:
    """Takes edges of which no two are alike."""
    senders, (linked, row_of_edge) = edges.senders, np.unique(edges.receivers, return_inverse=True)
    lowest, highest = np.full(len(linked), edges.n_senders), np.zeros(len(linked), np.int64)
    np.minimum.at(lowest, row_of_edge, senders)
    np.maximum.at(highest, row_of_edge, senders)
    # A block ends where all senders so far lie before all that follow.
    reached, coming = np.maximum.accumulate(highest), np.minimum.accumulate(lowest[::-1])[::-1]
    starts = np.flatnonzero(coming > np.append(-1, reached)[:-1])
    sizes, first = np.diff(starts, append=len(linked)), coming[starts]
    n_blocks, n_rows = max(len(starts), 1), int(sizes.max(initial=1))
    block = owners(sizes)
    n_columns = int((highest - first[block]).max(initial=0)) + 1

    slots = block * n_rows + np.arange(len(linked)) - starts_of(sizes)[block]
    receivers, places = np.zeros(n_blocks * n_rows, np.int64), np.full(edges.n_receivers, n_blocks * n_rows)
    receivers[slots], places[linked] = linked, slots
    columns = np.resize(first, n_blocks)[:, None] + np.arange(n_columns)
    bias = np.full((n_blocks * n_rows, n_columns), _NO_EDGE)
    bias[slots[row_of_edge], senders - first[block[row_of_edge]]] = 0
    blocks = Blocks(
        columns.clip(max=edges.n_senders).ravel(), receivers, bias.ravel(), places, n_rows, n_columns
    )
    return edges._replace(blocks=blocks)
