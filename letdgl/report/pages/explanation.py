"""An explanation as one self-contained page."""

from pathlib import Path
from typing import TYPE_CHECKING

from letdgl.matching.reasons import AlignedExplanation
from letdgl.report.facts import reasons
from letdgl.report.facts.explanation import leanings, ranked_senses
from letdgl.report.layout.drawing import sources_of
from letdgl.report.pages.rendering import write_rendered

if TYPE_CHECKING:
    from letdgl.matching.explanation import Explanation

_DECISIVE_SENSES = 6


def write_explanation_page(path: Path, explanation: "Explanation") -> None:
    texts = {"A": explanation.a, "B": explanation.b}
    if isinstance(explanation, AlignedExplanation):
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
