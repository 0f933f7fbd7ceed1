"""Graphs as DGL's heterographs."""

import numpy as np
import torch

from letdgl.graph.backend import DGLGraph, dgl
from letdgl.graph.pairing import merged, side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import NODE_FEATURES
from letdgl.graph.texts import Graphs


def to_graph(graphs: Graphs) -> DGLGraph:
    """One batched heterograph. Empty relations are kept, as graphs only batch when their schemas agree."""
    ends = {
        kind: tuple(torch.from_numpy(np.ascontiguousarray(pair, np.int32)))
        for kind, pair in graphs.edges.items()
    }
    sizes = {kind: graphs.size(kind) for kind in NODE_FEATURES}
    graph = dgl.heterograph(ends, num_nodes_dict=sizes, idtype=torch.int32)
    for kind, features in graphs.nodes.items():
        graph.nodes[kind].data.update({name: torch.from_numpy(values) for name, values in features.items()})
    graph.set_batch_num_nodes({kind: torch.from_numpy(graphs.count(kind)).int() for kind in graph.ntypes})
    graph.set_batch_num_edges(
        {kind: torch.from_numpy(graphs.count(kind)).int() for kind in graph.canonical_etypes}
    )
    return graph


def pair_graph(pairs: PairTable, recipe: Recipe) -> DGLGraph:
    return to_graph(merged(side_by_side(pairs, recipe)))
