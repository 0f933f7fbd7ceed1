"""Message passing behind one interface: on DGL's primitives, which define it, or on plain torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Literal

import torch
from torch import Tensor

from letdgl.graph.backend import DGLGraph, dgl, edge_softmax, fn
from letdgl.graph.batching import Blocks, EdgeList, EdgeLists
from letdgl.graph.schema import EdgeType

Kernel = Literal["dgl", "torch"]
GraphMaker = Callable[[], DGLGraph]
_EDGES_WORTH_A_GRAPH = 2000


def sum_by(groups: Tensor, values: Tensor, n_groups: int) -> Tensor:
    """Sums by group. `index_add` would not do, as its ONNX threads race for a repeated index."""
    index = groups.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    return values.new_zeros(n_groups, *values.shape[1:]).scatter_add(0, index, values)


class Relation(ABC):
    """The edges of one type. Values have a row a node or a row an edge."""

    def __init__(self, senders: Tensor, receivers: Tensor, n_receivers: int) -> None:
        self.senders = senders.long()
        self.receivers = receivers.long()
        self.n_receivers = n_receivers

    @property
    def is_empty(self) -> bool:
        return self.senders.shape[0] == 0

    @cached_property
    def in_degrees(self) -> Tensor:
        return sum_by(self.receivers, torch.ones_like(self.receivers), self.n_receivers)

    def mean(self, values: Tensor) -> Tensor:
        """Gives the mean of each receiver's senders."""
        return self.weighted_sum(values, 1 / self.in_degrees.index_select(0, self.receivers).unsqueeze(-1))

    def attend(self, keys: Tensor, queries: Tensor, values: Tensor) -> Tensor:
        """Gives each receiver's attention over its senders. All have the shape (nodes, heads, width)."""
        return self.weighted_sum(values, self.softmax(self.dot(keys, queries)))

    @abstractmethod
    def from_senders(self, values: Tensor) -> Tensor:
        """Gives each edge's copy of its sender's value."""

    @abstractmethod
    def dot(self, keys: Tensor, queries: Tensor) -> Tensor:
        """Gives each edge's sender's key times its receiver's query, over the last axis, which is kept."""

    @abstractmethod
    def softmax(self, scores: Tensor) -> Tensor:
        """Over each receiver's edges."""

    @abstractmethod
    def weighted_sum(self, values: Tensor, weights: Tensor) -> Tensor:
        """Gives each receiver's sum of its senders' values times its edges' weights."""


class DglRelation(Relation):
    def __init__(self, senders: Tensor, receivers: Tensor, n_receivers: int, make_graph: GraphMaker) -> None:
        super().__init__(senders, receivers, n_receivers)
        self._make_graph = make_graph

    @cached_property
    def graph(self) -> DGLGraph:
        """Gives these edges as a DGL graph of one edge type, which is made when it is first used."""
        return self._make_graph()

    def from_senders(self, values: Tensor) -> Tensor:
        with self.graph.local_scope():
            self.graph.srcdata["value"] = values
            self.graph.apply_edges(fn.copy_u("value", "copy"))
            return self.graph.edata["copy"]

    def dot(self, keys: Tensor, queries: Tensor) -> Tensor:
        with self.graph.local_scope():
            self.graph.srcdata["key"] = keys
            self.graph.dstdata["query"] = queries
            self.graph.apply_edges(fn.u_dot_v("key", "query", "score"))
            return self.graph.edata["score"]

    def softmax(self, scores: Tensor) -> Tensor:
        return edge_softmax(self.graph, scores)

    def weighted_sum(self, values: Tensor, weights: Tensor) -> Tensor:
        with self.graph.local_scope():
            self.graph.srcdata["value"] = values
            self.graph.edata["weight"] = weights
            self.graph.update_all(fn.u_mul_e("value", "weight", "message"), fn.sum("message", "total"))
            return self.graph.dstdata["total"]


class TorchRelation(Relation):
    """For devices that the installed DGL cannot run on, and for export."""

    def from_senders(self, values: Tensor) -> Tensor:
        return values.index_select(0, self.senders)

    def dot(self, keys: Tensor, queries: Tensor) -> Tensor:
        return (self.from_senders(keys) * queries.index_select(0, self.receivers)).sum(-1, keepdim=True)

    def softmax(self, scores: Tensor) -> Tensor:
        index = self.receivers.view(-1, *[1] * (scores.dim() - 1)).expand_as(scores)
        peaks = scores.new_full((self.n_receivers, *scores.shape[1:]), -torch.inf)
        peaks = peaks.scatter_reduce(0, index, scores.detach(), "amax")
        exponentials = (scores - peaks.index_select(0, self.receivers)).exp()
        return exponentials / self._sum(exponentials).index_select(0, self.receivers)

    def weighted_sum(self, values: Tensor, weights: Tensor) -> Tensor:
        return self._sum(self.from_senders(values) * weights)

    def _sum(self, messages: Tensor) -> Tensor:
        return sum_by(self.receivers, messages, self.n_receivers)


class SmallRelation(TorchRelation, DglRelation):
    """For scoring a few pairs, where calling DGL takes longer than the work. It still has its `graph`."""


class BlockRelation(TorchRelation):
    """For export, where sums along edges are slow."""

    def __init__(self, senders: Tensor, receivers: Tensor, n_receivers: int, blocks: Blocks) -> None:
        super().__init__(senders, receivers, n_receivers)
        self._blocks = blocks

    def attend(self, keys: Tensor, queries: Tensor, values: Tensor) -> Tensor:
        senders, receivers, bias, rows, n_rows, n_columns = self._blocks
        keys, values = (_in_blocks(each, senders, n_columns) for each in (keys, values))
        scores = _in_blocks(queries, receivers, n_rows) @ keys.transpose(
            2, 3
        )  # (blocks, heads, rows, columns)
        shares = (scores + bias.view(-1, 1, n_rows, n_columns)).softmax(dim=-1)
        return _with_zeros((shares @ values).transpose(1, 2).flatten(0, 1)).index_select(0, rows)


def _in_blocks(nodes: Tensor, chosen: Tensor, size: int) -> Tensor:
    """Gives the shape (blocks, heads, size, width)."""
    return _with_zeros(nodes).index_select(0, chosen).view(-1, size, *nodes.shape[1:]).transpose(1, 2)


def _with_zeros(nodes: Tensor) -> Tensor:
    return torch.cat([nodes, nodes.new_zeros(1, *nodes.shape[1:])])


Relations = dict[EdgeType, Relation]


def as_relation(graph: DGLGraph | Relation, device: torch.device) -> Relation:
    """Takes DGL's kernel for a graph on the features' device, and else copies its edges to that device."""
    if isinstance(graph, Relation):
        return graph
    if len(graph.canonical_etypes) != 1:
        raise ValueError('The graph has several edge types. Choose one, as in graph["sense_of"].')
    if graph.device == device:
        senders, receivers = graph.edges()
        return DglRelation(senders, receivers, graph.num_dst_nodes(), lambda: graph)
    senders, receivers = (each.to(device) for each in graph.edges())
    return TorchRelation(senders, receivers, graph.num_dst_nodes())


def relations_of(
    edges: EdgeLists, kernel: Kernel, graphs: Mapping[EdgeType, GraphMaker] | None = None
) -> Relations:
    """`graphs` gives those that exist as DGL graphs already. The others are made from their edges."""
    if kernel == "torch":
        return {kind: _torch_relation(each) for kind, each in edges.items()}
    makers = {kind: partial(_graph_of, kind, each) for kind, each in edges.items()} | dict(graphs or {})
    return {kind: _dgl_relation(each, makers[kind]) for kind, each in edges.items()}


def _dgl_relation(edges: EdgeList, make_graph: GraphMaker) -> Relation:
    is_small = len(edges.senders) < _EDGES_WORTH_A_GRAPH and not torch.is_grad_enabled()
    relation = SmallRelation if is_small else DglRelation
    return relation(edges.senders, edges.receivers, edges.n_receivers, make_graph)


def _torch_relation(edges: EdgeList) -> Relation:
    ends = edges.senders, edges.receivers, edges.n_receivers
    return TorchRelation(*ends) if edges.blocks is None else BlockRelation(*ends, edges.blocks)


def _graph_of(kind: EdgeType, edges: EdgeList) -> DGLGraph:
    sizes = {kind[0]: edges.n_senders, kind[2]: edges.n_receivers}
    ends = {kind: (edges.senders.int(), edges.receivers.int())}
    return dgl.heterograph(ends, num_nodes_dict=sizes, idtype=torch.int32)
