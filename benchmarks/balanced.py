"""Training pairs whose shared characters say nothing of their label: `python -m benchmarks.balanced -h`."""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from letdgl.tables.formats.writing import write_table
from letdgl.tables.pairs import Pair, read_pairs

_BANDS = 10
_MOST_OF_A_LABEL = 5000


def overlap_band(pair: Pair) -> int:
    a, b = set(pair.a), set(pair.b)
    return min(int(len(a & b) / len(a | b) * _BANDS), _BANDS - 1)


def balanced(train: Sequence[Pair], dev: Sequence[Pair]) -> list[Pair]:
    """As many matches as non-matches in each band. Dev's texts, not its labels, set the bands' sizes."""
    generator, sizes, chosen = random.Random(0), Counter(map(overlap_band, dev)), []
    groups = defaultdict(list)
    for pair in train:
        groups[overlap_band(pair), pair.label].append(pair)
    for band in range(_BANDS):
        by_label = [groups[band, label] for label in (0, 1)]
        count = min(*map(len, by_label), round(_MOST_OF_A_LABEL * sizes[band] / len(dev)))
        chosen += [pair for group in by_label for pair in generator.sample(group, count)]
    generator.shuffle(chosen)
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "out"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    chosen = balanced(read_pairs(given.train).pairs, read_pairs(given.dev).pairs)
    write_table(given.out, ("text_a", "text_b", "label"), (pair[:3] for pair in chosen))


if __name__ == "__main__":
    main()
