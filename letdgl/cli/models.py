"""The commands that use a trained run."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import Html, Json, RunFolder, RuntimeFlags, WordsFile, print_json, with_groups
from letdgl.cli.reading import ReadFlags

log = logging.getLogger(__name__)


@with_groups
def evaluate(
    run: RunFolder,
    data: Annotated[Path, Argument(exists=True, help="A cache or pair file, with labels.")],
    *,
    json: Json = False,
    html: Html = None,
    against: Annotated[
        Path | None, Option(metavar="RUN", help="Compare with this run, pair by pair.")
    ] = None,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Measure a run on labelled pairs."""
    from letdgl.evaluation import runs as evaluation
    from letdgl.report.pages import evaluation as evaluation_page
    from letdgl.report.terminal import results as terminal_results
    from letdgl.runtime.devices import Runtime
    from letdgl.runtime.run import Run

    ours, other = Run(run), Run(against) if against else None
    chosen = Runtime.choose(**vars(runtime))
    result = evaluation.evaluate(ours, data, reading.options(), chosen, words)
    comparison = evaluation.compare(result, other, chosen) if other else None
    if json:
        print_json(result.figures() | ({"against": comparison.figures()} if comparison else {}))
    else:
        terminal_results.print_evaluation(result, comparison)
    if html:
        evaluation_page.write_evaluation_page(html, result, comparison)
        log.info("Wrote %s.", html)


@with_groups
def predict(
    run: RunFolder,
    pairs: Annotated[Path, Argument(exists=True, help="A pair file or a cache. Labels are not needed.")],
    *,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=".csv, .tsv, .jsonl or .xlsx. Default: stdout.")
    ] = None,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Add a score and a prediction to each row of a pair file."""
    from letdgl.tables.writing import check_table_path

    if out:
        check_table_path(out)
        if out.exists() and out.samefile(pairs):
            raise BadParameter("--out is the input file. Give it another name.")

    from letdgl.matching.matcher import Matcher
    from letdgl.matching.tables import read_rows, scored_table
    from letdgl.report.terminal.results import print_table
    from letdgl.runtime.run import Run
    from letdgl.tables.writing import write_table

    file = read_rows(pairs, reading.options(), Run(run).recipe.tokenizer)
    header, rows = scored_table(Matcher.load(run, words=words, **vars(runtime)), file)
    if out:
        write_table(out, header, rows)
        log.info("Wrote %d rows to %s.", len(rows), out)
    else:
        print_table(header, rows)


@with_groups
def explain(
    run: RunFolder,
    text_a: str,
    text_b: str,
    *,
    json: Json = False,
    html: Html = None,
    words: WordsFile = None,
    runtime: RuntimeFlags,
) -> None:
    """Show which words a pair's score rests on."""
    from letdgl.matching.matcher import Matcher
    from letdgl.report.pages import explanation as explanation_page
    from letdgl.report.terminal import results as terminal_results

    explanation = Matcher.load(run, words=words, **vars(runtime)).explain(text_a, text_b)
    if json:
        print_json(explanation.to_dict())
    else:
        terminal_results.print_explanation(explanation)
    if html:
        explanation_page.write_explanation_page(html, explanation)
        log.info("Wrote %s.", html)
