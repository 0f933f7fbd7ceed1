"""Graphs as DGL's heterographs."""

import os
from collections.abc import Sequence

import numpy as np
import torch

from letdgl.config import DEFAULT_ENCODER, RecipeConfig, validated
from letdgl.graph.assembly import Assembler
from letdgl.graph.backend import DGLGraph, dgl
from letdgl.graph.pairing import merged, side_by_side
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import NODE_FEATURES
from letdgl.graph.texts import Graphs, TextGraphs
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


def pair_graph(texts: TextGraphs) -> DGLGraph:
    """Gives texts that lie side by side as a batch of pairs' graphs, with the attribute `texts`."""
    graph = to_graph(merged(texts))
    graph.texts = texts.texts.reshape(-1, 2).tolist()
    return graph


def arrays_of(graph: DGLGraph) -> Graphs:
    """Gives the features of the schema and all edges as NumPy's views. Its `counts` are left empty."""
    graph = graph.cpu()
    features = {kind: graph.nodes[kind].data for kind in NODE_FEATURES}
    nodes = {
        kind: {name: data[name].numpy() for name in (*NODE_FEATURES[kind], "side") if name in data}
        for kind, data in features.items()
    }
    edges = {kind: np.stack(graph.edges(etype=kind)) for kind in graph.canonical_etypes}
    return Graphs(nodes, edges, np.zeros(0))


class GraphBuilder:
    """Builds one pair's graph without a cache. The defaults are those of `letdgl build`.

    Args:
        lexicon: Where senses come from: openhownet, sample, none or a file, or a list of these.
        segmenters: A list from jieba, pkuseg, thulac, chars and your plug-ins.
        annotators: The names of plug-ins that annotate the words.
        encoder: A Hugging Face name or a folder, whose tokenizer gives the tokens.
        user_dict: A file of your own terms, one a line.
        sememe_vectors: The vector file that belongs to the LET authors' `sense_dict.json`.
        max_tokens: The number of tokens to which a pair is truncated.
    """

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
        """Gives the heterograph of `text_a` and `text_b`, as a `GraphDataset` would hold it."""
        return pair_graph(side_by_side(self._assembler.table([Pair(text_a, text_b)]), self._recipe))
