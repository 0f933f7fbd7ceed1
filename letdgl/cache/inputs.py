"""From what a user names on the command line to a cache."""

from functools import cache as once
from pathlib import Path

from letdgl.cache.building import build_cache
from letdgl.cache.folder import CACHE_FORMAT, Cache
from letdgl.config import Config
from letdgl.graph.recipe import Recipe
from letdgl.storage.folders import locked
from letdgl.tables.pairs import read_pairs
from letdgl.tables.reading import ReadOptions
from letdgl.text.tokenizer import surely_has_token


def build_file(
    source: Path, config: Config, options: ReadOptions, *, out: Path | None, workers: int | None
) -> Cache:
    """`letdgl build`. The recipe may take long downloads, so a fault in the file is told first."""
    encoder = config.model.encoder

    @once
    def recipe() -> Recipe:
        return Recipe.make(config.recipe, encoder=encoder, sememe_vectors=config.model.sememe_vectors)

    def has_token(text: str) -> bool:
        return surely_has_token(text) or recipe().tokenizer.has_token(text)

    pairs = read_pairs(source, options, has_token=has_token).pairs
    built = build_cache(pairs, recipe(), name=source.stem, encoder=encoder, out=out, workers=workers)
    _set_default_encoder(built, encoder)
    return built


def _set_default_encoder(cache: Cache, encoder: str) -> None:
    """Encoders of one vocabulary share a cache, which remembers the one it was last built for."""
    if cache.manifest.encoder != encoder:
        with locked(cache.folder, wait=True):
            manifest = Cache(cache.folder).manifest
            CACHE_FORMAT.write_index(cache.folder, manifest.model_copy(update={"encoder": encoder}))


def open_data(data: Path, recipe: Recipe, *, whose: str, encoder: str, options: ReadOptions) -> Cache:
    """DATA on the command line: a cache that must fit the recipe, or a pair file to build with it."""
    if not data.is_dir():
        pairs = read_pairs(data, options, has_token=recipe.tokenizer.has_token).pairs
        return build_cache(pairs, recipe, name=data.stem, encoder=encoder)
    cache = Cache(data)
    cache.require_recipe(recipe, whose)
    cache.verify()
    return cache
