"""The commands that use a trained run."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from letdgl.cli.flags import (
    Json,
    ReadFlags,
    RunFolder,
    RuntimeFlags,
    WordsFile,
    found_run,
    print_json,
    with_groups,
)
from letdgl.cli.outputs import TABLE_FILE, FolderOutput, Html, TableOutput, put_columns, put_table
from letdgl.errors import LetdglError

log = logging.getLogger(__name__)
Threshold = Annotated[
    float | None,
    Option(min=0, max=1, help="Call a pair a match from this score up. Default: the run's threshold."),
]


@with_groups
def evaluate(
    context: Context,
    run: RunFolder,
    data: Annotated[Path, Argument(exists=True, help="A cache or pair file, with labels.")],
    *,
    json: Json = False,
    html: Html = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the mistakes as a table."),
        TableOutput(("pair", "kind", "differing")),
    ] = None,
    threshold: Threshold = None,
    against: Annotated[
        Path | None, Option(metavar="RUN", callback=found_run, help="Compare with this run, pair by pair.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also measure each value of this column.")
    ] = None,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Measure a run on labelled pairs."""
    from letdgl.evaluation import runs as evaluation
    from letdgl.evaluation.comparisons import compare
    from letdgl.evaluation.groups import groups_by
    from letdgl.evaluation.mistakes import mistake_table
    from letdgl.report.pages import evaluation as evaluation_page
    from letdgl.report.terminal import results as terminal_results
    from letdgl.runtime.saved import open_saved

    ours, other = open_saved(run), open_saved(against) if against else None
    reader = context.obj.pair_reader(reading.options()).for_task(ours.index.model.task, "This run's")
    groups = groups_by(by, data, reader.options, ours.recipe.tokenizer.has_token) if by else {}
    result = evaluation.evaluate(
        ours, data, reader, words=words, threshold=threshold, explains=bool(html), **vars(runtime)
    )
    by_value = {value: result.figures(rows) for value, rows in groups.items()}
    comparison = compare(result, ours, other, **vars(runtime)) if other else None
    if html:
        evaluation_page.write_evaluation_page(html, result, comparison, by_value)
        log.info("Wrote %s.", html)
    if out:
        put_columns(out, mistake_table(result))
    if json:
        figures = comparison.added_to(result.figures()) if comparison else result.figures()
        print_json(figures | ({"by": by_value} if by_value else {}))
    else:
        terminal_results.print_evaluation(result, comparison, by_value)


@with_groups
def predict(
    run: RunFolder,
    pairs: Annotated[Path, Argument(exists=True, help="A pair file or a cache. Labels are not needed.")],
    *,
    out: Annotated[Path | None, TABLE_FILE, TableOutput(("score", "prediction"))] = None,
    threshold: Threshold = None,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Add a score and a prediction to each row of a pair file."""
    from letdgl.matching.matcher import matcher_of
    from letdgl.matching.tables import read_rows, scored_table
    from letdgl.runtime.saved import open_saved
    from letdgl.tables.formats.overwriting import refuse_lost_columns

    saved = open_saved(run)
    if threshold is not None:
        saved.index.model.task.require_matches("--threshold")
    file = read_rows(pairs, reading.options(), saved.recipe.tokenizer)
    if out:  # before the scoring, which may take long
        refuse_lost_columns(out, [*file.header, "score", "prediction"])
    put_table(out, *scored_table(matcher_of(saved, words=words, threshold=threshold, **vars(runtime)), file))


@with_groups
def rank(
    context: Context,
    run: RunFolder,
    query: Annotated[str, Argument(help="The text to look for.")],
    candidates: Annotated[
        Path, Argument(exists=True, help="The texts to rank: a list with one a line, or a table.")
    ],
    *,
    top: Annotated[int, Option(min=1, help="How many rows to show.")] = 5,
    shortlist: Annotated[int, Option(min=1, help="How many rows the model scores, chosen by TF-IDF.")] = 20,
    threshold: Threshold = None,
    json: Json = False,
    words: WordsFile = None,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Find the rows of a list that mean the same as a query."""
    from letdgl.matching.matcher import matcher_of
    from letdgl.matching.tables import ranked
    from letdgl.report.terminal.results import print_ranking
    from letdgl.runtime.saved import open_saved

    saved = open_saved(run)
    saved.index.model.task.require_matches("Ranking")
    rows = context.obj.read_list(candidates, reading.options(), saved.recipe.tokenizer.has_token)
    matcher = matcher_of(saved, words=words, threshold=threshold, **vars(runtime))
    (print_json if json else print_ranking)(ranked(matcher, query, rows, top, shortlist))


def export(
    context: Context,
    source: Annotated[
        Path, Argument(metavar="RUN|INDEX", callback=found_run, help="A run, or an FAQ's index.")
    ],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write."), FolderOutput()],
    precision: Annotated[str, Option(help="The export's precision: auto, int8 or fp32.")] = "auto",
) -> None:
    """Export a run or an index, so that it scores without torch and DGL."""
    if source.resolve() in out.resolve().parents:
        raise LetdglError(f"--out would change {source} itself. Give it another folder.")
    context.obj.export(source, out, precision)
    print(out)


@with_groups
def explain(
    run: RunFolder,
    text_a: Annotated[str, Argument(help="The first text.")],
    text_b: Annotated[str, Argument(help="The second text.")],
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
    if html:  # first, as a closed pipe ends the command
        explanation_page.write_explanation_page(html, explanation)
        log.info("Wrote %s.", html)
    if json:
        print_json(explanation.to_dict())
    else:
        terminal_results.print_explanation(explanation)
