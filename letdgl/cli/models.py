"""The commands that use a trained run."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import Html, Json, ReadFlags, RuntimeFlags, print_json, with_groups

log = logging.getLogger(__name__)
DEFAULT_SHORTLIST = 20
RunFolder = Annotated[Path, Argument(metavar="RUN", exists=True, help="A folder that train wrote.")]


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
    result = evaluation.evaluate(ours, data, reading.options(), chosen)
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
    header, rows = scored_table(Matcher.load(run, **vars(runtime)), file)
    if out:
        write_table(out, header, rows)
        log.info("Wrote %d rows to %s.", len(rows), out)
    else:
        print_table(header, rows)


@with_groups
def rank(
    run: RunFolder,
    query: Annotated[str, Argument(help="A text or, with --answers, a file of queries and right answers.")],
    candidates: Annotated[Path, Argument(exists=True, help="The FAQ list: one entry a line, or a table.")],
    *,
    top: Annotated[int, Option(min=1, help="How many entries to show.")] = 5,
    shortlist: Annotated[
        int, Option(min=1, help="How many entries the model scores, chosen by TF-IDF.")
    ] = DEFAULT_SHORTLIST,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="Default: the run's, chosen on dev.")
    ] = None,
    answers: Annotated[
        bool, Option("--answers", help="Report top-1, MRR and the shortlist's recall.")
    ] = False,
    json: Json = False,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Find the FAQ entries that mean the same as a query."""
    from letdgl.matching.matcher import Matcher
    from letdgl.matching.tables import Faq, read_queries
    from letdgl.report.terminal import results as terminal_results
    from letdgl.runtime.run import Run
    from letdgl.tables.entries import read_entries

    if not answers and query.lower().endswith((".tsv", ".csv", ".txt", ".json", ".jsonl", ".xlsx")):
        log.warning("%s is taken as the query's text. For a file of queries, add --answers.", query)
    tokenizer = Run(run).recipe.tokenizer
    entries = read_entries(candidates, reading.options(), has_token=tokenizer.has_token)
    queries = read_queries(Path(query), reading.options(), tokenizer) if answers else None
    faq = Faq(Matcher.load(run, **vars(runtime)), entries, shortlist)
    if threshold is not None:
        faq.matcher.threshold = threshold
    if queries is None:
        (print_json if json else terminal_results.print_ranking)(faq.answer(query, top))
    else:
        (print_json if json else terminal_results.print_ranking_figures)(faq.measure(queries))


@with_groups
def explain(
    run: RunFolder, text_a: str, text_b: str, *, json: Json = False, html: Html = None, runtime: RuntimeFlags
) -> None:
    """Show which senses, words and tokens a pair's score rests on."""
    from letdgl.matching.matcher import Matcher
    from letdgl.report.pages import explanation as explanation_page
    from letdgl.report.terminal import results as terminal_results

    explanation = Matcher.load(run, **vars(runtime)).explain(text_a, text_b)
    if json:
        print_json(explanation.to_dict())
    else:
        terminal_results.print_explanation(explanation)
    if html:
        explanation_page.write_explanation_page(html, explanation)
        log.info("Wrote %s.", html)
