"""The graphs of many texts as flat arrays, which are sliced and joined without a loop over texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import owners, ranges, starts_of
from letdgl.graph.schema import COUNTED, EDGE_TYPES, NODE_FEATURES, EdgeType
from letdgl.text.segmenters import CHARS, source_bit

Nodes = dict[str, dict[str, np.ndarray]]
Edges = dict[EdgeType, np.ndarray]
"""Shape (2, edges): senders and receivers."""


@dataclass(frozen=True)
class Graphs:
    """Nodes and edges lie graph after graph, and are numbered across all of them."""

    nodes: Nodes
    edges: Edges
    counts: np.ndarray  # shape (graphs, len(COUNTED))

    @staticmethod
    def of(arrays: Mapping[str, np.ndarray]) -> "Graphs":
        """Checksums do not show arrays that were written wrong, and DGL's kernels check no bounds."""
        graphs = Graphs(
            {
                kind: {name: arrays[f"{kind}.{name}"] for name in names}
                for kind, names in NODE_FEATURES.items()
            },
            {kind: arrays[kind[1]] for kind in EDGE_TYPES},
            arrays["counts"],
        )
        totals = [*map(graphs.size, NODE_FEATURES), *(graphs.edges[kind].shape[1] for kind in EDGE_TYPES)]
        if graphs.counts.sum(axis=0).tolist() != totals:
            raise ValueError("its counts do not add up")
        for (sender, name, receiver), edges in graphs.edges.items():
            limits = [graphs.size(sender), graphs.size(receiver)]
            if edges.size and (edges.min() < 0 or (edges.max(axis=1) >= limits).any()):
                raise ValueError(f"its {name} edges name nodes that it lacks")
        return graphs

    def __len__(self) -> int:
        return len(self.counts)

    def count(self, kind: str | EdgeType) -> np.ndarray:
        """Gives how many nodes or edges of this type each graph has."""
        return self.counts[:, COUNTED.index(kind)].astype(np.int64)

    def size(self, node_type: str) -> int:
        return len(next(iter(self.nodes[node_type].values())))

    def owner(self, node_type: str) -> np.ndarray:
        """Gives the graph of each node."""
        return owners(self.count(node_type))

    def senses_per_word(self) -> np.ndarray:
        return np.bincount(self.edges[schema.SENSE_OF_WORD][1], minlength=self.size(schema.WORD))

    def regrouped(self, token_owner: np.ndarray, word_owner: np.ndarray, n_graphs: int) -> "Graphs":
        """Parts the same nodes into other graphs. The senses of one graph share their sememe nodes."""
        sense_owner = word_owner[self.edges[schema.SENSE_OF_WORD][1]]
        sememes, senses = self.edges[schema.SEMEME_IN_SENSE]
        ids = self.nodes[schema.SEMEME]["id"]
        n_ids = int(ids.max(initial=0)) + 1
        keys, shared = np.unique(sense_owner[senses] * n_ids + ids[sememes], return_inverse=True)
        sememe_owner, shared_ids = np.divmod(keys, n_ids)
        edges = self.edges | {schema.SEMEME_IN_SENSE: np.stack([shared, senses]).astype(np.int32)}
        owner = dict(zip(NODE_FEATURES, (token_owner, word_owner, sense_owner, sememe_owner), strict=True))
        counted = [*owner.values(), *(owner[kind[0]][edges[kind][0]] for kind in EDGE_TYPES)]
        return Graphs(
            nodes=self.nodes | {schema.SEMEME: {"id": shared_ids.astype(np.int32)}},
            edges=edges,
            counts=np.stack([np.bincount(each, minlength=n_graphs) for each in counted], 1).astype(np.int32),
        )


@dataclass(frozen=True)
class TextGraphs(Graphs):
    """A graph a text."""

    texts: np.ndarray  # the strings that the nodes' spans slice
    lengths: np.ndarray  # in tokens, counting those that were cut off
    truncated: np.ndarray
    states: np.ndarray
    """For each text None or, once an encoder has read it alone, what the encoder made of it."""

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Gives all but the texts and their states, under the names by which it is stored."""
        arrays = {
            f"{kind}.{name}": each for kind, named in self.nodes.items() for name, each in named.items()
        }
        arrays |= {name: edges for (_, name, _), edges in self.edges.items()}
        return arrays | {
            "counts": self.counts,
            "lengths": self.lengths,
            "truncated": self.truncated.astype(np.int8),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], texts: Sequence[str]) -> "TextGraphs":
        """Raises ValueError or KeyError for arrays that do not fit together."""
        graphs = Graphs.of(arrays)
        if not arrays["lengths"].shape == arrays["truncated"].shape == (len(graphs),) == (len(texts),):
            raise ValueError("its texts do not fit its graphs")
        return cls(
            **vars(graphs),
            texts=np.array(texts, object),
            lengths=arrays["lengths"],
            truncated=arrays["truncated"].astype(bool),
            states=np.empty(len(texts), object),
        )

    @cached_property
    def _starts(self) -> np.ndarray:
        return starts_of(self.counts.astype(np.int64))

    def take(self, rows: np.ndarray | Sequence[int]) -> "TextGraphs":
        rows = np.asarray(rows, dtype=np.int64)
        counts, starts = self.counts[rows].astype(np.int64), self._starts[rows]
        kept = {kind: ranges(starts[:, i], counts[:, i]) for i, kind in enumerate(COUNTED)}
        shifts = starts_of(counts) - starts
        return TextGraphs(
            nodes={
                kind: {name: values[kept[kind]] for name, values in features.items()}
                for kind, features in self.nodes.items()
            },
            edges={
                kind: _shift_edges(kind, edges[:, kept[kind]], counts, shifts)
                for kind, edges in self.edges.items()
            },
            **{name: getattr(self, name)[rows] for name in _BY_TEXT},
        )

    def with_rows(self, rows: np.ndarray, replacements: "TextGraphs") -> "TextGraphs":
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return TextGraphs.join([self, replacements]).take(order)

    @classmethod
    def join(cls, parts: Sequence["TextGraphs"]) -> "TextGraphs":
        totals = np.stack([part.counts.sum(axis=0) for part in parts])
        shifts = starts_of(totals)
        return cls(
            nodes={
                kind: {name: np.concatenate([part.nodes[kind][name] for part in parts]) for name in names}
                for kind, names in NODE_FEATURES.items()
            },
            edges={
                kind: _shift_edges(kind, np.hstack([part.edges[kind] for part in parts]), totals, shifts)
                for kind in EDGE_TYPES
            },
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _BY_TEXT},
        )


def is_disputed(sources: np.ndarray, segmenters: Sequence[str]) -> np.ndarray:
    """Tells for each word, by its sources, whether only some of the segmenters give it."""
    everyone = sum(source_bit(name) for name in segmenters if name != CHARS)
    given_by = sources & everyone
    return (given_by != 0) & (given_by != everyone)


_BY_TEXT = ("counts", "texts", "lengths", "truncated", "states")


def _shift_edges(kind: EdgeType, edges: np.ndarray, counts: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Renumber edges group by group. `counts` and `shifts` have a row a group and the COUNTED columns."""
    sender, _, receiver = kind
    by_group = shifts[:, [COUNTED.index(sender), COUNTED.index(receiver)]].T.astype(np.int32)
    return edges.astype(np.int32, copy=False) + np.repeat(by_group, counts[:, COUNTED.index(kind)], axis=1)
