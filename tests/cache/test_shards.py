from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from letdgl.cache.folder import Cache
from letdgl.cache.shards import read_shard, write_shard
from letdgl.graph.backend import dgl
from letdgl.tables.pairs import Pair
from tests.support.samples import CLEAN

SHARD = Path("shard.bin")
PAIRS = [Pair(*pair) for pair in [*CLEAN, CLEAN[0]]]


def test_a_shard_reads_back_as_it_was_written(assembler):
    table = assembler.table(PAIRS)
    write_shard(SHARD, table)
    found = read_shard(SHARD, PAIRS)
    np.testing.assert_equal(found.graphs.to_arrays(), table.graphs.to_arrays())
    assert found.graphs.texts[found.members].tolist() == [list(pair[:2]) for pair in PAIRS]


def test_a_shard_that_does_not_fit_its_pairs_or_its_counts_is_refused(assembler):
    table = assembler.table(PAIRS)
    write_shard(SHARD, replace(table, members=table.members + 1))
    with pytest.raises(ValueError, match="it lacks 0"):
        read_shard(SHARD, PAIRS)
    (graph,), beside = dgl.load_graphs(str(SHARD))
    dgl.save_graphs(
        str(SHARD), [graph], beside | {"members": beside["members"] - 1, "counts": beside["counts"] + 1}
    )
    with pytest.raises(ValueError, match="counts do not add up"):
        read_shard(SHARD, PAIRS)


def test_another_file_is_refused(tiny_cache):
    pairs = Cache(tiny_cache).shard_pairs(0)
    dgl.save_graphs(str(SHARD), [dgl.graph(([0], [1]))], formats="coo")
    with pytest.raises(ValueError, match="it lacks"):
        read_shard(SHARD, pairs)
    SHARD.write_bytes(b"no graph" * 1000)
    with pytest.raises(ValueError, match="DGL cannot read it"):
        read_shard(SHARD, pairs)
