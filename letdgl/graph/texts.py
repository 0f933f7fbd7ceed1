"""The graphs of many texts as flat arrays, which are sliced and joined without a loop over texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import owners, ranges, starts_of
from letdgl.graph.schema import EDGE_TYPES, NODE_FEATURES, EdgeType

Nodes = dict[str, dict[str, np.ndarray]]
Edges = dict[EdgeType, np.ndarray]
"""Shape (2, edges): senders and receivers."""
_OWN_EDGES = "edges."


def edge_key(kind: EdgeType) -> str:
    """Gives the name of an edge type's array."""
    return kind[1] if kind in EDGE_TYPES else _OWN_EDGES + kind[1]


@dataclass(frozen=True)
class Graphs:
    """Nodes and edges lie graph after graph, and are numbered across all of them."""

    nodes: Nodes
    edges: Edges
    counts: np.ndarray  # shape (graphs, len(counted))

    @staticmethod
    def of(arrays: Mapping[str, np.ndarray]) -> "Graphs":
        """Checksums do not show arrays that were written wrong, and DGL's kernels check no bounds."""

        def named(prefix: str) -> list[str]:
            return sorted(name.removeprefix(prefix) for name in arrays if name.startswith(prefix))

        nodes = {
            kind: {name: arrays[f"{kind}.{name}"].astype(dtype, copy=False) for name, dtype in dtypes.items()}
            for kind, dtypes in NODE_FEATURES.items()
        }
        annotated = [name for name in named("word.") if name not in (*nodes[schema.WORD], "side")]
        nodes[schema.WORD] |= {name: arrays[f"word.{name}"] for name in annotated}
        kinds = [*EDGE_TYPES, *((schema.WORD, name, schema.WORD) for name in named(_OWN_EDGES))]
        graphs = Graphs(nodes, {kind: arrays[edge_key(kind)] for kind in kinds}, arrays["counts"])
        totals = [*map(graphs.size, NODE_FEATURES), *(edges.shape[1] for edges in graphs.edges.values())]
        if graphs.counts.sum(axis=0).tolist() != totals:
            raise ValueError("its counts do not add up")
        for (sender, name, receiver), edges in graphs.edges.items():
            limits = [graphs.size(sender), graphs.size(receiver)]
            if edges.size and (edges.min() < 0 or (edges.max(axis=1) >= limits).any()):
                raise ValueError(f"its {name} edges name nodes that it lacks")
        return graphs

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def counted(self) -> tuple[str | EdgeType, ...]:
        """Gives the columns of `counts`."""
        return (*NODE_FEATURES, *self.edges)

    @property
    def annotations(self) -> dict[str, np.ndarray]:
        """Gives the words' features that annotators added."""
        plain = (*NODE_FEATURES[schema.WORD], "side")
        return {name: values for name, values in self.nodes[schema.WORD].items() if name not in plain}

    @property
    def annotated_edges(self) -> Edges:
        return {kind: edges for kind, edges in self.edges.items() if kind not in EDGE_TYPES}

    def count(self, kind: str | EdgeType) -> np.ndarray:
        """Gives how many nodes or edges of this type each graph has."""
        return self.counts[:, self.counted.index(kind)].astype(np.int64)

    def size(self, node_type: str) -> int:
        return len(next(iter(self.nodes[node_type].values())))

    def owner(self, node_type: str) -> np.ndarray:
        """Gives the graph of each node."""
        return owners(self.count(node_type))

    def nodes_by_graph(self, node_type: str) -> list[list[tuple[Any, ...]]]:
        """Gives each graph's nodes, each as its features in the schema's order."""
        columns = (self.nodes[node_type][name].tolist() for name in NODE_FEATURES[node_type])
        nodes, counts = list(zip(*columns, strict=True)), self.count(node_type)
        return [nodes[i : i + n] for i, n in zip(starts_of(counts).tolist(), counts.tolist(), strict=True)]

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
        counted = [*owner.values(), *(owner[kind[0]][edges[kind][0]] for kind in edges)]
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

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Gives all but the texts, under the names by which it is stored."""
        arrays = {
            f"{kind}.{name}": each for kind, named in self.nodes.items() for name, each in named.items()
        }
        arrays |= {edge_key(kind): edges for kind, edges in self.edges.items()}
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
        )

    @cached_property
    def _starts(self) -> np.ndarray:
        return starts_of(self.counts.astype(np.int64))

    def take(self, rows: np.ndarray | Sequence[int]) -> "TextGraphs":
        rows = np.asarray(rows, dtype=np.int64)
        counts, starts = self.counts[rows].astype(np.int64), self._starts[rows]
        kept = {kind: ranges(starts[:, i], counts[:, i]) for i, kind in enumerate(self.counted)}
        shifts = starts_of(counts) - starts
        return TextGraphs(
            nodes={
                kind: {name: values[kept[kind]] for name, values in features.items()}
                for kind, features in self.nodes.items()
            },
            edges={
                kind: self._shift_edges(kind, edges[:, kept[kind]], counts, shifts)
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
                for kind, names in parts[0].nodes.items()
            },
            edges={
                kind: parts[0]._shift_edges(
                    kind, np.hstack([part.edges[kind] for part in parts]), totals, shifts
                )
                for kind in parts[0].edges
            },
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _BY_TEXT},
        )

    def annotated(self, features: Mapping[str, np.ndarray], edges: Edges) -> "TextGraphs":
        """Gives these graphs with these annotations, in the place of any that they had."""
        words = {name: self.nodes[schema.WORD][name] for name in NODE_FEATURES[schema.WORD]}
        own, owner = dict(sorted(edges.items())), self.owner(schema.WORD)
        counts = [np.bincount(owner[senders], minlength=len(self)) for senders, _ in own.values()]
        plain_counts = self.counts[:, : len(NODE_FEATURES) + len(EDGE_TYPES)]
        return replace(
            self,
            nodes=self.nodes | {schema.WORD: words | dict(sorted(features.items()))},
            edges={kind: self.edges[kind] for kind in EDGE_TYPES} | own,
            counts=np.column_stack([plain_counts, *counts]).astype(np.int32),
        )

    def _shift_edges(
        self, kind: EdgeType, edges: np.ndarray, counts: np.ndarray, shifts: np.ndarray
    ) -> np.ndarray:
        """Renumbers edges group by group. `counts` and `shifts` have a row a group, and our columns."""
        column, (sender, _, receiver) = self.counted.index, kind
        by_group = shifts[:, [column(sender), column(receiver)]].T.astype(np.int32)
        return edges.astype(np.int32, copy=False) + np.repeat(by_group, counts[:, column(kind)], axis=1)


def is_disputed(sources: np.ndarray, segmenters: int) -> np.ndarray:
    """Tells for each word, by its sources, whether only some of the segmenters with these bits give it."""
    given_by = sources & segmenters
    return (given_by != 0) & (given_by != segmenters)


_BY_TEXT = ("counts", "texts", "lengths", "truncated")
