"""An explanation as one self-contained page."""

from pathlib import Path
from typing import TYPE_CHECKING

from letdgl.report.layout.drawing import sources_of
from letdgl.report.pages.rendering import write_rendered
from letdgl.report.summaries import reasons
from letdgl.report.summaries.attention import leanings, ranked_senses

if TYPE_CHECKING:
    from letdgl.models.explanation import Explanation

_DECISIVE_SENSES = 6


def write_explanation_page(path: Path, explanation: "Explanation") -> None:
    texts = {"A": explanation.a, "B": explanation.b}
    if explanation.shown_as == "costs":
        write_rendered(
            path,
            "reasons.html",
            explanation=explanation,
            texts=texts,
            sources=sources_of(texts.values()),
            reasons=reasons,
            ranked_senses=ranked_senses,
        )
        return
    senses = [
        (name, word.text, sense)
        for name, text in texts.items()
        for word in text.words
        for sense in ranked_senses(word)
    ]
    write_rendered(
        path,
        "explanation.html",
        explanation=explanation,
        texts=texts,
        sources=sources_of(texts.values()),
        decisive=sorted(senses, key=lambda item: -abs(item[2].change))[:_DECISIVE_SENSES],
        ranked_senses=ranked_senses,
        leanings=leanings,
    )
