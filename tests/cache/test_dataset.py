import pickle

import pytest
import torch
from torch.utils.data import DataLoader

import letdgl
from letdgl import GraphBuilder, GraphDataset, collate
from letdgl.graph.backend import DGLDataset, dgl


def content(graph):
    nodes = {
        kind: {name: each.tolist() for name, each in graph.nodes[kind].data.items()} for kind in graph.ntypes
    }
    return nodes, {kind: torch.stack(graph.edges(etype=kind)).tolist() for kind in graph.canonical_etypes}


def test_the_public_names_are_these():
    assert [getattr(letdgl, name).__name__ for name in letdgl.__all__ if name != "Faq"] == [
        *("AttentivePool", "GraphBuilder", "GraphDataset", "Let", "LetdglError", "Matcher", "MultiDimGAT"),
        *("Word", "annotator", "collate", "load_model", "model", "save_model", "segmenter"),
    ]


def test_a_cached_graph_is_the_one_built_from_its_texts(tiny_cache, tiny_encoder):
    dataset = GraphDataset(str(tiny_cache))
    builder = GraphBuilder(lexicon="sample", segmenters=["chars", "jieba"], encoder=tiny_encoder)
    assert isinstance(dataset, DGLDataset) and len(dataset) == len(list(dataset)) == 60
    for index in (0, 31, -1):
        assert content(dataset[index][0]) == content(builder.build(*dataset.texts(index)))
    graph = builder.build("苹果", "zzqx")
    assert {"水果", "电脑"} <= {dataset.sememes[i] for i in graph.nodes["sememe"].data["id"]}
    with pytest.raises(IndexError):
        dataset[60]


def test_batches_split_back_into_their_pairs(tiny_cache):
    dataset = pickle.loads(pickle.dumps(GraphDataset(tiny_cache)))
    graph, labels = next(iter(DataLoader(dataset, batch_size=5, collate_fn=collate)))
    assert labels.tolist() == [dataset[i][1] for i in range(5)]
    assert [content(each) for each in dgl.unbatch(graph)] == [content(dataset[i][0]) for i in range(5)]
