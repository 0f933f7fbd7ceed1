"""Pairs with their two texts exchanged, which mean the same."""

from dataclasses import replace

import numpy as np

from letdgl.graph import schema
from letdgl.graph.table import GraphTable, owners


def swap_texts(table: GraphTable, is_swapped: np.ndarray) -> GraphTable:
    """`is_swapped` has a row a pair. Senses and sememes keep their order, which the model does not read."""
    nodes, new_numbers = dict(table.nodes), {}
    for kind in (schema.TOKEN, schema.WORD):
        pairs = owners(table.count(kind))
        features = nodes[kind] | {"side": nodes[kind]["side"] ^ is_swapped[pairs]}
        order = np.lexsort((features["side"], pairs))
        nodes[kind] = {name: values[order] for name, values in features.items()}
        new_numbers[kind] = np.argsort(order).astype(np.int32)

    def renumbered(kind: str, numbers: np.ndarray) -> np.ndarray:
        return new_numbers[kind][numbers] if kind in new_numbers else numbers

    edges = {
        kind: np.stack([renumbered(kind[0], senders), renumbered(kind[2], receivers)])
        for kind, (senders, receivers) in table.edges.items()
    }
    return replace(table, nodes=nodes, edges=edges)
