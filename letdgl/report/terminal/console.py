"""The terminal, set up so that nothing in a user's text is taken for markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from letdgl.report.summaries.safe_text import visible

ACCENT = "cyan"


def make_console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def plain(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def print_line(console: Console, *parts: str | Text) -> None:
    """Left for the terminal to wrap, so that grep finds a whole text."""
    console.print(Text().join(map(_as_text, parts)), soft_wrap=True)


def print_heading(console: Console, title: str, note: str = "") -> None:
    console.print()
    console.print(plain(title, "bold") + plain(note and f"  {note}", "dim"))


def print_grid(
    console: Console, rows: Iterable[Sequence[str | Text]], header: Sequence[str] = (), *, align: str = "ll"
) -> None:
    """`align` has an l or an r for each column. Long cells wrap, and are never cut."""
    columns = [
        Column(plain(name), justify="right" if side == "r" else "left", overflow="fold")
        for name, side in zip(header or [""] * len(align), align, strict=True)
    ]
    table = Table(
        *columns,
        box=box.SIMPLE_HEAD if header else None,
        show_header=bool(header),
        show_edge=False,
        pad_edge=False,
        padding=(0, 1),
        collapse_padding=bool(header),
        border_style="dim",
    )
    for row in rows:
        table.add_row(*map(_as_text, row))
    console.print(table)


def _as_text(part: str | Text) -> Text:
    return plain(part) if isinstance(part, str) else part
