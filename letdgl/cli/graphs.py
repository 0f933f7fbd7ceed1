"""The commands that make caches."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import ModelKind, ReadFlags, RecipeFlags, with_groups
from letdgl.cli.outputs import FolderOutput


@with_groups
def fetch(
    folder: Annotated[Path, Argument(metavar="DIR", file_okay=False), FolderOutput()],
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
    pairs: Annotated[Path, Argument(exists=True, dir_okay=False, help="TSV, CSV, JSON, xlsx or Parquet.")],
    *,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: a folder in graphs/."), FolderOutput()
    ] = None,
    workers: Annotated[int | None, Option(min=1, help="Default: one a core, up to 8.")] = None,
    model: ModelKind = None,
    recipe: RecipeFlags,
    reading: ReadFlags,
) -> None:
    """Turn a pair file into a cache of graphs, and print the cache's folder."""
    from letdgl.cache.inputs import build_file
    from letdgl.models.registry import make_config

    print(
        build_file(
            pairs, make_config(*recipe.settings(model)), reading.options(), out=out, workers=workers
        ).folder
    )
