"""The graphs of many pairs as flat arrays, which are sliced and joined without a loop over pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from letdgl.graph.schema import COUNTED, EDGE_TYPES, NODE_FEATURES, EdgeType


def starts_of(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts, axis=0) - counts


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`arange(start, start + count)` for each start and count, joined."""
    return np.repeat(starts - starts_of(counts), counts) + np.arange(counts.sum())


def owners(counts: np.ndarray) -> np.ndarray:
    """For items laid out group after group, the group of each."""
    return np.repeat(np.arange(len(counts)), counts)


@dataclass(frozen=True)
class GraphTable:
    nodes: dict[str, dict[str, np.ndarray]]
    edges: dict[EdgeType, np.ndarray]
    """Shape (2, edges): senders and receivers, numbered across the whole table."""
    counts: np.ndarray
    """Shape (pairs, len(COUNTED))."""
    labels: np.ndarray
    truncated: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def count(self, kind: str | EdgeType) -> np.ndarray:
        """How many nodes or edges of this type each pair has."""
        return self.counts[:, COUNTED.index(kind)].astype(np.int64)

    def size(self, node_type: str) -> int:
        return len(next(iter(self.nodes[node_type].values())))

    @cached_property
    def _starts(self) -> np.ndarray:
        return starts_of(self.counts.astype(np.int64))

    def take(self, rows: np.ndarray | Sequence[int]) -> "GraphTable":
        rows = np.asarray(rows, dtype=np.int64)
        counts, starts = self.counts[rows].astype(np.int64), self._starts[rows]
        kept = {kind: ranges(starts[:, i], counts[:, i]) for i, kind in enumerate(COUNTED)}
        shifts = starts_of(counts) - starts
        return GraphTable(
            nodes={
                kind: {name: values[kept[kind]] for name, values in features.items()}
                for kind, features in self.nodes.items()
            },
            edges={
                kind: shift_edges(kind, edges[:, kept[kind]], counts, shifts)
                for kind, edges in self.edges.items()
            },
            counts=self.counts[rows],
            labels=self.labels[rows],
            truncated=self.truncated[rows],
        )

    @classmethod
    def join(cls, tables: Sequence["GraphTable"]) -> "GraphTable":
        totals = np.stack([table.counts.sum(axis=0) for table in tables])
        shifts = starts_of(totals)
        return cls(
            nodes={
                kind: {name: np.concatenate([table.nodes[kind][name] for table in tables]) for name in names}
                for kind, names in NODE_FEATURES.items()
            },
            edges={
                kind: shift_edges(kind, np.hstack([table.edges[kind] for table in tables]), totals, shifts)
                for kind in EDGE_TYPES
            },
            counts=np.concatenate([table.counts for table in tables]),
            labels=np.concatenate([table.labels for table in tables]),
            truncated=np.concatenate([table.truncated for table in tables]),
        )


def shift_edges(kind: EdgeType, edges: np.ndarray, counts: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Renumber edges group by group. `counts` and `shifts` have a row a group and the COUNTED columns."""
    sender, _, receiver = kind
    by_group = shifts[:, [COUNTED.index(sender), COUNTED.index(receiver)]].T.astype(np.int32)
    return edges.astype(np.int32, copy=False) + np.repeat(by_group, counts[:, COUNTED.index(kind)], axis=1)
