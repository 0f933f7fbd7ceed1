import numpy as np
import pytest

from letdgl.cache import building, corpus
from letdgl.cache.corpus import Corpus
from letdgl.graph import schema
from letdgl.graph.arrays import length_groups
from letdgl.graph.schema import TOKEN
from letdgl.tables.pairs import Pair

N_PAIRS = 101


@pytest.fixture(scope="module")
def caches(tmp_path_factory, tiny_recipe):
    """Two caches of small shards. A pair's number is its length in tokens, less 2."""
    pairs = [Pair("好" * (number + 1), "好", number % 2) for number in range(N_PAIRS)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "SHARD_PAIRS", 9)
        return [
            building.build_cache(
                part, tiny_recipe, name="", encoder="bilstm", out=tmp_path_factory.mktemp("c")
            )
            for part in (pairs[:40], pairs[40:])
        ]


@pytest.fixture
def _few_shards_in_memory(monkeypatch):
    monkeypatch.setattr(corpus, "_SHARDS_IN_MEMORY", 4)


def numbers(tables):
    return [(table.count(schema.TOKEN) - 2).tolist() for table in tables]


@pytest.mark.usefixtures("_few_shards_in_memory")
@pytest.mark.parametrize("batch_size", [1, 8, 50, 200])
def test_an_epoch_holds_each_pair_once_and_resumes_anywhere(caches, batch_size):
    pairs = Corpus.of(caches)
    batches = numbers(pairs.shuffled_batches(batch_size, [0, 0]))
    assert len(batches) == pairs.n_batches(batch_size)
    assert sorted(np.concatenate(batches)) == list(range(N_PAIRS))
    assert all(len(batch) == batch_size for batch in batches[:-1])
    for skip in (1, len(batches) // 2, len(batches) - 1, len(batches)):
        assert numbers(pairs.shuffled_batches(batch_size, [0, 0], skip)) == batches[skip:]
    assert numbers(pairs.shuffled_batches(batch_size, [0, 1])) != batches


def test_batches_are_of_similar_length(caches):
    batches = numbers(Corpus.of(caches[1:]).shuffled_batches(10, [0, 0]))
    assert max(map(np.ptp, batches)) <= 10


@pytest.mark.usefixtures("_few_shards_in_memory")
def test_a_split_is_disjoint_and_keeps_the_order(caches):
    rest, held = (
        np.concatenate(numbers(part.tables())).tolist() for part in Corpus.of(caches).split(0.2, seed=0)
    )
    assert len(held) == 20 and held == sorted(held)
    assert sorted(rest + held) == list(range(N_PAIRS))


def test_scoring_batches_hold_each_pair_once_and_set_long_ones_apart(assembler):
    table = assembler.table([Pair("吃" * length, "米", 0) for length in (9, 40, 10, 10, 2, 10)])
    assert [rows.tolist() for rows in length_groups(table.count(TOKEN), max_rows=3)] == [
        [1],
        [2, 3, 5],
        [0],
        [4],
    ]
