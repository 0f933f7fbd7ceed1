"""A lattice in pixels, for the figure. `templates/lattice.svg` turns it into shapes."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from rich.cells import cell_len

from letdgl.graph.views import WordView
from letdgl.report.layout.lattice import LatticeColumn, LatticeRow, Placement, TextLattice, lay_out
from letdgl.text.segmenters import SOURCES, source_bits

SOURCE_COLOURS = dict(zip(SOURCES, ("#c2410c", "#047857", "#7c3aed", "#475569", "#be185d"), strict=True))
FONTS = "'Noto Sans CJK SC','Source Han Sans SC','PingFang SC','Microsoft YaHei',sans-serif"
FONT_SIZE = 17
WORD_HEIGHT = 40
CHARACTER_HEIGHT = 30

_LANE_HEIGHT = 54
_LEAST_WIDTH = 38
_GUTTER = 20
_MARGIN = 14
"""On each side of a row, for the edges that go on in the next."""
_TOP = 10


@dataclass(frozen=True)
class Box:
    label: str
    x: int
    y: int
    width: int

    @property
    def centre(self) -> float:
        return self.x + self.width / 2

    @property
    def right(self) -> int:
        return self.x + self.width


@dataclass(frozen=True)
class DrawnRow:
    width: int
    height: int
    characters: list[tuple[Box, LatticeColumn]]
    words: list[tuple[Box, int, WordView]]
    edges: list[tuple[str, int, int]]  # an SVG path, and the two words that it joins


def draw(text: TextLattice, width: int) -> list[DrawnRow]:
    return [
        _draw_row(row, text) for row in lay_out(text, width=width - 2 * _MARGIN + _GUTTER, measure=_pitch)
    ]


def sources_of(texts: Iterable[TextLattice]) -> list[str]:
    used = {name for text in texts for word in text.words for name in word.segmenters}
    return [name for name in source_bits(used) if name in used]


def text_width(text: str, font_size: float) -> float:
    """Gives a generous estimate, as the reader's fonts are not known."""
    return font_size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character.isascii():
        return 1 if character in "mwMW@%" else 0.76 if character.isupper() else 0.62
    if not cell_len(character):
        return 0
    is_emoji = "\u2600" <= character <= "\u27bf" or character >= "\U0001f000"
    return 1.3 if is_emoji else 1


def _pitch(column: LatticeColumn) -> int:
    least = _LEAST_WIDTH if column.is_read else 0
    return max(least, round(text_width(column.label, FONT_SIZE)) + 12 * column.is_read) + _GUTTER


def _draw_row(row: LatticeRow, text: TextLattice) -> DrawnRow:
    lefts = list(accumulate(map(_pitch, row.columns), initial=_MARGIN))
    floor = _TOP + row.n_lanes * _LANE_HEIGHT
    width = lefts[-1] - _GUTTER + _MARGIN

    def box(label: str, columns: range, y: int) -> Box:
        return Box(label, lefts[columns.start], y, lefts[columns.stop] - lefts[columns.start] - _GUTTER)

    boxes = {
        p.word: box(_label(row, p), p.columns, floor - (p.lane + 1) * _LANE_HEIGHT) for p in row.placements
    }
    ending = {p.word: boxes[p.word] for p in row.placements if p.ends_here}
    starting = {p.word: boxes[p.word] for p in row.placements if p.starts_here}
    return DrawnRow(
        width=width,
        height=floor + CHARACTER_HEIGHT,
        characters=[(box(c.label, range(i, i + 1), floor - 4), c) for i, c in enumerate(row.columns)],
        words=[(box, word, text.words[word]) for word, box in boxes.items()],
        edges=[
            (_edge(ending.get(earlier), starting.get(later), width), earlier, later)
            for earlier, later in text.edges
            if earlier in ending or later in starting
        ],
    )


def _label(row: LatticeRow, placement: Placement) -> str:
    label = "".join(row.columns[i].label for i in placement.columns if row.columns[i].is_read)
    return "‹" * (not placement.starts_here) + label + "›" * (not placement.ends_here)


def _edge(earlier: Box | None, later: Box | None, row_width: int) -> str:
    """An arrow between two words. Where one of them is in another row, it runs to that side's margin."""
    heights = [box.y + WORD_HEIGHT // 2 for box in (earlier, later) if box]
    x1, x2 = earlier.right if earlier else 0, later.x - 1 if later else row_width - 1
    y1, y2, bend = heights[0], heights[-1], (x1 + x2) // 2 - 2
    return f"M{x1} {y1}C{bend + 3} {y1} {bend - 3} {y2} {x2 - 4} {y2}H{x2}m-4-3l4 3l-4 3"
