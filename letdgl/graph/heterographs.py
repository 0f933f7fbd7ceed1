"""Graphs as DGL's heterographs."""

import os
from collections.abc import Sequence

import numpy as np
import torch

from letdgl.config import DEFAULT_ENCODER, RecipeConfig, validated
from letdgl.graph.arrays import owners
from letdgl.graph.assembly import Assembler
from letdgl.graph.backend import DGLGraph, dgl
from letdgl.graph.pairing import merged, side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import EDGE_TYPES, NODE_FEATURES, WORD
from letdgl.graph.texts import Graphs
from letdgl.tables.pairs import Pair

PathLike = str | os.PathLike[str]


def to_graph(graphs: Graphs) -> DGLGraph:
    """Makes one batched heterograph. Empty relations stay, as only graphs of one schema can be batched."""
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


def sides_of(graph: DGLGraph) -> Graphs:
    """Gives a batch of pairs' graphs as a graph for each side, for batching. Edges stay as they are now."""
    graph = graph.cpu()
    nodes = {
        kind: {name: each.numpy() for name, each in graph.nodes[kind].data.items()} for kind in NODE_FEATURES
    }
    own = sorted(
        kind for kind in graph.canonical_etypes if kind not in EDGE_TYPES and kind[::2] == (WORD, WORD)
    )
    edges = {kind: torch.stack(graph.edges(etype=kind)).numpy() for kind in (*EDGE_TYPES, *own)}
    # A pair's senses and sememes have no side, and count for its first.
    owner = {
        kind: 2 * owners(graph.batch_num_nodes(kind).numpy()) + nodes[kind].get("side", 0) for kind in nodes
    }
    counted = [*owner.values(), *(owner[kind[0]][ends[0]] for kind, ends in edges.items())]
    return Graphs(
        nodes, edges, np.stack([np.bincount(each, minlength=2 * graph.batch_size) for each in counted], 1)
    )


def pair_graph(pairs: PairTable, recipe: Recipe) -> DGLGraph:
    return to_graph(merged(side_by_side(pairs, recipe)))


class GraphBuilder:
    """Builds one pair's graph without a cache. Its keywords are the recipe's flags of `letdgl build`."""

    def __init__(
        self,
        *,
        lexicon: PathLike | Sequence[PathLike] | None = None,
        segmenters: Sequence[str] | None = None,
        annotators: Sequence[str] | None = None,
        encoder: PathLike = DEFAULT_ENCODER,
        user_dict: PathLike | None = None,
        sememe_vectors: PathLike | None = None,
        max_tokens: int | None = None,
    ) -> None:
        settings = {
            "lexicon": lexicon,
            "segmenters": segmenters,
            "annotators": annotators,
            "user_dict": user_dict and os.fspath(user_dict),
            "max_tokens": max_tokens,
        }
        self._recipe = Recipe.make(
            validated(RecipeConfig, "recipe", settings),
            encoder=os.fspath(encoder),
            sememe_vectors=os.fspath(sememe_vectors) if sememe_vectors else None,
        )
        self._assembler = Assembler(self._recipe)

    @property
    def sememes(self) -> list[str]:
        """Gives the names that sememe nodes' `id` indexes."""
        return self._recipe.lexicon.sememes

    def build(self, text_a: str, text_b: str) -> DGLGraph:
        """Gives the heterograph that a `GraphDataset` of the same recipe would hold for this pair."""
        return pair_graph(self._assembler.table([Pair(text_a, text_b)]), self._recipe)
