"""From what a user names on the command line to a cache."""

import logging
from functools import cache as once
from pathlib import Path

from letdgl.cache.building import build_cache
from letdgl.cache.faq_pairs import faq_pairs, split_wordings
from letdgl.cache.folder import CACHE_FORMAT, Cache
from letdgl.config import Config
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.storage.folders import locked
from letdgl.tables.faq import is_faq_sheet, read_faq
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs
from letdgl.text.tokenizer import surely_has_token

log = logging.getLogger(__name__)


def build_file(
    source: Path, config: Config, options: ReadOptions, *, out: Path | None, workers: int | None
) -> Cache:
    """`letdgl build`. The recipe may take long downloads, so a fault in the file is told first."""
    encoder = config.model.encoder

    @once
    def recipe() -> Recipe:
        return Recipe.make(config.recipe, encoder=encoder, sememe_vectors=config.sememe_vectors)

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


def open_data(
    data: Path, recipe: Recipe, *, whose: str, encoder: str, options: ReadOptions, needs_labels: bool = True
) -> Cache:
    """DATA: a cache that must fit the recipe, or a pair file or FAQ sheet to build with it."""
    if not data.is_dir():
        if is_faq_sheet(data, options):
            pairs = faq_pairs(read_faq(data, options, has_token=recipe.tokenizer.has_token))
            log.info("%s is an FAQ sheet: %d pairs are made from its wordings.", data, len(pairs))
        else:
            pairs = read_pairs(data, options, has_token=recipe.tokenizer.has_token).pairs
        if needs_labels and any(pair.target is None for pair in pairs):
            raise _no_labels(data)
        return build_cache(pairs, recipe, name=data.stem, encoder=encoder)
    cache = Cache(data)
    if needs_labels and cache.manifest.summary.unlabelled:
        raise _no_labels(data)
    cache.require_recipe(recipe, whose)
    cache.verify()
    return cache


def split_sheet(
    sheet: Path, recipe: Recipe, *, fraction: float, seed: int, encoder: str, options: ReadOptions
) -> list[Cache]:
    """An FAQ sheet as training pairs and dev pairs that share no wording."""
    entries = read_faq(sheet, options, has_token=recipe.tokenizer.has_token)
    parts = [faq_pairs(part) for part in split_wordings(entries, fraction, seed)]
    log.info(
        "%s is an FAQ sheet: its wordings make %d training pairs and %d for dev.", sheet, *map(len, parts)
    )
    return [build_cache(pairs, recipe, name=sheet.stem, encoder=encoder) for pairs in parts]


def _no_labels(data: Path) -> LetdglError:
    return LetdglError(
        f"The pairs in {data} have no labels, which training and evaluation need. "
        "`letdgl init` makes a model that works without them."
    )
