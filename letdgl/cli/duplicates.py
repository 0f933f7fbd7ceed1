"""The command that finds duplicates, within a file or against another."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import ReadFlags, RunFolder, RuntimeFlags, WordsFile, with_groups
from letdgl.cli.models import Threshold
from letdgl.cli.outputs import TABLE_FILE, TableOutput, put_table
from letdgl.errors import LetdglError

log = logging.getLogger(__name__)
_MOST_NAMED = 50


@with_groups
def duplicates(
    run: RunFolder,
    texts: Annotated[
        Path,
        Argument(exists=True, help="The texts: a list with one a line, a table, a pair file or a cache."),
    ],
    *,
    out: Annotated[Path | None, TABLE_FILE, TableOutput(("row", "score"))] = None,
    cleaned: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the table without its duplicates."),
        TableOutput(),
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="FILE", exists=True, help="Find the rows that this older file has too.")
    ] = None,
    against_columns: Annotated[
        str | None, Option(metavar="A[,B]", help="The older file's columns. Default: as --columns.")
    ] = None,
    against_sheet: Annotated[str | None, Option(help="The older file's sheet. Default: as --sheet.")] = None,
    threshold: Threshold = None,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Find the rows that mean the same, and say which to keep."""
    if not against and (against_columns or against_sheet):
        raise BadParameter("--against-columns and --against-sheet need --against.")

    from letdgl.matching.duplicate_tables import RowFile, cleaned_table, conflicts, found_table, grouped_table
    from letdgl.matching.matcher import matcher_of
    from letdgl.runtime.saved import open_saved
    from letdgl.tables.formats.overwriting import refuse_lost_columns

    saved, options = open_saved(run), reading.options()
    saved.index.model.task.require_matches("Finding duplicates")
    file, old = RowFile.read(texts, options, saved.recipe.tokenizer), None
    if cleaned:  # before the search, which may take long
        refuse_lost_columns(cleaned, file.header)
    if against:
        options = replace(
            options, columns=against_columns or options.columns, sheet=against_sheet or options.sheet
        )
        try:
            old = RowFile.read(against, options, saved.recipe.tokenizer)
        except LetdglError as error:
            raise LetdglError(
                f"{error} This file also takes --against-columns and --against-sheet."
            ) from None
        if len(old.rows[0]) != len(file.rows[0]):
            pairs, single = (texts, against) if len(file.rows[0]) == 2 else (against, texts)
            raise LetdglError(
                f"{pairs} holds pairs and {single} holds single texts. "
                "Name one column of each, or two of each, with --columns and --against-columns."
            )
    matcher = matcher_of(saved, words=words, threshold=threshold, **vars(runtime))
    search = matcher.duplicate_search(shown=True)
    originals = search.against(file.rows, old.rows) if old else search.within(file.rows)
    repeated = f"are in {against}" if old else "repeat a row that is kept"
    log.info("%d of %d rows %s.", sum(map(bool, originals)), len(originals), repeated)
    if spared := conflicts(file, originals, old):
        named = ", ".join(str(file.places[row] + 1) for row in spared[:_MOST_NAMED])
        more = f", and {len(spared) - _MOST_NAMED:,} more" * (len(spared) > _MOST_NAMED)
        log.warning(
            "These rows have another label or answer than their duplicate, and stay: %s%s.", named, more
        )
    put_table(
        out, *(found_table(file, old, originals) if old else grouped_table(file, originals, set(spared)))
    )
    if cleaned:
        put_table(cleaned, *cleaned_table(file, originals, set(spared)))
