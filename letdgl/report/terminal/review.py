"""A review of labels, and what relabelling changed, in the terminal."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import FIGURE_NAMES, counted
from letdgl.report.terminal.console import make_console, plain, print_grid, print_line
from letdgl.tables.relabelling import Relabelled
from letdgl.tasks.base import Task

if TYPE_CHECKING:
    from letdgl.review.judges import Quality

log = logging.getLogger(__name__)


def quality_note(quality: "Quality", who: str = "judge") -> str:
    figure = f"{FIGURE_NAMES[quality.metric]} is {quality.value:.2f}, where chance has {quality.chance:g}"
    return f"On {quality.pairs:,} pairs that it did not learn from, the {who}'s {figure}."


def log_quality(quality: "Quality") -> None:
    log.info("%s", quality_note(quality))
    if quality.is_weak:
        log.warning("That is near chance, so this list is weak.")


def print_items(items: Sequence[Mapping[str, Any]], task: Task) -> None:
    console = make_console()
    for at, item in enumerate(items):
        if "label" in item:
            label, suggested = task.describe(item["label"]), item["suggested"]
            doubt = f"{label}, suggested {suggested}, suspicion {item['suspicion']:.2f}"
        else:
            doubt = f"uncertainty {item['uncertainty']:.2f}"
        if at:
            console.print()
        print_line(console, plain(f"Pair {item['pair']}", "bold"), f": {doubt}")
        for side in "ab":
            print_line(console, plain(f"  {side.upper()} ", "dim"), clip(item[f"text_{side}"], 200))
        if "reason" in item:
            print_line(console, plain(f"  {item['reason']}", "yellow"))


def print_changes(changes: Sequence[Relabelled]) -> None:
    console, rows = make_console(), []
    for each in changes:
        kind = "added" if each.pair is None else "dropped" if each.after is None else "changed"
        labels = " → ".join(str(label) for label in (each.before, each.after) if label is not None)
        rows.append(
            [
                kind,
                "" if each.pair is None else str(each.pair),
                labels,
                clip(each.text_a, 60),
                clip(each.text_b, 60),
            ]
        )
    if rows:
        print_grid(console, rows, ["", "pair", "label", "text_a", "text_b"], align="lrlll")
    counts = Counter(row[0] for row in rows)
    console.print(
        ", ".join(f"{counted(counts[kind], 'pair')} {kind}" for kind in ("changed", "dropped", "added")) + "."
    )
