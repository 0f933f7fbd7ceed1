"""Bar charts and curves in pixels. `templates/chart.svg` turns them into shapes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from letdgl.report.summaries.wording import counted, percent

Point = tuple[float, float]

_QUARTERS = (0, 0.25, 0.5, 0.75, 1)
_MOST_TICKS = 5


class Frame(NamedTuple):
    width: int
    height: int
    left: int = 46
    top: int = 18
    below: int = 40

    @property
    def right(self) -> int:
        return self.width - 16

    @property
    def bottom(self) -> int:
        return self.height - self.below

    def x(self, fraction: float) -> float:
        return self.left + float(fraction) * (self.right - self.left)

    def y(self, fraction: float) -> float:
        return self.bottom - float(fraction) * (self.bottom - self.top)

    def points(self, fractions: Iterable[Point]) -> list[Point]:
        """Gives the points in pixels, without those that fall on the pixel of the one before."""
        pixels = [(round(self.x(x)), round(self.y(y))) for x, y in fractions]
        return [point for i, point in enumerate(pixels) if not i or point != pixels[i - 1]]


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    tooltip: str
    above: str = ""
    below: str = ""
    view: str = ""  # the address of its pairs


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    frame: Frame
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    x_name: str = ""
    y_name: str = ""
    bars: list[Bar] = field(default_factory=list)
    line: list[Point] = field(default_factory=list)
    dots: list[Point] = field(default_factory=list)
    guide: list[Point] = field(default_factory=list)  # a dashed line to compare with


def histogram(title: str, note: str, bins: dict[str, int], view: Callable[[str], str]) -> Chart:
    frame, total, n_bins = Frame(240, 160, left=42, top=10, below=22), sum(bins.values()), len(bins)
    step = next(step for step in (0.02, 0.05, 0.1, 0.25) if max(bins.values()) / total <= 4 * step)
    n_steps = math.ceil(max(bins.values()) / total / step)
    slot = (frame.right - frame.left) / n_bins
    bars = [
        Bar(
            frame.x((i + 0.08) / n_bins),
            frame.y(n / total / step / n_steps),
            0.84 * slot,
            f"{label}: {n:,}",
            view=view(label),
        )
        for i, (label, n) in enumerate(bins.items())
    ]
    starts = [label.partition("–")[0] for label in bins]
    # The last bin takes in the tail, so it always has a tick, which says so.
    starts[-1] += "+" * (starts[-1] not in bins)
    ticked = range(n_bins - 1, -1, -math.ceil(n_bins / _MOST_TICKS))
    x_ticks = [(frame.x((i + 0.5) / n_bins), starts[i]) for i in ticked]
    y_ticks = [(frame.y(i / n_steps), percent(i * step, 0)) for i in range(n_steps + 1)]
    return Chart(title, note, frame, x_ticks, y_ticks, bars=bars)


def accuracy_bars(title: str, note: str, groups: Sequence[tuple[str, int, float]]) -> Chart:
    """Each group is its name, its number of pairs and its accuracy."""
    frame = Frame(520, 240, left=56, top=24)
    width = min(64, 0.7 * (frame.right - frame.left) / len(groups))
    x_ticks = [(frame.x((i + 0.5) / len(groups)), name) for i, (name, _, _) in enumerate(groups)]
    bars = [
        Bar(
            x - width / 2,
            frame.y(right),
            width,
            f"{name}: {percent(right)}",
            percent(right),
            counted(n, "pair"),
        )
        for (x, _), (name, n, right) in zip(x_ticks, groups, strict=True)
    ]
    return Chart(title, note, frame, x_ticks, [(frame.y(q), percent(q, 0)) for q in _QUARTERS], bars=bars)


def curve(
    title: str,
    note: str,
    *,
    axes: tuple[str, str],
    line: Iterable[Point],
    dots: Iterable[Point],
    guide: Iterable[Point],
) -> Chart:
    """Both axes run from 0 to 1."""
    frame = Frame(520, 280, left=68, top=14, below=50)
    x_ticks, y_ticks = ([(place(q), f"{q:g}") for q in _QUARTERS] for place in (frame.x, frame.y))
    line, dots, guide = map(frame.points, (line, dots, guide))
    return Chart(title, note, frame, x_ticks, y_ticks, *axes, line=line, dots=dots, guide=guide)
