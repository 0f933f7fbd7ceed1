"""Reading a cache. Only its graphs need torch and DGL."""

import json
import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt

from letdgl.cache.summary import Summary
from letdgl.errors import LetdglError
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.storage.files import digest, file_digest
from letdgl.storage.folders import FolderFormat
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import Pair, read_pairs
from letdgl.tasks.base import Task
from letdgl.tasks.kinds import StoredTask
from letdgl.tasks.match import MATCH

CACHE_FORMAT = FolderFormat(
    noun="cache",
    index_name="manifest.json",
    version=4,
    remedy="Rebuild it: run the `letdgl build` command that made it again, with the same --out.",
)


class ShardRecord(BaseModel):
    pairs: PositiveInt
    graph_digest: str
    texts_digest: str

    def fault(self, folder: Path, shard: int) -> str | None:
        graph_fault = _fault(folder, graph_file(shard), self.graph_digest)
        return graph_fault or _fault(folder, texts_file(shard), self.texts_digest)


class Manifest(BaseModel):
    format_version: int = CACHE_FORMAT.version
    """Of the shards, so it stays as it is when the manifest is written again."""
    input_digest: str
    recipe_digest: str
    source_digests: list[str] = []  # By which its pair file is known. Formats 1 to 3 have none.
    encoder: str  # What `train` uses when it is not told. Any encoder of the same vocabulary fits.
    recipe: dict[str, str]  # For people. The recipe itself is in recipe/.
    task: StoredTask = MATCH  # formats 1 and 2 have none
    summary: Summary
    shards: list[ShardRecord] = Field(min_length=1)


def source_digests(file: Path) -> list[str]:
    """A file is known by its place, though it be edited, and by its name and content, though it be moved."""
    return [digest(os.fsencode(each)) for each in (file.resolve(), f"{file.name} {file_digest(file)}")]


def graph_file(shard: int) -> str:
    return f"shards/{shard:05}.bin"


def texts_file(shard: int) -> str:
    return f"texts/{shard:05}.json"


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = CACHE_FORMAT.read_index(folder, Manifest)
        self.shard_starts = [0, *accumulate(record.pairs for record in self.manifest.shards)]
        if len(self) != self.manifest.summary.pairs:
            raise CACHE_FORMAT.damaged(folder, "manifest.json miscounts its pairs")

    def __reduce__(self) -> tuple[type["Cache"], tuple[Path]]:
        """A data loader's worker opens the cache itself, instead of being sent what has been read."""
        return Cache, (self.folder,)

    def __len__(self) -> int:
        return self.shard_starts[-1]

    @property
    def n_shards(self) -> int:
        return len(self.manifest.shards)

    @property
    def task(self) -> Task:
        return self.manifest.task

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.load(self.folder, self.manifest.recipe_digest, CACHE_FORMAT)

    def locate(self, index: int) -> tuple[int, int]:
        """Gives the shard that holds a pair, and the pair's row in it."""
        if not 0 <= index < len(self):
            raise LetdglError(f"There is no pair {index}: {self.folder} holds pairs 0 to {len(self) - 1}.")
        shard = bisect_right(self.shard_starts, index) - 1
        return shard, index - self.shard_starts[shard]

    def table(self, shard: int) -> PairTable:
        from letdgl.cache.shards import read_shard

        path = self._checked(graph_file(shard), self.manifest.shards[shard].graph_digest)
        try:
            return read_shard(path, self.shard_pairs(shard))
        except ValueError as error:
            raise CACHE_FORMAT.damaged(self.folder, f"{graph_file(shard)} is no shard ({error})") from error

    def shard_pairs(self, shard: int) -> list[Pair]:
        path = self._checked(texts_file(shard), self.manifest.shards[shard].texts_digest)
        pairs = [Pair(*row) for row in json.loads(path.read_bytes())]
        if len(pairs) != self.manifest.shards[shard].pairs:
            raise CACHE_FORMAT.damaged(self.folder, f"manifest.json miscounts the pairs of shard {shard}")
        return pairs

    def pairs(self) -> Iterator[Pair]:
        for shard in range(self.n_shards):
            yield from self.shard_pairs(shard)

    def verify(self) -> None:
        """Check the recipe and every file against its checksum, and raise on damage."""
        faults = [record.fault(self.folder, shard) for shard, record in enumerate(self.manifest.shards)]
        if found := list(filter(None, faults)):
            more = f", and {len(found) - 5} more shards" if len(found) > 5 else ""
            raise CACHE_FORMAT.damaged(self.folder, ", ".join(found[:5]) + more)
        _ = self.recipe

    def note(self, **fields: object) -> None:
        """Changes fields of the manifest on which no graph depends. The caller holds the lock."""
        self.manifest = self.manifest.model_copy(update=fields)
        CACHE_FORMAT.write_index(self.folder, self.manifest)

    def was_built_from(self, file: Path) -> bool:
        if self.manifest.source_digests:
            return not {*self.manifest.source_digests}.isdisjoint(source_digests(file))
        # A cache that does not know its file takes any with its pairs for it, unless a command wrote that.
        try:
            found = read_pairs(file, ReadOptions(skip_bad_rows=True), labels=False)
        except LetdglError:
            return False
        is_output = not {"score", "pair"}.isdisjoint(found.header)
        return not is_output and [pair[:2] for pair in found.pairs] == [pair[:2] for pair in self.pairs()]

    def require_recipe(self, recipe: Recipe, whose: str) -> None:
        if self.manifest.recipe_digest != recipe.digest:
            raise LetdglError(
                f"The recipe of the cache {self.folder} differs from {whose} in its "
                f"{self.recipe.differences(recipe)}. Give the pair file instead of the cache, and it is "
                "built with the right recipe."
            )

    def _checked(self, name: str, expected_digest: str) -> Path:
        if fault := _fault(self.folder, name, expected_digest):
            raise CACHE_FORMAT.damaged(self.folder, fault)
        return self.folder / name


def _fault(folder: Path, name: str, expected_digest: str) -> str | None:
    if not (folder / name).is_file():
        return f"{name} is missing"
    return None if file_digest(folder / name) == expected_digest else f"{name} does not match its checksum"
