"""The commands that make and use an FAQ index."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import (
    Json,
    ReadFlags,
    RecipeFlags,
    RuntimeFlags,
    WordsFile,
    found_run,
    print_json,
    with_groups,
)
from letdgl.cli.outputs import FolderOutput, Html, TableOutput
from letdgl_faq.cli.consent import Yes, with_consent
from letdgl_faq.limits import MAX_FAQ_RESULTS

log = logging.getLogger("letdgl.faq")
IndexFolder = Annotated[
    Path, Argument(metavar="INDEX", exists=True, help="A folder that faq build or export wrote.")
]
LogColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="The log's column of messages, by name or position from 1.")
]
LogStaff = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Your own account in the log, which is left out. Repeatable."),
]


@with_groups
def build(
    faq: Annotated[
        Path,
        Argument(
            exists=True, dir_okay=False, help="The FAQ sheet, as xlsx, CSV, TSV, JSON, Markdown or a list."
        ),
    ],
    *,
    out: Annotated[
        Path,
        Option(metavar="INDEX", help="The folder to write, or an index to bring up to date."),
        FolderOutput(),
    ],
    run: Annotated[
        Path | None,
        Option(
            "--run",
            metavar="RUN",
            callback=found_run,
            help="Read the texts with this aligned run. Default: an untrained one.",
        ),
    ] = None,
    messages: Annotated[
        Path | None,
        Option(
            "--log",
            metavar="MESSAGES",
            exists=True,
            dir_okay=False,
            help="Learn from this file of customers' messages.",
        ),
    ] = None,
    log_column: LogColumn = None,
    log_staff: LogStaff = None,
    check: Annotated[
        Path | None,
        Option(
            metavar="QUERIES",
            exists=True,
            dir_okay=False,
            help="Store these test questions, and ask them after each change.",
        ),
    ] = None,
    precision_target: Annotated[
        float | None, Option(help="The share of answers that should be right. Default: the index's, or 0.9.")
    ] = None,
    prefer_sheet: Annotated[
        bool, Option("--prefer-sheet", help="Where the sheet contradicts an edit, take the sheet's side.")
    ] = False,
    yes: Yes = False,
    words: WordsFile = None,
    json: Json = False,
    recipe: RecipeFlags,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Turn an FAQ sheet into an index that answers.

    By default it segments with jieba alone, and uses HowNet only if that has been fetched.
    """
    from letdgl_faq.jobs.building import Build, build_index
    from letdgl_faq.report.terminal import print_build

    job = Build(
        faq=faq,
        out=out,
        settings=recipe.settings(),
        options=reading.options(),
        run=run,
        words=words,
        log=messages,
        log_column=log_column,
        log_staff=log_staff or (),
        check=check,
        prefer_sheet=prefer_sheet,
        precision_target=precision_target,
        **vars(runtime),
    )
    (print_json if json else print_build)(
        with_consent(lambda yes: build_index(replace(job, yes=yes))[1], yes)
    )


@with_groups
def ask(
    index: IndexFolder,
    query: Annotated[str, Argument(help="The customer's message.")],
    *,
    top: Annotated[int, Option(min=1, max=MAX_FAQ_RESULTS, help="How many entries to show.")] = 3,
    words: WordsFile = None,
    json: Json = False,
    runtime: RuntimeFlags,
) -> None:
    """Answer a query, suggest entries for it, or say that the FAQ holds no answer."""
    from letdgl_faq.faq import Faq
    from letdgl_faq.report.terminal import print_answer

    (print_json if json else print_answer)(Faq.load(index, words=words, **vars(runtime)).ask(query, top))


@with_groups
def evaluate(
    index: IndexFolder,
    queries: Annotated[
        Path,
        Argument(exists=True, dir_okay=False, help="A table of queries, each with its right answer or none."),
    ],
    *,
    against: Annotated[
        Path | None,
        Option(
            metavar="INDEX",
            exists=True,
            help="List the queries that fare better or worse than with this index.",
        ),
    ] = None,
    words: WordsFile = None,
    json: Json = False,
    html: Html = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Measure an index on queries whose right answers are known."""
    from letdgl_faq.index.open_index import Index
    from letdgl_faq.jobs.evaluating import measure
    from letdgl_faq.report.page import write_faq_page
    from letdgl_faq.report.terminal import print_faq_evaluation
    from letdgl_faq.sheets.queries import read_queries

    asked = read_queries(queries, reading.options())
    other = Index.load(against, **vars(runtime)) if against else None
    measured = measure(Index.load(index, words=words, **vars(runtime)), asked, other)
    (print_json if json else print_faq_evaluation)(measured.figures)
    if html:
        write_faq_page(html, index, measured)
        log.info("Wrote %s.", html)


def sheet(
    index: IndexFolder,
    *,
    out: Annotated[
        Path,
        Option(metavar="FILE", dir_okay=False, help="The sheet to write, as xlsx, CSV, TSV or JSON Lines."),
        TableOutput(),
    ],
) -> None:
    """Write the entries as a sheet. Building it applies what you have changed in it, and nothing else."""
    from letdgl_faq.jobs.transferring import save_sheet

    save_sheet(index, out)
    log.info("Wrote %s.", out)
