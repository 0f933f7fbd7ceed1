"""What a trained run gives, in the terminal."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from letdgl.models.explanation import Explanation
from letdgl.report.summaries.evaluation import changed_pairs, comparison_facts, figure_rows, group_rows
from letdgl.report.summaries.safe_text import clip, visible
from letdgl.report.summaries.wording import FIGURE_NAMES, counted, percent
from letdgl.report.terminal.console import ACCENT, make_console, plain, print_grid, print_heading, print_line
from letdgl.report.terminal.explanation import print_attention
from letdgl.report.terminal.reasons import print_reasons
from letdgl.tables.formats.cells import Cell, cell_text
from letdgl.tables.formats.writing import format_tsv

if TYPE_CHECKING:
    from letdgl.evaluation.comparisons import Comparison
    from letdgl.evaluation.runs import Evaluation

_CHANGED_PAIRS = 5
_PRINTERS: dict[str, Callable[[Any], None]] = {"attention": print_attention, "costs": print_reasons}


def print_evaluation(
    evaluation: "Evaluation", comparison: "Comparison | None", by_value: dict[str, Any] | None = None
) -> None:
    console, figures = make_console(), evaluation.figures()
    print_line(console, plain(str(evaluation.run), "bold"), f" on {counted(figures['pairs'], 'pair')}")
    header, rows = figure_rows(figures)
    print_grid(console, rows, header, align="lrr"[: len(header)])
    if figures.get("auc", 0) is None:
        console.print("AUC and average precision need pairs of both labels.")
    if tuned := figures.get("tuned"):
        counts = {"false match": tuned["false_matches"], "miss": tuned["misses"]}
        mistakes = (f"{count:,} {noun}{'es' * (count != 1)}" for noun, count in counts.items())
        console.print(f"At that threshold it has {' and '.join(mistakes)}.")
    if by_value:
        header, rows = group_rows(by_value)
        print_heading(console, "By value", "at the model's threshold" * ("tuned" in figures))
        print_grid(console, rows, header, align="l" + "r" * (len(header) - 1))
    if comparison:
        _print_comparison(console, comparison)


def print_thresholds(
    before: dict[str, Any], after: dict[str, Any], figure: str, interval: Sequence[float] | None
) -> None:
    """`interval` is that of the `figure` that had a target."""
    console, sides = make_console(), (before, after)
    rows = [["Threshold", *(f"{each['threshold']:.4f}" for each in sides)]]
    rows += [
        [name, *(percent(each[key], 2) for each in sides)]
        for key, name in FIGURE_NAMES.items()
        if key in after
    ]
    counts = {"false_matches": "False matches", "misses": "Misses"}
    rows += [[name, *(f"{each[key]:,}" for each in sides)] for key, name in counts.items() if key in after]
    print_grid(console, rows, ["", "before", "now"], align="lrr")
    if interval:
        console.print(f"The 95% interval of the {figure} is {' to '.join(map(percent, interval))}.")


def print_explanation(explanation: Explanation) -> None:
    _PRINTERS[explanation.shown_as](explanation)


def print_ranking(answer: dict[str, Any]) -> None:
    console, threshold = make_console(), f"the threshold of {answer['threshold']:.4f}"
    print_line(console, "Query: ", plain(answer["query"], "bold"))
    if answer["is_match"]:
        print_line(console, plain("Result: match.", "bold green"), f" Entries marked * reach {threshold}.")
    else:
        print_line(console, plain("Result: no match.", "bold red"), f" The nearest are below {threshold}.")
    console.print()
    rows = (
        (str(rank), f"{hit['score']:.4f}{'*' if hit['is_match'] else ''}", _entry(hit))
        for rank, hit in enumerate(answer["results"], 1)
    )
    print_grid(console, rows, ["#", "score", "entry"], align="rll")


def print_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """TSV, which is exact for a pipe and harmless for a terminal."""
    if sys.stdout.isatty():
        header = [visible(name) for name in header]
        rows = ([visible(cell_text(cell)) for cell in row] for row in rows)
    sys.stdout.write(format_tsv(header, rows))


def _print_comparison(console: Console, comparison: "Comparison") -> None:
    print_heading(console, f"Against {comparison.other.run}")
    print_grid(console, comparison_facts(comparison).items())
    for title, total, largest in changed_pairs(comparison, limit=_CHANGED_PAIRS):
        more = f"; the {len(largest)} that moved most" if len(largest) < total else ""
        print_heading(console, title, counted(total, "pair") + more)
        rows: list[list[str | Text]] = []
        for index, pair, *values in largest:
            texts = _lines([f"A {clip(pair.a, 120)}", f"B {clip(pair.b, 120)}"])
            rows.append([str(index), *values, texts])
        if rows:
            print_grid(console, rows, ["pair", "label", "this", "other", "texts"], align="rrrrl")


def _entry(hit: dict[str, Any]) -> Text:
    extras = (
        Text.assemble(plain(f"{name}: ", "dim"), _lines(value.splitlines()))
        for name, value in hit["extra"].items()
        if value
    )
    cut = [plain("Truncated: the model read only a part of this pair.", "yellow")] * ("truncated" in hit)
    text = plain(hit["text"], f"bold {ACCENT}" if hit["is_match"] else "bold")
    return Text("\n").join([text, *cut, *extras])


def _lines(lines: Iterable[str]) -> Text:
    return Text("\n").join(map(plain, lines))
