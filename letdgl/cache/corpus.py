"""Pairs from one or more caches, streamed as batches of similar length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.graph.arrays import starts_of
from letdgl.graph.pairs import PairTable
from letdgl.graph.schema import TOKEN
from letdgl.tables.pairs import Pair
from letdgl.tasks.base import Task

_SHARDS_IN_MEMORY = 10
# Sorting within pools removes nearly all padding, and still gives other batches every epoch.
_BATCHES_PER_POOL = 100


@dataclass(frozen=True)
class _Part:
    cache: Cache
    shard: int
    rows: np.ndarray
    changes: tuple[Callable[[PairTable], PairTable], ...] = ()

    def table(self) -> PairTable:
        table = self.cache.table(self.shard)
        table = table if len(self.rows) == len(table) else table.take(self.rows)
        for change in self.changes:
            table = change(table)
        return table


class Corpus:
    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = [part for part in parts if len(part.rows)]

    @classmethod
    def of(cls, caches: Sequence[Cache], task: Task | None = None) -> "Corpus":
        """With a `task`, the targets are as it numbers them, and otherwise as each cache does."""
        parts = []
        for cache in caches:
            changes = (_adopting(task, cache.task),) if task and task != cache.task else ()
            rows = (np.arange(record.pairs, dtype=np.int32) for record in cache.manifest.shards)
            parts += [_Part(cache, shard, own, changes) for shard, own in enumerate(rows)]
        return cls(parts)

    def __len__(self) -> int:
        return sum(len(part.rows) for part in self._parts)

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(self._parts + other._parts)

    def mapped(self, change: Callable[[PairTable], PairTable]) -> "Corpus":
        """Gives the same pairs, with each shard's table changed as it is read."""
        return Corpus([replace(part, changes=(*part.changes, change)) for part in self._parts])

    def split(self, fraction: float, seed: int) -> tuple["Corpus", "Corpus"]:
        """Gives the rest, and a random `fraction` of the pairs."""
        if len(self) < 2:
            raise LetdglError("One pair cannot be split into train and dev. Give more pairs, or --dev.")
        n_held = min(max(round(fraction * len(self)), 1), len(self) - 1)
        is_held = np.random.default_rng(seed).permutation(len(self)) < n_held
        return self.take(np.flatnonzero(~is_held)), self.take(np.flatnonzero(is_held))

    def take(self, rows: np.ndarray) -> "Corpus":
        """Gives the pairs at these positions, each once and in the corpus's order."""
        is_taken = np.isin(np.arange(len(self)), rows)
        masks = np.split(is_taken, starts_of(np.array([len(part.rows) for part in self._parts]))[1:])
        return Corpus(
            [replace(part, rows=part.rows[mask]) for part, mask in zip(self._parts, masks, strict=True)]
        )

    def tables(self, at_most_shards: int = _SHARDS_IN_MEMORY) -> Iterator[PairTable]:
        """Gives all pairs in the input's order, a few shards at a time."""
        return map(_load, _windows(self._parts, at_most_shards))

    def pairs(self) -> list[Pair]:
        """Gives the pairs as they were typed and labelled, without reading a graph."""
        shards = ((part.cache.shard_pairs(part.shard), part.rows.tolist()) for part in self._parts)
        return [pairs[row] for pairs, rows in shards for row in rows]

    def places(self) -> tuple[list[Cache], np.ndarray]:
        """Gives the caches, and each pair's row when they are laid end to end."""
        caches = list({id(part.cache): part.cache for part in self._parts}.values())
        shards = [(id(cache), shard) for cache in caches for shard in range(cache.n_shards)]
        sizes = np.array([record.pairs for cache in caches for record in cache.manifest.shards])
        starts = dict(zip(shards, starts_of(sizes), strict=True))
        return caches, np.concatenate(
            [starts[id(part.cache), part.shard] + part.rows for part in self._parts]
        )

    def distinct_labels(self) -> set[float]:
        return {target for table in self.tables() for target in np.unique(table.targets).tolist()}

    def n_batches(self, batch_size: int) -> int:
        return ceil(len(self) / batch_size)

    def shuffled_batches(self, batch_size: int, seed: Sequence[int], skip: int = 0) -> Iterator[PairTable]:
        """Yields one epoch. Only its last batch is short, and the same seed gives the same batches."""
        order = np.random.default_rng(seed).permutation(len(self._parts))
        left_over: list[PairTable] = []
        for number, window in enumerate(_windows([self._parts[i] for i in order])):
            table = PairTable.join([*left_over, *(part.table() for part in window)])
            random = np.random.default_rng([*seed, number + 1])
            rows = random.permutation(len(table))
            n_batched = len(rows) - len(rows) % batch_size
            left_over = [table.take(rows[n_batched:])]
            batches = _pooled_batches(rows[:n_batched], table.count(TOKEN), batch_size)
            for index in random.permutation(len(batches))[skip:]:
                yield table.take(batches[index])
            skip = max(skip - len(batches), 0)
            del table  # or two windows would be in memory while the next is read
        if len(left_over[0]) and not skip:
            yield left_over[0]


def _pooled_batches(rows: np.ndarray, lengths: np.ndarray, batch_size: int) -> np.ndarray:
    n_pools = max(round(len(rows) / (batch_size * _BATCHES_PER_POOL)), 1)
    n_batches = len(rows) // batch_size
    pool = np.arange(len(rows)) // batch_size * n_pools // max(n_batches, 1)
    return rows[np.lexsort((lengths[rows], pool))].reshape(n_batches, batch_size)


def _windows(parts: Sequence[_Part], size: int = _SHARDS_IN_MEMORY) -> list[Sequence[_Part]]:
    """Groups the parts evenly, since a last window of one shard would hardly be shuffled."""
    n_windows = ceil(len(parts) / size)
    return [parts[len(parts) * i // n_windows : len(parts) * (i + 1) // n_windows] for i in range(n_windows)]


def _load(window: Sequence[_Part]) -> PairTable:
    return PairTable.join([part.table() for part in window])


def _adopting(task: Task, theirs: Task) -> Callable[[PairTable], PairTable]:
    task.adopt(np.zeros(0), theirs)  # a class that it lacks is told now, and not after an epoch
    return lambda table: replace(table, targets=task.adopt(table.targets, theirs))
