"""An explanation in the terminal."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from letdgl.models.explanation import Explanation, TextExplanation
from letdgl.report.layout.lattice import piece_label
from letdgl.report.summaries.attention import leanings, ranked_senses
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import ATTENTION_CAVEAT, signed, truncation_note
from letdgl.report.terminal.console import ACCENT, make_console, plain, print_grid, print_heading, print_line
from letdgl.report.terminal.lattice import bar, print_lattice, sense_text

_SHADES = " ░▒▓█"
_TOKEN_CELLS = 8
_HEAT_CELLS = 4


def print_verdict(console: Console, explanation: Explanation) -> None:
    verdict = plain(
        explanation.verdict, {True: "bold green", False: "bold red", None: "bold"}[explanation.is_match]
    )
    score = plain(f"Score {explanation.score:.4f}: ", "bold")
    print_line(
        console,
        score,
        verdict,
        "" if explanation.threshold is None else f" (threshold {explanation.threshold:.4f})",
    )
    if explanation.probabilities:
        print_line(
            console, ", ".join(f"{name} {value:.4f}" for name, value in explanation.probabilities.items())
        )
    if explanation.truncated:
        print_line(
            console, plain(f"Truncated. {truncation_note(explanation.differs_past_the_cut)}", "yellow")
        )


def print_attention(explanation: Explanation) -> None:
    console, a, b = make_console(), explanation.a, explanation.b
    print_verdict(console, explanation)
    for name, text in (("A", a), ("B", b)):
        print_lattice(console, name, text)
        header = ["word", "weight", "", "change if removed", "sense"]
        print_grid(console, _sense_rows(text), header, align="lrlrl")
        if rows := list(_leaning_rows(text)):
            console.print()
            print_grid(console, rows, ["token", "leaned on", "rather than"], align="lll")
    for title, rows_of, columns_of in (("A reads B", a, b), ("B reads A", b, a)):
        print_heading(console, f"Cross-attention: {title}", "per cent of each row; a fuller block is more")
        _print_heat_map(console, rows_of, columns_of)
    console.print()
    console.print(plain(ATTENTION_CAVEAT, "dim"))


def _sense_rows(text: TextExplanation) -> Iterator[list[str | Text]]:
    for word in text.words:
        name = clip(word.text, 20)
        if not word.senses:
            yield [name, "", "", "", plain("none", "dim")]
        for rank, (sememes, weight, change, leads) in enumerate(ranked_senses(word)):
            sense = plain(sense_text(sememes), "bold" if leads else "")
            yield [plain("" if rank else name, ACCENT), f"{weight:.0%}", bar(weight), signed(change), sense]


def _leaning_rows(text: TextExplanation) -> Iterator[list[str | Text]]:
    for token, words in leanings(text):
        first, *others = (f"{clip(word, 20)} {weight:.0%}" for word, weight in words)
        yield [piece_label(token), plain(first, ACCENT), ", ".join(others)]


def _print_heat_map(console: Console, rows_of: TextExplanation, columns_of: TextExplanation) -> None:
    row_names, names = ([piece_label(t.text, _TOKEN_CELLS) for t in x.tokens] for x in (rows_of, columns_of))
    margin, peak = max(map(cell_len, row_names)), max(map(max, rows_of.cross_attention))
    widths = [max(_HEAT_CELLS, cell_len(name) + 1) for name in names]
    for block in _blocks(widths, console.width - margin):
        if block[0]:
            console.print()
        print_line(console, " " * margin, *(plain(_pad(names[i], widths[i]), "bold") for i in block))
        for name, weights in zip(row_names, rows_of.cross_attention, strict=True):
            cells = (_heat_cell(weights[i], peak, widths[i]) for i in block)
            print_line(console, plain(_pad(name, margin), "bold"), *cells)


def _blocks(widths: list[int], room: int) -> list[list[int]]:
    """The columns, in groups that fit side by side."""
    blocks: list[list[int]] = []
    for column, width in enumerate(widths):
        if not blocks or sum(widths[i] for i in blocks[-1]) + width > room:
            blocks.append([])
        blocks[-1].append(column)
    return blocks


def _heat_cell(weight: float, peak: float, width: int) -> Text:
    level = round(weight / peak * (len(_SHADES) - 1))
    number = (f"{100 * weight:.0f}".rjust(width - 1), "dim" if level < 2 else "bold" if level > 2 else "")
    return Text.assemble(number, (_SHADES[level], ACCENT))


def _pad(label: str, cells: int) -> str:
    return " " * (cells - cell_len(label)) + label
