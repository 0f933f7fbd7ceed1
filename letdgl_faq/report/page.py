"""An FAQ's evaluation as one self-contained page."""

from pathlib import Path

from letdgl.report.layout.charts import curve
from letdgl.report.pages.rendering import write_rendered
from letdgl_faq.jobs.evaluating import Measured
from letdgl_faq.report import summaries as summary


def write_faq_page(path: Path, index: Path, measured: Measured) -> None:
    figures = measured.figures
    chart = curve(
        "Precision against the share answered",
        "The dot is the threshold. Dashed: the nearest wording by plain TF-IDF.",
        axes=("share of all queries answered", "precision"),
        line=measured.ours.curve(),
        dots=[] if figures["precision"] is None else [(figures["answered"], figures["precision"])],
        guide=measured.tfidf.curve(),
    )
    template = Path(__file__).with_name("evaluation.html")
    write_rendered(path, template, index=index, figures=figures, chart=chart, summary=summary)
