"""A cache as one self-contained page: its summary, and an explorer of its pairs."""

import logging
from pathlib import Path

import numpy as np

from letdgl.graph import schema
from letdgl.inspection.findings import Findings
from letdgl.inspection.search import Search
from letdgl.inspection.survey import Survey
from letdgl.report.layout.charts import Chart, histogram
from letdgl.report.pages.packing import Additions, PairColumn, held_rows, pack, sources_in
from letdgl.report.pages.rendering import write_rendered
from letdgl.report.summaries.cache import (
    Link,
    SummarySection,
    comparison_sections,
    facts,
    named,
    view,
    word_sections,
)
from letdgl.report.summaries.distributions import Distribution, distributions
from letdgl.report.summaries.wording import counted, share

log = logging.getLogger(__name__)


def write_cache_page(
    path: Path, survey: Survey, findings: Findings, chosen: np.ndarray, search: Search | None
) -> None:
    """The page holds the `chosen` pairs. With a `search`, it opens on them and not on the summary."""
    summary, rows, changes = findings.summary, held_rows(survey, chosen), findings.changes
    headlines = {
        "pairs": f"{summary.pairs:,}",
        "are positive": share(summary.positives, summary.positives + summary.negatives),
        "of words have a sense": share(summary.words_with_senses, summary.nodes.get(schema.WORD, 0)),
        "of texts are split in several ways": share(summary.disagreeing_texts, 2 * summary.pairs),
    }
    addresses = view(), view(label=1), view(sort="coverage"), view(only="disputed", sort="disagreement")
    views = dict(zip(headlines, addresses, strict=True))
    if not summary.positives + summary.negatives:
        del headlines["are positive"]
    additions = Additions(
        opening=view(**{name: value for name, value in vars(search).items() if value})
        if search
        else "#summary",
        marks={"changed": PairColumn("Differs in the other cache", changes.is_changed)} if changes else {},
    )
    write_rendered(
        path,
        "cache.html",
        cache=survey.cache,
        tab="Pairs",
        held=_held(len(rows), len(chosen), summary.pairs),
        headlines=headlines,
        views=views,
        charts=list(map(_chart, distributions(summary))),
        comparison=list(comparison_sections(findings)),
        sections=[
            SummarySection("Summary", named(facts(summary, findings.overlap))),
            *word_sections(summary),
            SummarySection("More words", [[[Link("All words without senses", view(words="unknown"))]]]),
        ],
        sources=sources_in(survey),
        packed=pack(survey, rows, additions),
    )
    log.info("Wrote %s. %s", path, _held(len(rows), len(chosen), summary.pairs))


def _held(n_held: int, n_chosen: int, n_pairs: int) -> str:
    if n_held == n_pairs:
        return f"This page holds all {counted(n_pairs, 'pair')}."
    part = "a random sample of" if n_held < n_chosen else "a chosen"
    return f"This page holds {part} {n_held:,} of the cache's {n_pairs:,} pairs. The summary counts them all."


def _chart(shape: Distribution) -> Chart:
    note = f"mean {shape.mean:,.1f}, max {shape.most:,}"
    return histogram(
        shape.name, note, shape.bins, lambda span: view(**{shape.measure: span.replace("–", "-")})
    )
