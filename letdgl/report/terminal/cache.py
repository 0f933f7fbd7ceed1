"""A cache's summary and its pairs, in the terminal."""

from collections.abc import Iterable

from rich.text import Text

from letdgl.cache.folder import Cache
from letdgl.graph.views import PairView, WordView
from letdgl.report.summaries.cache import Distribution, distributions, facts
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import TRUNCATED, label_name
from letdgl.report.terminal.console import ACCENT, make_console, plain, print_grid, print_heading, print_line
from letdgl.report.terminal.lattice import print_lattice, sense_text

_WORDS_WITHOUT_SENSES = 20
_HEIGHTS = " ▁▂▃▄▅▆▇█"


def print_summary(cache: Cache, *, overlap: int | None) -> None:
    console, summary = make_console(), cache.manifest.summary
    print_line(console, plain(f"Cache {cache.folder}", "bold"))
    print_grid(console, facts(summary, overlap).items())

    print_heading(console, "Distributions")
    header = ["", "mean", "min", "median", "95%", "max", "shape"]
    print_grid(console, map(_distribution_row, distributions(summary)), header, align="lrrrrrl")

    print_heading(console, "Commonest words without senses")
    words = summary.words_without_senses[:_WORDS_WITHOUT_SENSES]
    counts = Text("  ").join(Text.assemble(clip(word, 30), (f"×{n:,}", "dim")) for word, n in words)
    console.print(counts or "none")

    print_heading(console, "Recipe")
    print_grid(console, cache.manifest.recipe.items())


def print_pairs(views: list[PairView], *, n_chosen: int) -> None:
    console = make_console()
    for view in views:
        if view is not views[0]:
            console.print()
        console.rule(plain(f"Pair {view.index}, {label_name(view.label)}", "bold"), align="left", style="dim")
        if view.truncated:
            print_line(console, plain(f"Truncated. {TRUNCATED}", "yellow"))
        for name, text in (("A", view.a), ("B", view.b)):
            print_lattice(console, name, text)
            header = ["word", "span", "segmenters", "senses, each as {its sememes}"]
            print_grid(console, map(_word_row, text.words), header, align="llll")
    if not views:
        console.print("No pair was found.")
    elif len(views) < n_chosen:
        console.print(f"\nShowing {len(views):,} of {n_chosen:,} pairs. --limit N shows more.")


def _distribution_row(shape: Distribution) -> list[str | Text]:
    figures = (f"{value:,}" for value in (shape.least, shape.median, shape.p95, shape.most))
    return [shape.name, f"{shape.mean:,.1f}", *figures, Text(_sparkline(shape.bins.values()), ACCENT)]


def _sparkline(bins: Iterable[int]) -> str:
    counts = list(bins)
    # Rounded up, so that only an empty bin is blank.
    return "".join(_HEIGHTS[-(-n * (len(_HEIGHTS) - 1) // max(counts))] for n in counts)


def _word_row(word: WordView) -> list[str | Text]:
    return [
        Text(clip(word.text, 20), ACCENT if word.senses else ""),
        Text(f"{word.start}:{word.end}", "dim"),
        ",".join(word.segmenters),
        " ".join(map(sense_text, word.senses)) or Text("none", "dim"),
    ]
