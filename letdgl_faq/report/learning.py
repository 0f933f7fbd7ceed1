"""A review, what was learnt from it, and a log's topics, in the terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.text import Text

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import counted
from letdgl.report.terminal.console import make_console, plain, print_grid, print_line
from letdgl_faq.report.summaries import fared
from letdgl_faq.report.terminal import print_checks, print_list
from letdgl_faq.results import ReviewItem, Topic

_CELLS = 60
_EXAMPLES = 2


def print_review(messages: Sequence[ReviewItem]) -> None:
    console = make_console()
    if not messages:
        print_line(console, "Every message of the log is decided, or is one of the FAQ's own wordings.")
        return
    rows: Iterable[list[str | Text]] = (
        [
            clip(message["text"], 2 * _CELLS) + " (no suggestion fitted)" * message["was_rejected"],
            f"{message['stands_for']:,}",
            _lines([f"{number} {each['label']}" for number, each in enumerate(message["suggestions"], 1)]),
        ]
        for message in messages
    )
    print_grid(console, rows, ["message", "stands for", "likeliest entries"], align="lrl")
    print_line(console, "To decide them, write them to a sheet with --out review.xlsx.")


def print_learnt(report: dict[str, Any]) -> None:
    console = make_console()
    if "undone" in report:
        print_line(console, f"Undid {counted(report['undone'], 'decision')}.")
    elif not (report["decided"] or report["not_covered"] or report["unchanged"]):
        print_line(console, "No row has a decision. Write 1, 2 or 3, an entry, or 无 beside a message.")
    else:
        print_line(
            console,
            f"Learnt the entries of {counted(report['decided'], 'message')}, ",
            f"and {report['not_covered']:,} as not covered.",
            f" {report['changed']:,} of them had another decision before." * bool(report["changed"]),
            f" {report['unchanged']:,} were known already." * bool(report["unchanged"]),
        )
    if new := report.get("new_entries"):
        print_list(console, "New entries", [[question] for question in new], ["shown to customers as"])
    print_checks(console, report["checks"])


def print_topics(topics: Sequence[Topic]) -> None:
    console = make_console()
    if not topics:
        print_line(console, "The FAQ covers every topic of the log.")
        return
    rows = []
    for topic in topics:
        examples = [text for text in topic["examples"] if text != topic["question"]][:_EXAMPLES]
        texts = Text("\n").join([plain(clip(topic["question"], _CELLS), "bold"), _lines(examples, "dim")])
        rows.append([plain(f"{topic['size']:,}"), texts, plain(" ".join(topic["keywords"]))])
    print_grid(console, rows, ["messages", "question, and examples", "keywords"], align="rll")


def _lines(texts: Sequence[str], style: str = "") -> Text:
    return Text("\n").join(plain(clip(text, _CELLS), style) for text in texts)


def print_cost(cost: dict[str, Any] | None, logs: Sequence[str]) -> None:
    """An index that is gone has no `cost`."""
    console = make_console()
    print_line(console, f"The service's logs: {', '.join(logs) or 'none is found or named'}.")
    if cost is None:
        return
    print_line(
        console,
        f"The index holds {counted(cost['logged'], 'logged message')} and the texts of {cost['decided']:,} ",
        "decided ones. What was learnt stays as vectors, which no other model can use.",
    )
    if cost["checks"]:
        print_line(console, f"Without the texts, {fared(cost['checks'])}.")
    elif cost["decided"]:
        print_line(console, "It may answer a little less. It has no test questions that could tell how much.")
