"""A lattice in the terminal: each word in brackets, its characters straight above those of the text."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from letdgl.graph.views import WordView
from letdgl.report.layout.lattice import LatticeColumn, LatticeRow, TextLattice, lay_out
from letdgl.report.terminal.console import ACCENT, plain, print_line

_INDENT = "  "


def print_lattice(console: Console, name: str, text: TextLattice) -> None:
    console.print()
    print_line(console, plain(f"{name}  ", f"bold {ACCENT}"), plain(text.text, "bold"))
    for row in lay_out(text, width=console.width - len(_INDENT), measure=_cells):
        console.print()
        for lane in reversed(range(row.n_lanes)):
            print_line(console, _INDENT, _lane(row, lane, text.words))
        labels = (Text(f" {column.label} ", "bold" if column.is_read else "dim") for column in row.columns)
        print_line(console, _INDENT, *labels)
    console.print()


def sense_text(sememes: Sequence[str]) -> str:
    # Without spaces, a line wraps between senses and not inside one.
    return "{" + ",".join(sememes) + "}"


def _cells(column: LatticeColumn) -> int:
    return cell_len(column.label) + 2


def _lane(row: LatticeRow, lane: int, words: Sequence[WordView]) -> Text:
    line, next_column = Text(), 0
    for placement in row.placements:
        if placement.lane == lane:
            line.append(" " * sum(map(_cells, row.columns[next_column : placement.columns.start])))
            labels = "  ".join(row.columns[i].label for i in placement.columns)
            opening, closing = "[" if placement.starts_here else "<", "]" if placement.ends_here else ">"
            line.append(opening + labels + closing, ACCENT if words[placement.word].senses else "")
            next_column = placement.columns.stop
    return line


def bar(fraction: float, cells: int = 10) -> Text:
    filled = round(fraction * cells)
    return Text.assemble(("█" * filled, ACCENT), ("·" * (cells - filled), "dim"))
