"""An FAQ's figures and misses in words, for the terminal and the page alike."""

from typing import Any

from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import percent

NO_ANSWER = "(no answer)"


def figure_rows(figures: dict[str, Any]) -> list[list[str]]:
    """A name, our figure, TF-IDF's, and what it means."""
    tfidf = figures["tfidf"]
    aucs = [
        "n/a" if each["abstain_auc"] is None else f"{each['abstain_auc']:.3f}" for each in (figures, tfidf)
    ]
    return [
        ["Top-1", percent(figures["top_1"]), percent(tfidf["top_1"]), "the right entry is first"],
        ["Abstain AUC", *aucs, "the score tells if there is an answer"],
        [
            "Answered",
            percent(figures["answered"]),
            "as many",
            f"the score reaches {figures['threshold']:.2f}",
        ],
        ["Precision", percent(figures["precision"]), percent(tfidf["precision"]), "an answer given is right"],
    ]


def miss_kind(miss: dict[str, Any]) -> str:
    if miss["is_answered"]:
        return "wrong answer" if miss["right"] else "should have no answer"
    return "right, but not sure enough" if miss["rank"] == 1 else "not answered"


def miss_reason(miss: dict[str, Any]) -> str:
    if miss["best"] is None:
        return "The query has no letter or digit."
    words, best = "、".join(clip(word, 20) for word in miss["words"]), f"“{clip(miss['best'], 60)}”"
    if miss["rank"] == 1:
        return f"Its nearest wording is “{clip(miss['wording'], 60)}”." + (
            words and f" {words} held it back."
        )
    if miss["rank"]:
        return (
            f"{words or 'Its wordings'} put {best} ahead of the right entry, which was number {miss['rank']}."
        )
    unseen = " The right entry was not among the best few." if miss["right"] else ""
    return f"{words or 'Its wordings'} spoke for {best}.{unseen}"
