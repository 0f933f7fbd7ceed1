"""The commands that make and use an FAQ index."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import Html, Json, RecipeFlags, RuntimeFlags, WordsFile, print_json, with_groups
from letdgl.cli.reading import ReadFlags
from letdgl.limits import MAX_FAQ_RESULTS

log = logging.getLogger(__name__)
Index = Annotated[
    Path, Argument(metavar="INDEX", exists=True, help="A folder that faq build or export wrote.")
]


@with_groups
def build(
    faq: Annotated[Path, Argument(exists=True, dir_okay=False, help="xlsx, CSV, TSV, JSON or a plain list.")],
    *,
    out: Annotated[
        Path, Option(metavar="INDEX", help="The folder to write, or an index to bring up to date.")
    ],
    run: Annotated[
        Path | None,
        Option("--run", metavar="RUN", exists=True, help="An aligned run. Default: an untrained one."),
    ] = None,
    no_learn: Annotated[bool, Option("--no-learn", help="Do not learn from the entries' wordings.")] = False,
    precision_target: Annotated[float, Option(help="The share of answers that should be right.")] = 0.9,
    words: WordsFile = None,
    json: Json = False,
    recipe: RecipeFlags,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Turn an FAQ sheet into an index that answers. Its default segmenter is jieba alone."""
    from letdgl.faq.building import Build, build_index
    from letdgl.report.terminal.faq import print_build

    job = Build(
        faq=faq,
        out=out,
        settings=recipe.settings(),
        options=reading.options(),
        run=run,
        words=words,
        learn=not no_learn,
        precision_target=precision_target,
        **vars(runtime),
    )
    (print_json if json else print_build)(build_index(job).report)


@with_groups
def ask(
    index: Index,
    query: str,
    *,
    top: Annotated[int, Option(min=1, max=MAX_FAQ_RESULTS, help="How many entries to show.")] = 3,
    words: WordsFile = None,
    json: Json = False,
    runtime: RuntimeFlags,
) -> None:
    """Answer a query, or say that the FAQ holds no answer."""
    from letdgl.faq.faq import Faq
    from letdgl.report.terminal.faq import print_answer

    (print_json if json else print_answer)(Faq.load(index, words=words, **vars(runtime)).ask(query, top))


@with_groups
def evaluate(
    index: Index,
    queries: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="A query a row, with its right answer or none.")
    ],
    *,
    against: Annotated[
        Path | None,
        Option(metavar="INDEX", exists=True, help="List what is mended and broken since this one."),
    ] = None,
    words: WordsFile = None,
    json: Json = False,
    html: Html = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Measure an index on queries whose right answers are known."""
    from letdgl.faq.evaluation import measure
    from letdgl.faq.faq import Faq
    from letdgl.report.pages.faq import write_faq_page
    from letdgl.report.terminal.faq import print_faq_evaluation
    from letdgl.tables.queries import read_queries

    asked = read_queries(queries, reading.options())
    other = Faq.load(against, **vars(runtime)) if against else None
    measured = measure(Faq.load(index, words=words, **vars(runtime)), asked, other)
    (print_json if json else print_faq_evaluation)(measured.figures)
    if html:
        write_faq_page(html, index, measured)
        log.info("Wrote %s.", html)
