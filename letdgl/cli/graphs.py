"""The commands that make and show caches."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import Html, Json, ModelKind, ReadFlags, RecipeFlags, print_json, with_groups

log = logging.getLogger(__name__)
_PAIRS_IN_TERMINAL = 5
_PAIRS_IN_PAGE = 200


@with_groups
def fetch(
    folder: Annotated[Path, Argument(metavar="DIR", file_okay=False)],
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
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: a folder in graphs/.")] = None,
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


def inspect(
    folder: Annotated[Path, Argument(metavar="CACHE")],
    *,
    pair: Annotated[int | None, Option(metavar="N", help="One pair, counting from 0.")] = None,
    find: Annotated[str | None, Option(metavar="TEXT", help="The pairs that hold this text.")] = None,
    limit: Annotated[
        int | None,
        Option(
            min=1, help=f"The most pairs shown. Default: {_PAIRS_IN_TERMINAL}, or {_PAIRS_IN_PAGE} in a page."
        ),
    ] = None,
    json: Json = False,
    html: Html = None,
    svg: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write one pair's figure.")
    ] = None,
    verify: Annotated[bool, Option("--verify", help="Check every shard, and fail on damage.")] = False,
    overlap: Annotated[
        Path | None, Option(metavar="CACHE", help="Count the pairs in this cache too.")
    ] = None,
) -> None:
    """Show a cache's summary, or its pairs' lattices. Needs nothing but the cache."""
    from letdgl.cache.folder import Cache
    from letdgl.cache.search import count_overlap, find_pairs, view_pairs
    from letdgl.report.pages import cache as cache_page
    from letdgl.report.pages import figure
    from letdgl.report.terminal import cache as terminal

    shows_pairs = pair is not None or find is not None
    if pair is not None and find is not None:
        raise BadParameter("give --pair or --find, not both.")
    if overlap and shows_pairs:
        raise BadParameter("--overlap belongs to the summary, so it goes without --pair and --find.")
    if svg and not shows_pairs:
        raise BadParameter("--svg draws one pair. Choose it with --pair or --find.")
    cache = Cache(folder)
    if verify:
        cache.verify()
        log.info("All %d shards match their checksums.", cache.n_shards)
    shared = count_overlap(cache, Cache(overlap)) if overlap else None
    chosen = [pair] if pair is not None else range(len(cache)) if find is None else find_pairs(cache, find)
    if svg and not chosen:
        raise BadParameter(f"no pair holds {find!r}, so --svg has nothing to draw.")

    if html:
        views = view_pairs(cache, chosen[: limit or _PAIRS_IN_PAGE])
        cache_page.write_cache_page(html, cache, views, n_chosen=len(chosen), find=find, overlap=shared)
        log.info("Wrote %s, with %d of %d pairs.", html, len(views), len(chosen))
    views = view_pairs(cache, chosen[: limit or _PAIRS_IN_TERMINAL]) if shows_pairs else []
    if svg:
        figure.write_figure(svg, views[0])
        log.info("Wrote %s, of pair %d.", svg, views[0].index)

    if json and pair is not None:
        print_json(asdict(views[0]))
    elif json and find is not None:
        print_json({"matches": len(chosen), "pairs": [asdict(view) for view in views]})
    elif json:
        summary: dict[str, Any] = cache.manifest.summary.model_dump() | {"recipe": cache.manifest.recipe}
        print_json(summary if shared is None else summary | {"overlap": shared})
    elif shows_pairs:
        terminal.print_pairs(views, n_chosen=len(chosen))
    else:
        terminal.print_summary(cache, overlap=shared)
