"""A cache's pairs in any order, as a shuffling data loader asks for them."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.graph.pairs import PairTable

_SHARDS_IN_MEMORY = 128  # about 400 MB, which holds all of LCQMC
_FEW_SHARDS = 2


class RandomAccess:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._shard = lru_cache(_SHARDS_IN_MEMORY)(cache.table)

    def __reduce__(self) -> tuple[Callable[[Cache], Self], tuple[Cache]]:
        return type(self), (self._cache,)

    def take(self, rows: np.ndarray) -> PairTable:
        starts = self._cache.shard_starts
        shard_of = np.searchsorted(starts, rows, side="right") - 1
        shards = np.unique(shard_of).tolist()
        if len(shards) > _FEW_SHARDS and self._cache.n_shards <= _SHARDS_IN_MEMORY:
            return self._whole.take(rows)
        parts = [self._shard(shard).take(rows[shard_of == shard] - starts[shard]) for shard in shards]
        if len(parts) == 1:
            return parts[0]
        return PairTable.join(parts).take(np.argsort(np.argsort(shard_of, kind="stable")))

    @cached_property
    def _whole(self) -> PairTable:
        """One table gives a shuffled batch many times quicker than its shards do."""
        return PairTable.join(list(map(self._cache.table, range(self._cache.n_shards))))
