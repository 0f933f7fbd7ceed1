"""The command that ranks a list of texts against a query."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import Json, RunFolder, RuntimeFlags, WordsFile, print_json, with_groups
from letdgl.cli.reading import ReadFlags

DEFAULT_SHORTLIST = 20


@with_groups
def rank(
    run: RunFolder,
    query: str,
    candidates: Annotated[Path, Argument(exists=True, help="The FAQ list: one entry a line, or a table.")],
    *,
    top: Annotated[int, Option(min=1, help="How many entries to show.")] = 5,
    shortlist: Annotated[
        int, Option(min=1, help="How many entries the model scores, chosen by TF-IDF.")
    ] = DEFAULT_SHORTLIST,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="Default: the run's, chosen on dev.")
    ] = None,
    json: Json = False,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Find the FAQ entries that mean the same as a query."""
    from letdgl.matching.matcher import matcher_of
    from letdgl.matching.tables import RankedList
    from letdgl.report.terminal import results as terminal_results
    from letdgl.runtime.saved import open_saved
    from letdgl.tables.faq_rows import read_faq_rows

    saved = open_saved(run)
    tokenizer = saved.recipe.tokenizer
    entries = read_faq_rows(candidates, reading.options(), has_token=tokenizer.has_token)
    ranked = RankedList(matcher_of(saved, words=words, **vars(runtime)), entries, shortlist)
    if threshold is not None:
        ranked.matcher.threshold = threshold
    (print_json if json else terminal_results.print_ranking)(ranked.answer(query, top))
