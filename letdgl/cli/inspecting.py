"""The command that shows a cache."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import Json, print_json
from letdgl.cli.outputs import Html, PageOutput, TableOutput, put_columns

log = logging.getLogger(__name__)
_PAIRS_IN_TERMINAL = 5


def inspect(
    folder: Annotated[Path, Argument(metavar="CACHE", help="A folder that build wrote.")],
    *,
    pair: Annotated[int | None, Option(metavar="N", help="Show this pair, counting from 0.")] = None,
    find: Annotated[str | None, Option(metavar="TEXT", help="Show the pairs that contain this text.")] = None,
    only: Annotated[
        Literal["conflicts", "duplicates", "truncated", "overlap"] | None,
        Option(help="Show the pairs that the summary counts under this name."),
    ] = None,
    sort: Annotated[
        Literal["disagreement", "coverage", "length", "suspicion"] | None,
        Option(help="Sort by disputed splits, fewest senses, most tokens or most suspect labels."),
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            min=1, help=f"Show at most this many pairs. Default: {_PAIRS_IN_TERMINAL}, and all in a file."
        ),
    ] = None,
    overlap: Annotated[
        Path | None, Option(metavar="CACHE", help="Look for each pair in this other cache, to find leaks.")
    ] = None,
    compare: Annotated[Path | None, Option(metavar="CACHE", help="Compare with this other cache.")] = None,
    json: Json = False,
    html: Html = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the pairs as a table."),
        TableOutput(("pair", "duplicate_of")),
    ] = None,
    vocabulary: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write all words as a table, the commonest first."),
        TableOutput(("word", "n_senses")),
    ] = None,
    svg: Annotated[
        Path | None,
        Option(metavar="FILE", dir_okay=False, help="Draw the first pair's lattices into this file."),
        PageOutput("<title>Word lattices of pair"),
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Check every file against its checksum, and fail on damage.")
    ] = False,
    recount: Annotated[
        bool, Option("--recount", help="Compute the figures that an older cache does not store.")
    ] = False,
) -> None:
    """Show a cache's summary, or its pairs' lattices. It needs nothing but the cache."""
    searches = find is not None or bool(only or sort)
    shows_pairs = searches or pair is not None
    if pair is not None and searches:
        raise BadParameter("--pair names one pair, so it goes without --find, --only and --sort.")
    if only == "overlap" and not overlap:
        raise BadParameter("--only overlap needs the other cache: give --overlap CACHE.")
    if compare and shows_pairs:
        raise BadParameter(
            "--compare belongs to the summary, so it goes without --pair, --find, --only and --sort."
        )
    if svg and not shows_pairs:
        raise BadParameter("--svg draws one pair. Choose it with --pair or --find.")

    import numpy as np

    from letdgl.cache.folder import Cache
    from letdgl.graph.views import json_fields
    from letdgl.inspection.findings import Findings
    from letdgl.inspection.search import Search, view_pairs
    from letdgl.inspection.survey import Survey
    from letdgl.report.pages.cache import write_cache_page
    from letdgl.report.pages.figure import write_figure
    from letdgl.report.terminal import cache as terminal

    cache, search = Cache(folder), Search(find, only, sort)
    if verify:
        cache.verify()
        log.info("All %d shards match their checksums.", cache.n_shards)
    if pair is not None:
        cache.locate(pair)
    survey = Survey(cache, Cache(overlap) if overlap else None)
    if sort == "suspicion":
        from letdgl.report.terminal.review import log_quality
        from letdgl.review.suspects import find_suspects

        suspects = find_suspects(survey)
        survey.added = suspects.columns()
        log_quality(suspects.quality)
    rows = search.rows(survey) if pair is None else np.array([pair])
    if svg and not len(rows):
        raise BadParameter("no pair was found, so --svg has nothing to draw.")
    if html or not shows_pairs:
        findings = Findings.of(
            survey, Cache(compare) if compare else None, reads_shards=recount or bool(html)
        )
    views = view_pairs(cache, rows[: limit or _PAIRS_IN_TERMINAL].tolist()) if shows_pairs else []
    notes = [search.notes(survey, view.index) for view in views]

    if html:
        write_cache_page(html, survey, findings, rows[:limit], search if shows_pairs else None)
    if out:
        put_columns(out, survey.pair_table(rows[:limit]))
    if vocabulary:
        put_columns(vocabulary, survey.word_sheet())
    if svg:
        write_figure(svg, views[0], cache.task)
        log.info("Wrote %s, of pair %d.", svg, views[0].index)

    if json and shows_pairs:
        shown = [
            asdict(view, dict_factory=json_fields) | known for view, known in zip(views, notes, strict=True)
        ]
        print_json({"matches": len(rows), "pairs": shown} if searches else shown[0])
    elif json:
        print_json(findings.figures())
    elif shows_pairs:
        terminal.print_pairs(views, n_chosen=len(rows), task=cache.task, notes=notes)
    else:
        terminal.print_summary(findings)
