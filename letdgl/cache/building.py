"""Writing a cache: shard by shard in a folder beside it, which takes its place when whole."""

import hashlib
import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from pydantic import BaseModel, ValidationError

from letdgl import plugins
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import (
    CACHE_FORMAT,
    Cache,
    Manifest,
    ShardRecord,
    graph_file,
    source_digests,
    texts_file,
)
from letdgl.cache.reuse import earlier_cache, reusing
from letdgl.cache.summary import Tally, add_tally, summarise, tally
from letdgl.cache.workers import assemble, default_workers
from letdgl.errors import LetdglError
from letdgl.graph.narrowing import narrowed
from letdgl.graph.pairs import PairTable, pair_tables, warn_of_truncation
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.progress import progress
from letdgl.storage.files import (
    compact_json,
    digest,
    file_digest,
    remove_partial_files,
    write_bytes,
    write_text,
)
from letdgl.storage.folders import locked
from letdgl.tables.pairs import Pair
from letdgl.tasks.base import Task
from letdgl.tasks.kinds import StoredTask
from letdgl.tasks.match import MATCH

log = logging.getLogger(__name__)

DEFAULT_PARENT = Path("graphs")
SHARD_PAIRS = 2000


class _Receipt(BaseModel):
    """Marks a finished shard, so that a resumed build or a later one need not read its graphs."""

    record: ShardRecord
    counts: Tally


def build_cache(
    pairs: Sequence[Pair],
    recipe: Recipe,
    *,
    name: str,
    encoder: str,
    task: Task = MATCH,
    out: Path | None = None,
    workers: int | None = None,
    wider: Cache | None = None,
    like: Path | None = None,
    source: Path | None = None,
) -> Cache:
    """Gives the cache of these pairs: the one at `out` if it is fresh and whole, or else a new one.

    `wider` is a cache of the same pairs whose graphs can be narrowed to this recipe, which saves segmenting.
    `like` is a cache that may hold some of the texts. `source` is the file that the pairs were read from.
    """
    input_digest = _input_digest(pairs, task)
    identity = digest(f"{input_digest}{recipe.digest}".encode())[:10]
    others = () if out else DEFAULT_PARENT.glob(f"*/{CACHE_FORMAT.index_name}")
    out = out or DEFAULT_PARENT / f"{name}-{identity}"
    plugins.require_unedited(recipe.code)
    CACHE_FORMAT.check_writable(out)
    workshop = out.resolve().with_name(f".{out.resolve().name}.building")
    with locked(out, wait=True):
        if _is_fresh(out, pairs, input_digest, recipe):
            log.info("%s is up to date.", out)
        else:
            own = workshop / f"build-{identity}"
            for other_build in set(workshop.glob("build-*")) - {own}:
                shutil.rmtree(other_build)
            build = _Build(own, pairs, recipe, task)
            named = filter(None, (out, like))
            earlier = earlier_cache(recipe, pairs[:SHARD_PAIRS], named=named, others=others)
            build.write_shards(workers or default_workers(), wider, earlier)
            build.write_manifest(input_digest, encoder)
            _publish(build.folder, out.resolve(), workshop / "replaced")
        shutil.rmtree(workshop, ignore_errors=True)
        cache = Cache(out)
        if source and source.is_file() and cache.manifest.source_digests != (known := source_digests(source)):
            cache.note(source_digests=known)
    warn_of_truncation(cache.manifest.summary.truncated, len(cache), recipe)
    return cache


class _Build:
    def __init__(self, workshop: Path, pairs: Sequence[Pair], recipe: Recipe, task: Task) -> None:
        self._task = task
        self.folder = workshop / "cache"
        self._pairs = pairs
        self._recipe = recipe
        self._shards = [pairs[start : start + SHARD_PAIRS] for start in range(0, len(pairs), SHARD_PAIRS)]
        remove_partial_files(workshop)

    def write_shards(self, workers: int, wider: Cache | None, earlier: Cache | None) -> None:
        missing = [shard for shard in range(len(self._shards)) if not self._is_finished(shard)]
        if missing and (kept := len(self._shards) - len(missing)):
            log.info("Resuming: %d of %d shards are finished.", kept, len(self._shards))
        copied = {shard for shard in missing if earlier and self._copy_shard(earlier, shard)}
        if not (missing := [shard for shard in missing if shard not in copied]):
            return
        jobs = [self._shards[shard] for shard in missing]
        with (
            progress("Building", len(self._pairs), len(self._pairs) - sum(map(len, jobs))) as advance,
            ExitStack() as pool,
        ):

            def anew(texts: Sequence[Sequence[str]]) -> Iterator[TextGraphs]:
                return pool.enter_context(closing(assemble(self._recipe, texts, min(workers, len(texts)))))

            tables = pair_tables(jobs, partial(reusing, earlier, copied, anew) if earlier else anew)
            if wider:
                tables = (self._narrowed(wider, shard) for shard in missing)
            for shard, table in zip(missing, tables, strict=True):
                self._write_shard(shard, table)
                advance(len(table))

    def write_manifest(self, input_digest: str, encoder: str) -> None:
        records = []
        total: dict[str, Counter[str]] = {}
        for shard in range(len(self._shards)):
            receipt = _Receipt.model_validate_json((self.folder / _receipt_file(shard)).read_bytes())
            records.append(receipt.record)
            add_tally(total, receipt.counts)
        self._recipe.save(self.folder)
        manifest = Manifest(
            input_digest=input_digest,
            recipe_digest=self._recipe.digest,
            encoder=encoder,
            recipe=self._recipe.describe(),
            task=cast(StoredTask, self._task),
            summary=summarise(total, self._pairs, self._recipe, self._task),
            shards=records,
        )
        CACHE_FORMAT.write_index(self.folder, manifest)

    def _narrowed(self, wider: Cache, shard: int) -> PairTable:
        rows = shard * SHARD_PAIRS + np.arange(len(self._shards[shard]))
        table = PairTable.join(list(Corpus.of([wider]).take(rows).tables()))
        return replace(table, graphs=narrowed(table.graphs, wider.recipe, self._recipe))

    def _write_shard(self, shard: int, table: PairTable) -> None:
        from letdgl.cache.shards import write_shard

        pairs = self._shards[shard]
        texts = _serialise(pairs)
        write_shard(self.folder / graph_file(shard), table, self._task)
        write_bytes(self.folder / texts_file(shard), texts)
        graph_digest = file_digest(self.folder / graph_file(shard))
        receipt = _Receipt(
            record=ShardRecord(pairs=len(pairs), graph_digest=graph_digest, texts_digest=digest(texts)),
            counts=tally(table, self._recipe),
        )
        write_text(self.folder / _receipt_file(shard), receipt.model_dump_json())

    def _copy_shard(self, earlier: Cache, shard: int) -> bool:
        """Copies a shard of a verified cache if it has the same pairs, and tells whether it did."""
        record = self._record_in(earlier.folder, shard)
        if earlier.task != self._task or [record] != earlier.manifest.shards[shard : shard + 1]:
            return False
        for name in (graph_file(shard), texts_file(shard), _receipt_file(shard)):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(earlier.folder / name, self.folder / name)
        return True

    def _is_finished(self, shard: int) -> bool:
        record = self._record_in(self.folder, shard)
        return record is not None and record.fault(self.folder, shard) is None

    def _record_in(self, folder: Path, shard: int) -> ShardRecord | None:
        """Gives the record in the folder's receipt, if that is for our pairs."""
        try:
            record = _Receipt.model_validate_json((folder / _receipt_file(shard)).read_bytes()).record
        except (FileNotFoundError, ValidationError):
            return None
        return record if record.texts_digest == digest(_serialise(self._shards[shard])) else None


def _receipt_file(shard: int) -> str:
    return f".receipts/{shard:05}.json"


def _serialise(pairs: Sequence[Pair]) -> bytes:
    return compact_json(pairs)


def _input_digest(pairs: Sequence[Pair], task: Task) -> str:
    """Hashes the pairs as read, so that the digest follows the reading flags and not the file's form."""
    hasher = hashlib.sha256(b"" if task == MATCH else task.model_dump_json().encode())
    for start in range(0, len(pairs), SHARD_PAIRS):
        hasher.update(compact_json([pair[:3] for pair in pairs[start : start + SHARD_PAIRS]])[1:-1] + b",")
    return hasher.hexdigest()


def _is_fresh(out: Path, pairs: Sequence[Pair], input_digest: str, recipe: Recipe) -> bool:
    if not CACHE_FORMAT.holds(out):
        return False
    try:
        cache = Cache(out)
        if cache.manifest.recipe_digest != recipe.digest:
            log.info("Replacing %s: its recipe differs in its %s.", out, cache.recipe.differences(recipe))
            return False
        if cache.manifest.input_digest != input_digest:
            log.info("Replacing %s: its pairs have changed.", out)
            return False
        cache.verify()
        if any(kept.row != pair.row for kept, pair in zip(cache.pairs(), pairs, strict=True)):
            log.info("Replacing %s: its pairs have moved to other rows.", out)
            return False
    except LetdglError:
        log.warning("Rebuilding %s: it is damaged.", out)
        return False
    return True


def _publish(built: Path, out: Path, replaced: Path) -> None:
    """Swap the new cache in. What the user kept inside the old one moves across."""
    CACHE_FORMAT.check_writable(out)
    if out.exists():
        shutil.rmtree(replaced, ignore_errors=True)
        out.rename(replaced)
    for entry in replaced.glob("*"):
        if not (built / entry.name).exists():
            entry.rename(built / entry.name)
    built.rename(out)
