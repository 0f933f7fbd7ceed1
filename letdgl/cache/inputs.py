"""From what a user names on the command line to a cache."""

from dataclasses import dataclass, replace
from functools import cache as once
from pathlib import Path
from typing import NamedTuple, Self

from letdgl import plugins
from letdgl.cache.building import build_cache
from letdgl.cache.folder import Cache
from letdgl.config import Config
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.storage.folders import locked
from letdgl.tables.bad_rows import HasToken
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions
from letdgl.tables.pairs import Pair, PairFile, read_pairs
from letdgl.tasks.base import Task
from letdgl.text.tokenizer import surely_has_token


@dataclass(frozen=True)
class PairReader:
    """Reads the files that are trained and evaluated on. An application may make pairs from other files."""

    options: ReadOptions = DEFAULT_OPTIONS

    def read(self, path: Path, has_token: HasToken) -> PairFile:
        return read_pairs(path, self.options, has_token=has_token)

    def for_task(self, task: Task, whose: str) -> Self:
        if self.options.task not in (None, task.name):
            raise LetdglError(f"{whose} task is {task.name}, so leave out --task {self.options.task}.")
        return replace(self, options=replace(self.options, task=task.name))

    def split(self, path: Path, has_token: HasToken, fraction: float, seed: int) -> list[list[Pair]]:
        """Gives training pairs and dev pairs, for a file whose pairs must not be held out at random."""
        return []


class Like(NamedTuple):
    """A cache or a run whose recipe a build takes, as far as its flags say nothing else."""

    folder: Path
    recipe: Recipe
    encoder: str


def build_file(
    source: Path,
    config: Config,
    options: ReadOptions,
    *,
    out: Path | None,
    workers: int | None,
    like: Like | None = None,
) -> Cache:
    """`letdgl build`. The recipe may take long downloads, so a fault in the file is told first."""
    encoder = config.model.encoder

    @once
    def recipe() -> Recipe:
        return Recipe.of(config, like and like.recipe, keeps_tokenizer=bool(like and like.encoder == encoder))

    def has_token(text: str) -> bool:
        return surely_has_token(text) or recipe().tokenizer.has_token(text)

    file = read_pairs(
        source, replace(options, task=options.task or config.model.task.name), has_token=has_token
    )
    built = build_cache(
        file.pairs,
        recipe(),
        name=source.stem,
        encoder=encoder,
        task=file.task,
        out=out,
        workers=workers,
        like=like and like.folder,
        source=source,
    )
    _set_default_encoder(built, encoder)
    return built


def _set_default_encoder(cache: Cache, encoder: str) -> None:
    """Encoders of one vocabulary share a cache, which remembers the one it was last built for."""
    if cache.manifest.encoder != encoder:
        with locked(cache.folder, wait=True):
            Cache(cache.folder).note(encoder=encoder)


def open_data(
    data: Path, recipe: Recipe, *, whose: str, encoder: str, reader: PairReader, needs_labels: bool = True
) -> Cache:
    """Opens a cache, which must have this recipe, or builds one from a file with it."""
    if not data.is_dir():
        file = reader.read(data, recipe.tokenizer.has_token)
        if needs_labels and any(pair.target is None for pair in file.pairs):
            raise _no_labels(data)
        return build_cache(file.pairs, recipe, name=data.stem, encoder=encoder, task=file.task, source=data)
    cache = Cache(data)
    if needs_labels and cache.manifest.summary.unlabelled:
        raise _no_labels(data)
    if (task := reader.options.task or "match") != cache.task.name:
        raise LetdglError(f"The task of the cache {data} is {cache.task.name}, and here the task is {task}.")
    cache.require_recipe(recipe, whose)
    plugins.require_unedited(recipe.code)
    cache.verify()
    return cache


def _no_labels(data: Path) -> LetdglError:
    return LetdglError(
        f"The pairs in {data} have no labels, which training and evaluation need. "
        "If they have classes or grades, say so with --task. "
        "`letdgl init` makes a model that works without them."
    )
