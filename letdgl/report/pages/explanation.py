"""An explanation as one self-contained page."""

from pathlib import Path

from letdgl.models.explanation import Explanation
from letdgl.report.layout.drawing import sources_of
from letdgl.report.pages.rendering import write_rendered
from letdgl.report.summaries import reasons
from letdgl.report.summaries.attention import decisive_senses, leanings, ranked_senses

_DECISIVE_SENSES = 6
_LEAST_CHANGE = 0.001


def write_explanation_page(path: Path, explanation: Explanation) -> None:
    texts = {"A": explanation.a, "B": explanation.b}
    moving = [each for each in decisive_senses(explanation) if abs(each[2].change) >= _LEAST_CHANGE]
    write_rendered(
        path,
        {"costs": "reasons.html", "attention": "explanation.html"}[explanation.shown_as],
        explanation=explanation,
        texts=texts,
        sources=sources_of(texts.values()),
        decisive=moving[:_DECISIVE_SENSES],
        ranked_senses=ranked_senses,
        leanings=leanings,
        reasons=reasons,
    )
