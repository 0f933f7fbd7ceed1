import random
from pathlib import Path

import numpy as np
import pytest
import torch

from letdgl.cache.shard_reader import HEADER_BYTES, read_graphs
from letdgl.graph import schema
from letdgl.graph.backend import dgl
from tests.support.samples import ROOT

RELEASED = ROOT / "tests" / "fixtures" / "format-1" / "cache" / "shards" / "00000.bin"
SHARD = Path("shard.bin")


def test_it_reads_what_dgl_reads(tiny_cache):
    for path in (RELEASED, tiny_cache / "shards" / "00000.bin"):
        (graph,), beside = dgl.load_graphs(str(path))
        table, read_beside = read_graphs(path)
        for kind, names in schema.NODE_FEATURES.items():
            for name in names:
                expected = graph.nodes[kind].data[name].numpy()
                np.testing.assert_array_equal(table.nodes[kind][name], expected, strict=True)
        for kind in schema.EDGE_TYPES:
            expected = torch.stack(graph.edges(etype=kind)).numpy()
            np.testing.assert_array_equal(table.edges[kind], expected, strict=True)
        for name in beside:
            np.testing.assert_array_equal(read_beside[name], beside[name].numpy())


def test_a_cut_file_is_refused():
    content = RELEASED.read_bytes()
    for size in range(0, len(content) - 24, 53):  # the last 24 bytes only say where the graph starts
        SHARD.write_bytes(content[:size])
        with pytest.raises(ValueError, match=r"ends too soon|not one DGL heterograph"):
            read_graphs(SHARD)


def test_a_changed_byte_gives_a_refusal_or_edges_within_bounds():
    chance, refused = random.Random(0), 0
    for _ in range(500):
        content = bytearray(RELEASED.read_bytes())
        content[chance.randrange(HEADER_BYTES, len(content))] = chance.choice([0, 1, 127, 255])
        SHARD.write_bytes(content)
        try:
            table, _ = read_graphs(SHARD)
        except ValueError:
            refused += 1
            continue
        for (sender, _, receiver), (senders, receivers) in table.edges.items():
            assert set(senders) <= set(range(table.size(sender)))
            assert set(receivers) <= set(range(table.size(receiver)))
    assert 0 < refused < 500


def test_another_dgl_graph_is_refused():
    dgl.save_graphs(str(SHARD), [dgl.graph(([0], [1]))], formats="coo")
    with pytest.raises(ValueError, match="it lacks 'token'"):
        read_graphs(SHARD)
