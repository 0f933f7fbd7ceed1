"""An FAQ's figures and misses in words, for the terminal and the page alike."""

from typing import Any

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import counted, percent

NO_ANSWER = "(no answer)"


def build_notes(report: dict[str, Any]) -> list[str]:
    """Gives what the build used and kept, and what to expect of the index."""
    notes = [f"Lexicon: {report['lexicon']}."]
    if report["lexicon"] == "none":
        notes[0] += " --lexicon openhownet downloads HowNet and uses it."
    if report["messages"]:
        linked = "linked into a graph" if report["has_graph"] else "too few to link into a graph"
        notes.append(f"The log has {counted(report['messages'], 'message')}, {linked}.")
    if kept := [counted(report[f"{noun}s"], noun) for noun in ("edit", "decision") if report[f"{noun}s"]]:
        notes.append(f"It keeps {' and '.join(kept)} that the sheet does not have.")
    notes.append(f"It answers from a score of {report['threshold']:.2f} if the words agree.")
    if report["expected_precision"] is not None:
        answered, precision = (percent(report[f"expected_{name}"], 0) for name in ("answered", "precision"))
        notes.append(
            f"Of its own wordings, each left out in turn, it answers {answered}, {precision} of them rightly."
        )
    elif not report["decisions"]:
        teach = ("" if report["messages"] else "a --log of messages, and then ") + "`letdgl faq review`"
        notes.append(f"With so few wordings it will often ask back. The quickest way to teach it is {teach}.")
    if not report["checks"]:
        notes.append("Its precision on your customers' messages is unknown. --check QUERIES measures it.")
    return notes


def figure_rows(figures: dict[str, Any]) -> list[list[str]]:
    """Gives a name, our figure, TF-IDF's, and what it means."""
    tfidf, answered = figures["tfidf"], f"the score reaches {figures['threshold']:.2f}, and the words agree"
    aucs = [
        "n/a" if each["abstain_auc"] is None else f"{each['abstain_auc']:.3f}" for each in (figures, tfidf)
    ]
    return [
        ["Top-1", percent(figures["top_1"]), percent(tfidf["top_1"]), "the right entry is first"],
        ["Abstain AUC", *aucs, "the score tells if there is an answer"],
        ["Answered", percent(figures["answered"]), "as many", answered],
        ["Precision", percent(figures["precision"]), percent(tfidf["precision"]), "an answer given is right"],
        ["Wrong", percent(figures["wrong"]), "", "of all queries get a wrong answer"],
        ["Suggested", percent(figures["suggested"]), "", "of all queries are asked back"],
        ["Suggestion precision", percent(figures["suggestion_precision"]), "", "the right one is among them"],
        ["Helped", percent(figures["helped"]), "", "the right entry is given or suggested"],
    ]


def miss_kind(miss: dict[str, Any]) -> str:
    if miss["is_answered"]:
        return "wrong answer" if miss["right"] else "should have no answer"
    if miss["verdict"] == "suggest":
        return "asked back" if miss["rank"] and miss["rank"] <= 3 else "asked back, without its entry"
    return "right, but not sure enough" if miss["rank"] == 1 else "not answered"


def miss_reason(miss: dict[str, Any]) -> str:
    if miss["best"] is None:
        return "The query has no letter or digit."
    words, best = "、".join(clip(word, 20) for word in miss["words"]), f"“{clip(miss['best'], 60)}”"
    if miss["rank"] == 1:
        blamed = words and f" {words} held it back."
        return f"Its nearest wording is “{clip(miss['wording'], 60)}”.{blamed}"
    if miss["rank"]:
        return f"{words or 'Its wordings'} put {best} ahead of the right entry, number {miss['rank']}."
    unseen = " The right entry was not among the best few." if miss["right"] else ""
    return f"{words or 'Its wordings'} spoke for {best}.{unseen}"


def fared(checks: dict[str, Any]) -> str:
    now = "{right:,} of {questions:,} are right, and {wrong:,} get a wrong answer".format_map(checks)
    return now + " (before: {right:,} and {wrong:,})".format(**checks["before"]) if checks["before"] else now


def conflict_sentence(conflict: dict[str, Any]) -> str:
    sheet, index = (
        f"“{clip(each, 40)}”" if each else "nothing" for each in (conflict["sheet"], conflict["index"])
    )
    return {
        "removed": "was removed from the index, and the sheet has it. It stays removed.",
        "wording": f"has the wording {sheet} in the sheet, which the index has dropped. It stays out.",
        "missing": "is no longer in the sheet, but was edited in the index. It is kept.",
    }.get(conflict["kind"], f"has {sheet} in the sheet, and was given {index} in the index, which it keeps.")
