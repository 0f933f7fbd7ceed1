"""An FAQ's build, answers and evaluation in the terminal."""

import math
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import counted, percent, signed
from letdgl.report.terminal.console import ACCENT, make_console, plain, print_grid, print_heading, print_line
from letdgl_faq.index.descriptions import sentence
from letdgl_faq.report.summaries import (
    NO_ANSWER,
    build_notes,
    conflict_sentence,
    fared,
    figure_rows,
    miss_kind,
    miss_reason,
)
from letdgl_faq.results import Answer, Result

_LISTED = 10
_CELLS = 60
_REASONS = 4
_NOTABLE_TERM = 0.1


def print_build(report: dict[str, Any]) -> None:
    console = make_console()
    entries = f"{report['entries']:,} {'entry' if report['entries'] == 1 else 'entries'}"
    sizes = f": {entries} and {counted(report['wordings'], 'wording')}; {report['read']:,} newly read."
    print_line(console, plain(report["index"], "bold"), sizes)
    for line in build_notes(report):
        print_line(console, line)
    if report["reaches_target"] is False:
        missed = f"That misses the precision target of {report['precision_target']:.0%}. See the lists below."
        print_line(console, plain(missed, "yellow"))
    if report["changes"]:
        print_heading(console, "Changes", f"`letdgl faq undo` takes back this step, number {report['step']}")
        for each in report["changes"]:
            print_line(console, sentence(each))
    if report["conflicts"]:
        print_heading(console, "Where the sheet contradicts an edit", "--prefer-sheet takes the sheet's side")
        for each in report["conflicts"]:
            print_line(console, plain(clip(each["question"], _CELLS), "bold"), f" {conflict_sentence(each)}")
    if report["unanswered"]:
        rows = [[question] for question in report["unanswered"]]
        print_list(console, "Entries with an empty answer, which are never offered", rows, ["entry"])
    if report["misfiled"]:
        rows = [[each[key] for key in ("wording", "under", "looks_like")] for each in report["misfiled"]]
        print_list(
            console, "Wordings that may be under the wrong entry", rows, ["wording", "is under", "looks like"]
        )
    if report["overlaps"]:
        rows = [[*each["questions"], _overlap(each)] for each in report["overlaps"]]
        print_list(console, "Entries that overlap", rows, ["entry", "entry", "why"])
    print_checks(console, report["checks"])


def print_checks(console: Console, checks: dict[str, Any] | None) -> None:
    if checks:
        print_heading(console, "Your test questions", fared(checks))
        _print_changes(console, {name: checks[name] for name in ("fixed", "broken") if checks[name]})


def print_answer(answer: Answer) -> None:
    console, results = make_console(), answer["results"]
    if answer["is_match"]:
        for line in (results[0]["answer"] or results[0]["question"]).splitlines():
            print_line(console, plain(line, "bold green"))
        for name, value in results[0]["extra"].items():
            if value:
                print_line(console, plain(f"{name}: ", "dim"), value)
    elif answer["suggestions"]:
        print_line(console, plain("Did you mean:", "bold yellow"))
        for number, each in enumerate(answer["suggestions"], 1):
            print_line(console, f"  {number}. ", each["label"])
        print_line(console, answer["reason"])
    else:
        print_line(console, plain("No answer. ", "bold red"), answer["reason"])
    if not results:
        return
    best = results[0]
    rows: list[list[str | Text]] = [
        [f"{each['score']:.2f}", _entry(each, answer["is_match"] and each is best), _why(each, each is best)]
        for each in results
    ]
    print_grid(console, rows, ["score", "entry", "why"], align="rll")


def print_faq_evaluation(figures: dict[str, Any]) -> None:
    console = make_console()
    print_line(console, f"{figures['queries']:,} queries, of which {figures['answerable']:,} have an answer")
    rows = ((name, ours, theirs, plain(note, "dim")) for name, ours, theirs, note in figure_rows(figures))
    print_grid(console, rows, ["", "letdgl", "TF-IDF", ""], align="lrrl")
    if against := figures.get("against"):
        print_heading(console, "Against the other index", f"whose top-1 is {percent(against['top_1'])}")
        _print_changes(console, {name: against[name] for name in ("mended", "broken")})
    if figures["confused"]:
        confused = [[each["right"], each["best"], str(each["queries"])] for each in figures["confused"]]
        print_list(console, "The entries most confused", confused, ["right", "taken for", "queries"])
    if misses := figures["misses"]:
        print_heading(console, "Misses, the surest first", _shown_of(len(misses)))
        for miss in misses[:_LISTED]:
            score = "" if miss["score"] is None else f", at {miss['score']:.2f}"
            query = plain(clip(miss["query"], _CELLS), "bold")
            print_line(console, query, plain(f"  {miss_kind(miss)}{score}", "red"))
            print_line(console, "  ", miss_reason(miss))


def _print_changes(console: Console, changes: dict[str, list[dict[str, Any]]]) -> None:
    for name, listed in changes.items():
        rows = [[each["query"], each["before"] or NO_ANSWER, each["now"] or NO_ANSWER] for each in listed]
        print_list(console, name.capitalize(), rows, ["query", "before", "now"])


def _entry(result: Result, is_answer: bool) -> Text:
    question = plain(clip(result["label"], _CELLS), f"bold {ACCENT}" if is_answer else "")
    if result["wording"] == result["question"]:
        return question
    return Text.assemble(question, "\n", plain(f"by {clip(result['wording'], _CELLS)}", "dim"))


def _why(result: Result, is_best: bool) -> str:
    if corrected := [clip(word["text"], 20) for word in result["words"] if word["is_corrected"]]:
        return f"your correction: {' is not '.join(corrected[:1] + corrected[1:][-1:])}"
    if result["is_exact"]:
        return "the very question"
    if not is_best:
        leads = [f"{clip(word['text'], 20)} {signed(-word['lead'], 1)}" for word in result["behind_on"]]
        return f"behind on {', '.join(leads)}" if leads else "its wording is further off"
    words = [
        word for word in result["words"] if word["side"] == "query" and abs(word["term"]) >= _NOTABLE_TERM
    ]
    words = sorted(words, key=lambda word: -abs(word["term"]))[:_REASONS]
    terms = ", ".join(f"{clip(word['text'], 20)} {signed(word['term'], 1)}" for word in words)
    own = 1 / (1 + math.exp(result["check"] - result["logit"]))
    return (terms or "no word speaks for it") + f"; held back from {own:.2f}" * bool(result["check"])


def _overlap(overlap: dict[str, Any]) -> str:
    if overlap["wording"]:
        return f"both have {overlap['wording']}"
    return f"{percent(overlap['share'], 0)} of their wordings fit the other"


def print_list(console: Console, title: str, rows: Sequence[Sequence[str]], header: list[str]) -> None:
    print_heading(console, title, _shown_of(len(rows)))
    if rows:
        shown = ([clip(cell, _CELLS) for cell in row] for row in rows[:_LISTED])
        print_grid(console, shown, header, align="l" * len(header))


def _shown_of(count: int) -> str:
    return f"{_LISTED} of {count:,}; --json has them all" if count > _LISTED else str(count)
