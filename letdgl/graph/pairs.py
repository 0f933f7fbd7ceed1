"""Pairs as references to the graphs of their texts."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from letdgl.graph.arrays import starts_of
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import WORD, EdgeType
from letdgl.graph.texts import TextGraphs
from letdgl.tables.pairs import Pair
from letdgl.tasks.match import MATCH

log = logging.getLogger(__name__)

NO_ROW = -1
Assemble = Callable[[Sequence[Sequence[str]]], Iterable[TextGraphs]]
"""Gives the graphs of each list of texts, in order."""
Place = tuple[int, int]
"""Where a text's graph lies: in which part, and in which row of it."""


@dataclass(frozen=True)
class PairTable:
    graphs: TextGraphs
    members: np.ndarray  # shape (pairs, 2): rows of `graphs`
    targets: np.ndarray  # as the task numbers its labels, and NaN when unlabelled
    rows: np.ndarray  # where each pair stood in the user's table

    @classmethod
    def of(cls, pairs: Sequence[Pair], graphs: TextGraphs, members: np.ndarray) -> "PairTable":
        targets = np.array([pair.target for pair in pairs], np.float32)
        rows = np.array([NO_ROW if pair.row is None else pair.row for pair in pairs], np.int64)
        return cls(graphs, members, targets, rows)

    @classmethod
    def unlabelled(cls, graphs: TextGraphs, members: np.ndarray) -> "PairTable":
        return cls(graphs, members, np.full(len(members), np.nan, np.float32), np.full(len(members), NO_ROW))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def labels(self) -> np.ndarray:
        """Each label is 0 or 1, or -1 for an unlabelled pair, where the task is to match."""
        return MATCH.labels(self.targets)

    def count(self, kind: str | EdgeType) -> np.ndarray:
        """Gives how many nodes or edges of this type each pair's two texts have."""
        return self.graphs.count(kind)[self.members].sum(axis=1)

    def share_of_words(self, is_marked: np.ndarray) -> np.ndarray:
        """Gives each pair's share of marked words. The marks are over the words of `graphs`."""
        marked = np.bincount(self.graphs.owner(WORD), is_marked)
        return marked[self.members].sum(axis=1) / self.count(WORD)

    def take(self, pairs: np.ndarray | Sequence[int]) -> "PairTable":
        """Gives these pairs, with only the texts that they need."""
        pairs = np.asarray(pairs, dtype=np.int64)
        needed, members = np.unique(self.members[pairs], return_inverse=True)
        return PairTable(
            self.graphs.take(needed), members.reshape(-1, 2), self.targets[pairs], self.rows[pairs]
        )

    @classmethod
    def join(cls, tables: Sequence["PairTable"]) -> "PairTable":
        offsets = starts_of(np.array([len(table.graphs) for table in tables]))
        return cls(
            TextGraphs.join([table.graphs for table in tables]),
            np.concatenate([table.members + offset for table, offset in zip(tables, offsets, strict=True)]),
            np.concatenate([table.targets for table in tables]),
            np.concatenate([table.rows for table in tables]),
        )


def pair_tables(parts: Sequence[Sequence[Pair]], assemble: Assemble) -> Iterator[PairTable]:
    """Yields a table for each part. A distinct text is assembled once, and kept for later parts."""
    parts_with: Counter[str] = Counter()
    new_texts = []
    for texts in map(distinct_texts, parts):
        new_texts.append([text for text in texts if text not in parts_with])
        parts_with.update(texts.keys())
    assembled = iter(assemble([texts for texts in new_texts if texts]))
    kept: dict[int, TextGraphs] = {}
    place: dict[str, Place] = {}
    for number, (pairs, new) in enumerate(zip(parts, new_texts, strict=True)):
        texts, fresh = distinct_texts(pairs), next(assembled) if new else None
        # In the part's own order, so that its table does not depend on the parts before it.
        graphs = gathered(list(texts), place, kept, fresh)
        if fresh is not None:
            recurring = [row for row, text in enumerate(new) if parts_with[text] > 1]
            place |= {new[row]: (number, index) for index, row in enumerate(recurring)}
            kept[number] = fresh.take(recurring)
        yield PairTable.of(pairs, graphs, np.array([(texts[pair.a], texts[pair.b]) for pair in pairs]))


def gathered(
    texts: Sequence[str], place: Mapping[str, Place], parts: Mapping[int, TextGraphs], rest: TextGraphs | None
) -> TextGraphs:
    """Gives the graphs of distinct texts, in order. `rest` holds those that have no place among `parts`."""
    known = sorted((place[text], at) for at, text in enumerate(texts) if text in place)
    pieces = [
        parts[number].take([row for (_, row), _ in found])
        for number, found in groupby(known, key=lambda item: item[0][0])
    ]
    positions = [*(at for _, at in known), *(at for at, text in enumerate(texts) if text not in place)]
    return TextGraphs.join(pieces if rest is None else [*pieces, rest]).take(np.argsort(positions))


def warn_of_truncation(truncated: int, total: int, recipe: Recipe) -> None:
    if truncated:
        log.warning("%d of %d pairs were truncated to %d tokens.", truncated, total, recipe.max_tokens)


def distinct_texts(pairs: Sequence[Pair]) -> dict[str, int]:
    """Gives each text with its row among the graphs of these pairs' table."""
    return {text: row for row, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair[:2]))}
