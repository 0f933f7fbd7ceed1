"""The commands that make caches."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from letdgl.cli.flags import ModelKind, ReadFlags, RecipeFlags, found_run, with_groups
from letdgl.cli.outputs import FolderOutput, Pattern

if TYPE_CHECKING:
    from letdgl.cache.inputs import Like
    from letdgl.config import Settings


@with_groups
def fetch(
    folder: Annotated[
        Path, Argument(metavar="DIR", file_okay=False, help="The folder to fill."), FolderOutput()
    ],
    *,
    model: ModelKind = None,
    recipe: RecipeFlags,
) -> None:
    """Gather every download into DIR. Copy it to a machine without a network, and set LETDGL_HOME to it."""
    from letdgl.models.registry import make_config
    from letdgl.runtime.fetch import fetch as fetch_into

    fetch_into(folder, make_config(*recipe.settings(model)))
    print(folder)


@with_groups
def build(
    pairs: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="The pair file, as TSV, CSV, JSON, xlsx or Parquet.")
    ],
    *,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The cache to write. Default: a new folder in graphs/."),
        FolderOutput(),
    ] = None,
    like: Annotated[
        Path | None,
        Option(
            metavar="CACHE|RUN",
            callback=found_run,
            help="Build the graphs as this cache or run does. Flags override that.",
        ),
        Pattern(),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="The number of processes. Default: one for each core, up to 8.")
    ] = None,
    model: ModelKind = None,
    recipe: RecipeFlags,
    reading: ReadFlags,
) -> None:
    """Turn a pair file into a cache of graphs, and print the cache's folder."""
    from letdgl.cache.inputs import build_file
    from letdgl.models.registry import make_config

    base, inherited = _like(like) if like else (None, None)
    config = make_config(*recipe.settings(model), inherited=inherited)
    print(build_file(pairs, config, reading.options(), out=out, workers=workers, like=base).folder)


def _like(folder: Path) -> "tuple[Like, Settings]":
    from letdgl.cache.folder import CACHE_FORMAT, Cache
    from letdgl.cache.inputs import Like
    from letdgl.runtime.saved import open_saved

    if CACHE_FORMAT.holds(folder):
        cache = Cache(folder)
        recipe, encoder, task = cache.recipe, cache.manifest.encoder, cache.task
    else:
        saved = open_saved(folder)
        recipe, encoder, task = saved.recipe, saved.index.model.encoder, saved.index.model.task
    return Like(folder, recipe, encoder), {"model": {"encoder": encoder, "task": task.name}}
