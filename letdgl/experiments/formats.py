"""Tables as Markdown, LaTeX or CSV. A config's name stays text in each."""

import csv
import io
import re

from letdgl.experiments.tables import ResultTable
from letdgl.report.summaries.safe_text import visible
from letdgl.tables.formats.delimited import needs_apostrophe

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
}


def markdown(table: ResultTable) -> str:
    rows = ([re.sub(r"[\\|<*`\[]|\b_|_\b", r"\\\g<0>", visible(cell)) for cell in row] for row in table.rows)
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([f"{table.title}:", "", header, "|---" * len(table.rows[0]) + "|", *body])


def latex(table: ResultTable) -> str:
    """The rules are those of the booktabs package."""
    rows = ([visible(cell).translate(str.maketrans(_LATEX)) for cell in row] for row in table.rows)
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(table.rows[0]) - 1)}}}"
    return "\n".join(
        [
            f"% {table.title}",
            opening,
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def comma_separated(table: ResultTable) -> str:
    text = io.StringIO()
    rows = (["'" * needs_apostrophe(cell) + visible(cell) for cell in row] for row in table.rows)
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().removesuffix("\n")
