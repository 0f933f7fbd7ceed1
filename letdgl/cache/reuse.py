"""Taking graphs from an earlier cache of the same recipe, so that only new texts are segmented."""

import logging
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.graph.pairs import Assemble, Place, distinct_texts, gathered
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.tables.pairs import Pair

log = logging.getLogger(__name__)
_FIRST_FORMAT = 3


def earlier_cache(
    recipe: Recipe, first_pairs: Sequence[Pair], *, named: Iterable[Path], others: Iterable[Path]
) -> Cache | None:
    """Gives the first of `named` that can serve, or else the newest of `others` that starts much alike."""
    texts = distinct_texts(first_pairs).keys()
    newest = sorted(others, key=lambda manifest: manifest.stat().st_mtime, reverse=True)
    for folder, is_named in [*((each, True) for each in named), *((each.parent, False) for each in newest)]:
        with suppress(LetdglError):  # what is damaged is built anew
            cache = Cache(folder)
            if cache.manifest.recipe_digest != recipe.digest or cache.manifest.format_version < _FIRST_FORMAT:
                continue
            if is_named or 2 * len(texts & distinct_texts(cache.shard_pairs(0)).keys()) > len(texts):
                cache.verify()
                return cache
    return None


def reusing(
    earlier: Cache, copied: Container[int], assemble: Assemble, jobs: Sequence[Sequence[str]]
) -> Iterator[TextGraphs]:
    """Gives the graphs of each job's texts. The shards that were `copied` whole are read as a last resort."""
    wanted = {text for job in jobs for text in job}
    place: dict[str, Place] = {}
    for shard in sorted(range(earlier.n_shards), key=copied.__contains__):
        for text, row in distinct_texts(earlier.shard_pairs(shard)).items():
            if text in wanted:
                place.setdefault(text, (shard, row))
    log.info("Reusing graphs from %s. New texts: %s.", earlier.folder, f"{len(wanted) - len(place):,}")
    new_texts = [[text for text in job if text not in place] for job in jobs]
    assembled = iter(assemble(list(filter(None, new_texts))) if any(new_texts) else ())
    last_job = {place[text][0]: at for at, job in enumerate(jobs) for text in job if text in place}
    shards: dict[int, TextGraphs] = {}
    for at, (job, new) in enumerate(zip(jobs, new_texts, strict=True)):
        for shard in {place[text][0] for text in job if text in place} - shards.keys():
            shards[shard] = earlier.table(shard).graphs
        yield gathered(job, place, shards, next(assembled) if new else None)
        shards = {shard: graphs for shard, graphs in shards.items() if last_job[shard] > at}
