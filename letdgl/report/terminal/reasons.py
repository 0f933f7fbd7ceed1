"""An aligned explanation in the terminal."""

from rich.text import Text

from letdgl.models.aligned.explanation import AlignedExplanation
from letdgl.report.summaries.reasons import NOTABLE_COST, WordRow, costliest, heat, heated_pieces, word_rows
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import signed
from letdgl.report.terminal.console import ACCENT, make_console, plain, print_grid, print_heading, print_line
from letdgl.report.terminal.explanation import print_verdict
from letdgl.report.terminal.lattice import bar, print_lattice, sense_text

_WORD_CELLS = 20


def print_reasons(explanation: AlignedExplanation) -> None:
    console, texts = make_console(), {"A": explanation.a, "B": explanation.b}
    print_verdict(console, explanation)
    for side, text in texts.items():
        pieces = (plain(piece, _style(level)) for piece, level in heated_pieces(text))
        print_line(console, plain(f"{side}  ", f"bold {ACCENT}"), *pieces)
    print_heading(console, "What decided", "the score is the sigmoid of this sum")
    rows, others = costliest(explanation)
    print_grid(
        console,
        [
            [signed(explanation.base, 2), "", "the texts as a whole"],
            *((signed(-row.word.cost, 2), bar(heat(row.word.cost)), _described(row)) for row in rows),
            [signed(-others, 2), "", "all other words" if rows else "all words"],
            [plain(signed(explanation.logit, 2), "bold"), "", plain("the logit", "bold")],
        ],
        align="rll",
    )
    for side, text in texts.items():
        print_lattice(console, side, text)
        own = [_cells(row) for row in word_rows(explanation) if row.side == side]
        print_grid(console, own, ["word", "cost", "partner", "sense"], align="lrll")


def _style(level: float) -> str:
    return "bold red" if level >= 0.5 else "red" if level else ""


def _described(row: WordRow) -> Text:
    partner = ", with no partner" if row.partner is None else f" against {clip(row.partner, _WORD_CELLS)}"
    word = plain(clip(row.word.text, _WORD_CELLS), "bold red")
    return Text.assemble(
        plain(f"{row.side} ", "dim"), word, partner, plain(row.note and f"  {row.note}", "yellow")
    )


def _cells(row: WordRow) -> list[str | Text]:
    sense = [sense_text(row.sense)] if row.sense else []
    sense += [f"of {len(row.word.senses)}"] if len(row.word.senses) > 1 else []
    return [
        plain(clip(row.word.text, _WORD_CELLS), ACCENT),
        plain(f"{row.word.cost:.2f}", "bold red" if row.word.cost >= NOTABLE_COST else "dim"),
        plain("none", "dim") if row.partner is None else clip(row.partner, _WORD_CELLS),
        plain(" ".join(sense)) + plain(row.note and " " * bool(sense) + row.note, "yellow"),
    ]
