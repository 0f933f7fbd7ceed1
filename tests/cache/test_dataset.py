import pickle

import pytest
import torch
from torch.utils.data import DataLoader

import letdgl
from letdgl import GraphBuilder, GraphDataset, collate
from letdgl.graph.backend import DGLDataset, dgl
from tests.support.samples import DEMO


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


@pytest.mark.parametrize("rows", [[41, 2, 59, 2, 20], [30, 3], [-1]])
def test_a_list_of_indices_gives_a_dataset_whose_batches_are_its_items(cli, recipe_flags, monkeypatch, rows):
    monkeypatch.setattr("letdgl.cache.building.SHARD_PAIRS", 20)
    cli("build", DEMO / "dev.tsv", *recipe_flags, "--out", "cache").ok()
    dataset = GraphDataset("cache")
    subset = pickle.loads(pickle.dumps(dataset[torch.tensor(rows)]))
    graph, labels = next(iter(DataLoader(subset, batch_size=9, collate_fn=collate)))
    assert content(graph) == content(collate([dataset[row] for row in rows])[0])
    assert labels.tolist() == subset.labels.tolist() == dataset.labels[rows].tolist()
    assert list(map(tuple, graph.texts)) == [dataset.texts(row) for row in rows]
    assert subset.pairs().index.tolist() == [row % 60 for row in rows]
    assert len(dataset[dataset.labels == 1]) == dataset.labels.sum() and not dataset[[]]


def test_other_collators_get_a_list_of_items(tiny_cache):
    def by_label(items):
        items.sort(key=lambda item: item[1])
        return collate(items[:])

    dataset = GraphDataset(tiny_cache)
    assert next(iter(DataLoader(dataset, 6, collate_fn=by_label)))[1].tolist() == sorted(dataset.labels[:6])
    assert next(iter(dgl.dataloading.GraphDataLoader(dataset, batch_size=6)))[0].batch_size == 6
