"""An index's steps in the terminal."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from letdgl.report.summaries.wording import counted
from letdgl.report.terminal.console import make_console, plain, print_heading, print_line
from letdgl_faq.index.descriptions import sentence
from letdgl_faq.report.summaries import fared

_LISTED = 5


def print_history(steps: Sequence[dict[str, Any]]) -> None:
    if not steps:
        print_line(make_console(), "Nothing has been changed yet.")
    for step in steps:
        print_step(step, _LISTED)


def print_step(step: dict[str, Any], most: int | None = None) -> None:
    console, changes = make_console(), step["changes"]
    notes = [
        step["time"] and f"{datetime.fromisoformat(step['time']).astimezone():%Y-%m-%d %H:%M}",
        step["source"],
        step["undoes"] and f"takes back step {step['undoes']}",
        step["is_undone"] and "undone",
    ]
    print_heading(console, f"Step {step['step']}", ", ".join(filter(None, notes)))
    for change in changes[:most]:
        print_line(console, "  ", sentence(change))
    if most and len(changes) > most:
        more = counted(len(changes) - most, "more change")
        print_line(console, plain(f"  and {more}; --json has them all", "dim"))
    if step["checks"]:
        print_line(console, plain(f"  Test questions: {fared(step['checks'])}.", "dim"))
