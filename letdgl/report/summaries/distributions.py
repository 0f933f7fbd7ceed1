"""How a cache's measures are distributed, for the terminal and the page alike."""

from dataclasses import dataclass

import numpy as np

from letdgl.cache.summary import Summary

_MOST_BINS = 20


@dataclass(frozen=True)
class Distribution:
    measure: str
    mean: float
    least: int
    median: int
    p95: int
    most: int
    bins: dict[str, int]  # Counts by range of values. The last range takes in the long tail.

    @property
    def name(self) -> str:
        return self.measure.replace("_", " ").capitalize()


def distributions(summary: Summary) -> list[Distribution]:
    measures = ((name, {v: n for v, n in c.items() if n > 0}) for name, c in summary.distributions.items())
    return [_describe(name, counts) for name, counts in measures if counts]


def _describe(measure: str, counts: dict[int, int]) -> Distribution:
    values, total = sorted(counts), sum(counts.values())
    weights = [counts[value] for value in values]
    median, p95, tail = np.percentile(values, [50, 95, 99], weights=weights, method="inverted_cdf").tolist()
    least, most = values[0], values[-1]
    step = (tail - least) // _MOST_BINS + 1
    starts = range(least, tail + 1, step)
    bins = {}
    for start in starts:
        end = most if start == starts[-1] else start + step - 1
        label = f"{start}–{end}" if end > start else str(start)
        bins[label] = sum(n for value, n in counts.items() if start <= value <= end)
    mean = sum(value * n for value, n in counts.items()) / total
    return Distribution(measure, mean, least, median, p95, most, bins)
