"""A cache's summary and its pairs, in the terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from letdgl.graph.views import PairView, WordView
from letdgl.inspection.findings import Findings
from letdgl.report.summaries.cache import Phrase, SummarySection, comparison_sections, facts, word_sections
from letdgl.report.summaries.distributions import Distribution, distributions
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import TRUNCATED
from letdgl.report.terminal.console import ACCENT, make_console, plain, print_grid, print_heading, print_line
from letdgl.report.terminal.lattice import print_lattice, sense_text
from letdgl.tasks.base import Task
from letdgl.tasks.match import MATCH

_WORDS_WITHOUT_SENSES = 20
_NOTES = {
    "duplicate_of": "It repeats pair {}.",
    "overlap_with": "It is pair {} of the other cache.",
    "overlap_label": "There its label is {}.",
    "disagreement": "The segmenters disagree on {:.0%} of its words.",
    "coverage": "{:.0%} of its words have a sense.",
    "length": "It has {} tokens.",
    "suspicion": "Its label has a suspicion of {:.2f}.",
    "suggested": "The judge suggests {}.",
    "reason": "{}",
}
_HEIGHTS = " ▁▂▃▄▅▆▇█"


def print_summary(findings: Findings) -> None:
    console, summary = make_console(), findings.summary
    print_line(console, plain(f"Cache {findings.cache.folder}", "bold"))
    print_grid(console, [(name, _phrase(value)) for name, value in facts(summary, findings.overlap).items()])

    print_heading(console, "Distributions")
    header = ["", "mean", "min", "median", "95%", "max", "shape"]
    print_grid(console, map(_distribution_row, distributions(summary)), header, align="lrrrrrl")
    for section in word_sections(summary, _WORDS_WITHOUT_SENSES):
        _print_section(console, section)

    print_heading(console, "Recipe")
    print_grid(console, findings.cache.manifest.recipe.items())
    for section in comparison_sections(findings):
        _print_section(console, section)
    if summary.conflicts or summary.duplicates or summary.truncated or findings.overlap:
        console.print("\n--only conflicts, duplicates, truncated or overlap shows those pairs.", style="dim")


def print_pairs(
    views: list[PairView], *, n_chosen: int, task: Task = MATCH, notes: Sequence[dict[str, Any]] = ()
) -> None:
    """`notes` says, for each pair, what made it come up."""
    console = make_console()
    for at, view in enumerate(views):
        if at:
            console.print()
        console.rule(
            plain(f"Pair {view.index}, {task.describe(view.label)}", "bold"), align="left", style="dim"
        )
        for name, value in notes[at].items() if notes else ():
            if value is not None:
                print_line(console, plain(_NOTES[name].format(value), "yellow"))
        if view.truncated:
            print_line(console, plain(f"Truncated. {TRUNCATED}", "yellow"))
        for name, text in (("A", view.a), ("B", view.b)):
            print_lattice(console, name, text)
            header = [
                "word",
                "span",
                "segmenters",
                *text.words[0].annotations,
                "senses, each as {its sememes}",
            ]
            print_grid(
                console, (_word_row(word, text.words) for word in text.words), header, align="l" * len(header)
            )
    if not views:
        console.print("No pair was found.")
    elif len(views) < n_chosen:
        console.print(f"\nShowing {len(views):,} of {n_chosen:,} pairs. --limit N shows more.")


def _print_section(console: Console, section: SummarySection) -> None:
    print_heading(console, section.title, section.note)
    if section.rows:
        rows = [list(map(_phrase, row)) for row in section.rows]
        print_grid(console, rows, section.header, align="l" * len(rows[0]))


def _phrase(phrase: Phrase) -> Text:
    parts = (plain(link.text) + plain(link.note.replace(" ", ""), "dim") for link in phrase)
    return Text("  " if any(link.note for link in phrase) else ", ").join(parts)


def _distribution_row(shape: Distribution) -> list[str | Text]:
    figures = (f"{value:,}" for value in (shape.least, shape.median, shape.p95, shape.most))
    return [shape.name, f"{shape.mean:,.1f}", *figures, Text(_sparkline(shape.bins.values()), ACCENT)]


def _sparkline(bins: Iterable[int]) -> str:
    counts = list(bins)
    # Rounded up, so that only an empty bin is blank.
    return "".join(_HEIGHTS[-(-n * (len(_HEIGHTS) - 1) // max(counts))] for n in counts)


def _word_row(word: WordView, words: list[WordView]) -> list[str | Text]:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return " ".join(f"→{clip(words[other].text, 20)}" for other in value)
        return "" if value is None else str(value)

    return [
        Text(clip(word.text, 20), ACCENT if word.senses else ""),
        Text(f"{word.start}:{word.end}", "dim"),
        ",".join(word.segmenters),
        *map(shown, word.annotations.values()),
        " ".join(map(sense_text, word.senses)) or Text("none", "dim"),
    ]
