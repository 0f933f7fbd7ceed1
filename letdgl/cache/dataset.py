"""A cache as a DGL dataset, for other people's models."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch

from letdgl.cache.folder import Cache
from letdgl.graph.backend import DGLDataset, DGLGraph, dgl
from letdgl.graph.heterographs import pair_graph
from letdgl.graph.pairs import PairTable

# About 400 MB, which holds all of LCQMC: shuffled access then reads each shard once.
_SHARDS_IN_MEMORY = 128


class GraphDataset(DGLDataset):
    """A DGL dataset over the folder that `letdgl build` wrote.

    Item i is `(graph, label)` for the input's pair i. The graph holds both texts' tokens, word lattices,
    senses and sememes, which are the paper's inputs. The label is 0 or 1, or -1 for an unlabelled pair.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._cache = Cache(Path(path))
        self._table = lru_cache(_SHARDS_IN_MEMORY)(self._read_table)
        super().__init__(name=Path(path).name, raw_dir=str(path), save_dir=str(path))

    def process(self) -> None:
        """DGL calls this on opening. `letdgl build` has done the work, so it is only checked."""
        self._cache.verify()

    @property
    def sememes(self) -> list[str]:
        """Gives the names that sememe nodes' `id` indexes."""
        return self._cache.recipe.lexicon.sememes

    @property
    def vocabulary_size(self) -> int:
        """Gives one past the greatest `id` that a token node can have."""
        return self._cache.recipe.tokenizer.vocabulary_size

    def texts(self, index: int) -> tuple[str, str]:
        """Gives the pair as typed, which the nodes' `start` and `end` slice."""
        shard, row = self._locate(index)
        return self._cache.shard_pairs(shard)[row][:2]

    def __len__(self) -> int:
        return len(self._cache)

    def __getitem__(self, index: int) -> tuple[DGLGraph, int]:
        shard, row = self._locate(index)
        table = self._table(shard).take([row])
        return pair_graph(table, self._cache.recipe), int(table.labels[0])

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """Spawned loader workers reopen the cache, instead of being sent its shards."""
        return type(self), (self._cache.folder,)

    def _locate(self, index: int) -> tuple[int, int]:
        return self._cache.locate(range(len(self))[index])

    def _read_table(self, shard: int) -> PairTable:
        return self._cache.table(shard)


def collate(items: Sequence[tuple[DGLGraph, int]]) -> tuple[DGLGraph, torch.Tensor]:
    """Joins a dataset's items into one batched heterograph, with float labels of shape (items,)."""
    graphs, labels = zip(*items, strict=True)
    return dgl.batch(graphs), torch.tensor(labels, dtype=torch.float32)
