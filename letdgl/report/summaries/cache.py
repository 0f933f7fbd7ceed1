"""What a cache's summary says, for the terminal and the page alike."""

from dataclasses import dataclass

import numpy as np

from letdgl.cache.summary import Summary
from letdgl.graph import schema
from letdgl.report.summaries.wording import counted, share

_MOST_BINS = 20


@dataclass(frozen=True)
class Distribution:
    name: str
    mean: float
    least: int
    median: int
    p95: int
    most: int
    bins: dict[str, int]  # Counts by range of values. The last range takes in the long tail.


def facts(summary: Summary, overlap: int | None = None) -> dict[str, str]:
    pairs, words = summary.pairs, summary.nodes.get(schema.WORD, 0)
    labels = {"positive": summary.positives, "negative": summary.negatives, "unlabelled": summary.unlabelled}
    lines = {
        "Pairs": f"{pairs:,}",
        "Labels": ", ".join(f"{n:,} {name} ({share(n, pairs)})" for name, n in labels.items() if n),
        "Truncated": f"{counted(summary.truncated, 'pair')} ({share(summary.truncated, pairs)})",
        "Duplicates": f"{counted(summary.duplicates, 'pair')} ({share(summary.duplicates, pairs)})",
        "Conflicting labels": counted(summary.conflicts, "pair"),
        "Lexicon coverage": f"{share(summary.words_with_senses, words)} of words have a sense, "
        f"{share(summary.words_with_several_senses, words)} several",
        "Segmenters disagree": f"on {counted(summary.disagreeing_texts, 'text')} "
        f"({share(summary.disagreeing_texts, 2 * pairs)})",
        "Nodes": ", ".join(f"{kind} {n:,}" for kind, n in summary.nodes.items()),
        "Edges": ", ".join(f"{kind} {n:,}" for kind, n in summary.edges.items()),
    }
    if overlap is not None:
        lines["Overlap"] = f"{counted(overlap, 'pair')} ({share(overlap, pairs)}) also in the other cache"
    return lines


def distributions(summary: Summary) -> list[Distribution]:
    measures = ((name, {v: n for v, n in c.items() if n > 0}) for name, c in summary.distributions.items())
    return [_describe(name.replace("_", " ").capitalize(), counts) for name, counts in measures if counts]


def _describe(name: str, counts: dict[int, int]) -> Distribution:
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
    return Distribution(name, mean, least, median, p95, most, bins)
