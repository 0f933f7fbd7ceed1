"""One pair as a standalone SVG: both lattices, and under them the senses of their words."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from letdgl.graph.views import PairView
from letdgl.report.layout.drawing import Box, DrawnRow, draw, sources_of, text_width
from letdgl.report.pages.rendering import rendered
from letdgl.report.summaries.safe_text import clip, visible
from letdgl.storage.files import write_text
from letdgl.tasks.base import Task
from letdgl.tasks.match import MATCH

_WIDEST_ROW, _NARROWEST = 950, 640
_MARGIN, _INDENT = 20, 44
_MOST_SENSES = 5
_ENTRY_WIDTH = 300
_WIDEST_WORD, _WORD_SIZE = 112, 14
_SEMEME_SIZE, _LINE = 12, 23


@dataclass(frozen=True)
class _Entry:
    """A word's senses, placed from the entry's own top left corner."""

    word: str
    senses: list[int]  # the y of each one's first line
    sememes: list[Box]
    n_left_out: int
    height: int


@dataclass(frozen=True, repr=False)
class Figure:
    """A pair's two lattices. A notebook draws it, and `svg` is its source."""

    view: PairView
    task: Task

    @property
    def svg(self) -> str:
        return _draw(self.view, self.task)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Figure of pair {self.view.index}>"


def write_figure(path: Path, view: PairView, task: Task = MATCH) -> None:
    write_text(path, _draw(view, task))


def _draw(view: PairView, task: Task) -> str:
    rows: list[tuple[str, int, DrawnRow]] = []
    y = _MARGIN - 8
    for name, text in (("A", view.a), ("B", view.b)):
        for number, row in enumerate(draw(text, _WIDEST_ROW)):
            rows.append(("" if number else name, y, row))
            y += row.height + 8
        y += 14
    width = max(_NARROWEST, _INDENT + max(row.width for *_, row in rows) + _MARGIN)
    senses = {word.text: word.senses for word in (*view.a.words, *view.b.words) if word.senses}
    n_columns = (width - 2 * _MARGIN) // _ENTRY_WIDTH
    entry_width = (width - 2 * _MARGIN) // n_columns
    widest = max((text_width(visible(word), _WORD_SIZE) for word in senses), default=0)
    word_width = min(round(widest), _WIDEST_WORD) + 12
    entries = [_entry(word, its_senses, word_width, entry_width - 6) for word, its_senses in senses.items()]
    placed = [
        (_MARGIN + c * entry_width, y + 48 + top, entry) for c, top, entry in _stack(entries, n_columns)
    ]
    return rendered(
        "figure.svg",
        view=view,
        label=task.describe(view.label),
        width=width,
        height=max((top + entry.height for _, top, entry in placed), default=y + 24) + 10,
        margin=_MARGIN,
        indent=_INDENT,
        word_width=word_width,
        rows=rows,
        legend_y=y,
        sources=sources_of((view.a, view.b)),
        entries=placed,
    )


def _entry(word: str, senses: list[list[str]], word_width: int, width: int) -> _Entry:
    left = word_width + 22
    tops, chips, y = [], [], 0
    for sememes in senses[:_MOST_SENSES]:
        tops.append(y)
        x = left
        for sememe in sememes:
            label = _fitted(sememe, width - left - 10, _SEMEME_SIZE)
            chip_width = round(text_width(label, _SEMEME_SIZE)) + 8
            if x > left and x + chip_width > width:
                x, y = left, y + _LINE
            chips.append(Box(label, x, y, chip_width))
            x += chip_width + 3
        y += _LINE
    n_left_out = len(senses) - len(tops)
    name = _fitted(word, word_width - 8, _WORD_SIZE)
    return _Entry(name, tops, chips, n_left_out, y + _LINE * bool(n_left_out) + 8)


def _fitted(text: str, pixels: int, font_size: int) -> str:
    labels = (clip(text, cells) for cells in range(60, 0, -1))
    return next(label for label in labels if text_width(label, font_size) <= pixels)


def _stack(entries: list[_Entry], n_columns: int) -> Iterator[tuple[int, int, _Entry]]:
    """Each entry's column and y, in reading order, with the columns about equally long."""
    total, before, column, y = sum(entry.height for entry in entries), 0, 0, 0
    for entry in entries:
        if y and (before + entry.height / 2) * n_columns > total * (column + 1):
            column, y = column + 1, 0
        yield column, y, entry
        before, y = before + entry.height, y + entry.height
