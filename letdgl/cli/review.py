"""The commands that find wrong labels and pairs worth labelling, and that apply the decisions."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import Json, ReadFlags, RuntimeFlags, found_run, print_json, with_groups
from letdgl.cli.outputs import TableOutput, put_table

log = logging.getLogger(__name__)
_MOST_ITEMS = 1_000_000


@with_groups
def review(
    folder: Annotated[Path, Argument(metavar="CACHE", help="A cache of labelled pairs.")],
    *,
    count: Annotated[int, Option(min=1, max=_MOST_ITEMS, help="How many pairs to list.")] = 50,
    out: Annotated[
        Path | None,
        Option(metavar="SHEET", help="Write a sheet to fill in: xlsx, CSV or TSV."),
        TableOutput(),
    ] = None,
    json: Json = False,
    run: Annotated[
        Path | None,
        Option(
            "--run",
            metavar="RUN",
            callback=found_run,
            help="Also use this model's scores, for the pairs that it did not train on.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Also use this sentence encoder's cosine. `default` is the aligned model's encoder.",
        ),
    ] = None,
    unlabelled: Annotated[
        Path | None,
        Option(
            metavar="POOL",
            exists=True,
            help="Choose what to label next from this pair file, list of texts or cache.",
        ),
    ] = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Find the labels that are likeliest to be wrong, or the pairs to label next."""
    from letdgl.cache.folder import Cache
    from letdgl.inspection.survey import Survey
    from letdgl.report.terminal.review import log_quality, print_items, quality_note
    from letdgl.review import pools, sheets, suspects

    survey, ask_run, measure = Survey(Cache(folder)), None, None
    task, figures = survey.cache.task, dict[str, Any]()
    if out:
        sheets.check_replaceable(out)
    if run:
        from letdgl.evaluation.opinions import opinion_of
        from letdgl.runtime.saved import open_saved

        ask_run = partial(opinion_of, open_saved(run), task=task, **vars(runtime))
    if encoder:
        from letdgl.matching.sentences import sentence_distances

        measure = partial(sentence_distances, encoder=None if encoder == "default" else encoder)
    if unlabelled:
        suspects.require_labels(survey)  # before the pool is built
        pool = pools.open_pool(unlabelled, survey.cache, reading.options())
        chosen = pools.choose(survey, pool, count, ask_run, measure)
        survey, quality, columns = chosen.pool, chosen.quality, chosen.table()
        if len(chosen.rows) < count:
            log.warning("The pool has only %d pairs that are new and unlike each other.", len(chosen.rows))
    else:
        found = suspects.find_suspects(survey, ask_run, measure)
        quality, columns = found.quality, found.table(found.worst(count))
        if found.run_quality:
            figures["run"] = found.run_quality._asdict()
            log.info("%s", quality_note(found.run_quality, "run"))
    log_quality(quality)
    items = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if out and items:
        sheets.write_sheet(out, survey, task, columns)
        log.info("Wrote %d pairs to %s. Fill in its column decision for `letdgl relabel`.", len(items), out)
    if json:
        print_json({"judge": quality._asdict()} | figures | {"pairs": items})
    elif not out:
        print_items(items, task)


@with_groups
def relabel(
    pairs: Annotated[Path, Argument(exists=True, dir_okay=False, help="The labelled pair file.")],
    filled: Annotated[
        Path, Argument(metavar="SHEET", exists=True, dir_okay=False, help="A filled sheet from review --out.")
    ],
    *,
    out: Annotated[Path, Option(metavar="FILE", help="The pair file to write."), TableOutput()],
    json: Json = False,
    reading: ReadFlags,
) -> None:
    """Write a pair file again with a review's decisions, and list what changed."""
    if reading.match_from is not None:
        raise BadParameter("relabel keeps the file's grades. Build, review and relabel with --task grades.")

    from letdgl.report.terminal.review import print_changes
    from letdgl.tables import relabelling
    from letdgl.tables.pairs import read_pairs

    file = read_pairs(pairs, reading.options())
    rows, changes = relabelling.relabel(file, filled)
    put_table(out, file.header, rows)
    if json:
        print_json({"changes": [each._asdict() for each in changes]})
    else:
        print_changes(changes)
