"""An FAQ's evaluation as one self-contained page."""

from pathlib import Path
from typing import TYPE_CHECKING

from letdgl.report.layout.charts import curve
from letdgl.report.pages.rendering import write_rendered
from letdgl.report.summaries import faq as summary

if TYPE_CHECKING:
    from letdgl.faq.evaluation import Measured


def write_faq_page(path: Path, index: Path, measured: "Measured") -> None:
    figures = measured.figures
    chart = curve(
        "Precision against the share answered",
        "The dot is the threshold. Dashed: the nearest wording by plain TF-IDF.",
        axes=("share of all queries answered", "precision"),
        line=measured.ours.curve(),
        dots=[] if figures["precision"] is None else [(figures["answered"], figures["precision"])],
        guide=measured.tfidf.curve(),
    )
    write_rendered(path, "faq.html", index=index, figures=figures, chart=chart, summary=summary)
