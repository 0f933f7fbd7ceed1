"""A cache as one self-contained page."""

from pathlib import Path

from letdgl.cache.folder import Cache
from letdgl.graph import schema
from letdgl.graph.views import PairView
from letdgl.report.layout.charts import histogram
from letdgl.report.layout.drawing import sources_of
from letdgl.report.pages.rendering import write_rendered
from letdgl.report.summaries.cache import distributions, facts
from letdgl.report.summaries.wording import share


def write_cache_page(
    path: Path,
    cache: Cache,
    views: list[PairView],
    *,
    n_chosen: int,
    find: str | None,
    overlap: int | None = None,
) -> None:
    summary = cache.manifest.summary
    headlines = {
        "pairs": f"{summary.pairs:,}",
        "are positive": share(summary.positives, summary.positives + summary.negatives),
        "of words have a sense": share(summary.words_with_senses, summary.nodes.get(schema.WORD, 0)),
        "of texts divide the segmenters": share(summary.disagreeing_texts, 2 * summary.pairs),
    }
    write_rendered(
        path,
        "cache.html",
        cache=cache,
        headlines=headlines,
        facts=facts(summary, overlap),
        charts=[
            histogram(shape.name, f"mean {shape.mean:,.1f}, max {shape.most:,}", shape.bins)
            for shape in distributions(summary)
        ],
        views=views,
        sources=sources_of(text for view in views for text in (view.a, view.b)),
        n_chosen=n_chosen,
        find=find,
    )
