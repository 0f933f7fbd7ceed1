"""Where a lattice's words go over its characters. The terminal and SVG differ only in how they measure."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise, takewhile
from typing import Protocol

from rich.cells import cell_len

from letdgl.graph.views import TokenView, WordView
from letdgl.report.summaries.safe_text import clip

_COLUMN_CELLS = 16
_SPACE, _UNREAD = "␣", "◌"


class TextLattice(Protocol):
    """A text's view, or its explanation."""

    @property
    def text(self) -> str: ...
    @property
    def tokens(self) -> Sequence[TokenView]: ...
    @property
    def words(self) -> Sequence[WordView]: ...
    @property
    def edges(self) -> Sequence[tuple[int, int]]: ...


@dataclass(frozen=True)
class LatticeColumn:
    """A stretch of text that no word or token divides: in Chinese, one character."""

    label: str
    start: int
    end: int
    is_read: bool
    """False for what the model skips: spaces, characters that give no token, and a truncated end."""


@dataclass(frozen=True)
class Placement:
    """A word, or as much of it as lies in one row."""

    word: int
    columns: range
    lane: int  # 0 is next to the characters
    starts_here: bool
    ends_here: bool


@dataclass(frozen=True)
class LatticeRow:
    columns: list[LatticeColumn]
    placements: list[Placement]

    @property
    def n_lanes(self) -> int:
        return max((placement.lane + 1 for placement in self.placements), default=0)


def lay_out(
    text: TextLattice, *, width: float, measure: Callable[[LatticeColumn], float]
) -> list[LatticeRow]:
    """Gives rows whose columns measure at most `width` together."""
    rows = _wrap(_columns(text), text.words, width, measure)
    return [LatticeRow(columns, _place(text.words, columns)) for columns in rows]


def piece_label(piece: str, cells: int = _COLUMN_CELLS) -> str:
    """Gives a short label that takes up room, even for a lone accent."""
    label = clip(piece, cells)
    return label if cell_len(label[:1]) else _UNREAD + label


def _columns(text: TextLattice) -> list[LatticeColumn]:
    last = max(word.end for word in text.words)
    spans: list[WordView | TokenView] = [*text.words, *text.tokens]
    cuts = {0, *(cut for span in spans for cut in (span.start, span.end) if cut <= last)}
    columns: list[LatticeColumn] = []
    for start, end in pairwise([*sorted(cuts), len(text.text)]):
        piece = text.text[start:end]
        around = [word for word in text.words if word.start <= start < word.end]
        if around and (cell_len(piece) or any(word.start == start for word in around)):
            columns.append(LatticeColumn(piece_label(piece), start, end, is_read=True))
            continue
        # The tokenizer drops accents and emoji selectors, but they belong to the character before.
        marks = "".join(takewhile(lambda character: unicodedata.category(character) in ("Mn", "Me"), piece))
        if columns and marks:
            label = piece_label(columns[-1].label + marks)
            columns[-1] = replace(columns[-1], label=label, end=start + len(marks))
            piece = piece[len(marks) :]
        if start == last and any(character.isprintable() for character in piece.strip()):
            columns.append(LatticeColumn(f"… {len(piece):,} more", start, end, is_read=False))
        elif piece:
            columns.append(LatticeColumn(_SPACE if piece.isspace() else _UNREAD, start, end, is_read=False))
    return columns


def _wrap(
    columns: list[LatticeColumn],
    words: Sequence[WordView],
    width: float,
    measure: Callable[[LatticeColumn], float],
) -> Iterator[list[LatticeColumn]]:
    inside_a_word = {position for word in words for position in range(word.start + 1, word.end)}
    while columns:
        fitting, used = 1, measure(columns[0])
        while fitting < len(columns) and (used := used + measure(columns[fitting])) <= width:
            fitting += 1
        if fitting < len(columns):
            # Break between words, unless that leaves the row half empty.
            breaks = (n for n in range(fitting, fitting // 2, -1) if columns[n].start not in inside_a_word)
            fitting = next(breaks, fitting)
        yield columns[:fitting]
        columns = columns[fitting:]


def _place(words: Sequence[WordView], columns: list[LatticeColumn]) -> list[Placement]:
    taken: set[tuple[int, int]] = set()
    placements = []
    # Short words first: a word then lies above its parts, and edges seldom pass behind one.
    for index, word in sorted(enumerate(words), key=lambda item: item[1].end - item[1].start):
        own = [i for i, column in enumerate(columns) if word.start <= column.start < word.end]
        if own:
            lane = next(lane for lane in count() if taken.isdisjoint((lane, i) for i in own))
            taken.update((lane, i) for i in own)
            starts_here, ends_here = word.start >= columns[0].start, word.end <= columns[-1].end
            placements.append(Placement(index, range(own[0], own[-1] + 1), lane, starts_here, ends_here))
    return sorted(placements, key=lambda placement: placement.word)
