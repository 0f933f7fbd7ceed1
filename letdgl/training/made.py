"""Pairs that a training makes for itself, kept as a cache so that they are made once."""

from collections.abc import Callable, Sequence
from pathlib import Path

from letdgl.cache.building import build_cache
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import CACHE_FORMAT, Cache
from letdgl.graph.recipe import Recipe
from letdgl.storage.folders import locked
from letdgl.tables.pairs import Pair


def made_corpus(
    folder: Path, make: Callable[[], Sequence[Pair]], recipe: Recipe, *, encoder: str, like: Path | None
) -> Corpus:
    """Opens the cache in `folder`, or builds it from `make`. `like` is a cache with some of the texts."""
    # Making takes minutes, and its rounding depends on the device. So all ranks and seeds share one result.
    with locked(folder.with_suffix(".making"), wait=True):
        if CACHE_FORMAT.holds(folder):
            Cache(folder).verify()
        elif pairs := make():
            build_cache(pairs, recipe, name=folder.name, encoder=encoder, out=folder, like=like)
        else:
            return Corpus.of([])
    return Corpus.of([Cache(folder)])
