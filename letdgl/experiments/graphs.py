"""The caches that each config trains and reports on, made with as little segmenting as can be."""

from dataclasses import replace
from pathlib import Path

from letdgl.cache.building import build_cache
from letdgl.cache.folder import Cache
from letdgl.config import BILSTM, Config
from letdgl.errors import LetdglError
from letdgl.graph.narrowing import can_narrow
from letdgl.graph.recipe import Recipe
from letdgl.storage.files import file_digest
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs


class Caches:
    """A source is a pair file or a cache. What a config leaves unset of its recipe, `base` gives."""

    def __init__(self, folder: Path, options: ReadOptions, base: Cache | None) -> None:
        self.folder, self._options, self._base = folder, options, base
        self._recipes: dict[str, Recipe] = {}
        self._known: dict[Path, list[Cache]] = {}

    def of(self, source: Path, config: Config) -> Cache:
        recipe = self._recipe(config)
        known = self._known.setdefault(source, [Cache(source)] if source.is_dir() else [])
        if same := [cache for cache in known if cache.manifest.recipe_digest == recipe.digest]:
            return same[0]
        if known:
            pairs, task, identity = list(known[0].pairs()), known[0].task, known[0].manifest.input_digest
        else:
            options = replace(self._options, task=config.model.task.name)
            file = read_pairs(source, options, has_token=recipe.tokenizer.has_token)
            pairs, task, identity = file.pairs, file.task, file_digest(source)
        if any(pair.target is None for pair in pairs):
            raise LetdglError(f"The pairs in {source} have no labels, which an experiment needs.")
        wider = next((cache for cache in known if can_narrow(cache.recipe, recipe)), None)
        out = self.folder / f"{source.resolve().stem}-{identity[:8]}-{recipe.digest[:8]}"
        known.append(
            build_cache(
                pairs, recipe, name=out.name, encoder=config.model.encoder, task=task, out=out, wider=wider
            )
        )
        return known[-1]

    def _recipe(self, config: Config) -> Recipe:
        key = repr(
            (config.recipe.model_dump(exclude_unset=True), config.model.encoder, config.sememe_vectors)
        )
        if key not in self._recipes:
            base = self._base.recipe if self._base else None
            self._recipes[key] = Recipe.of(
                config, base, keeps_tokenizer=bool(base) and config.model.encoder == BILSTM
            )
        return self._recipes[key]
