"""Rows that mean the same, found without scoring all pairs. A row is one text, or a pair in either order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from letdgl.graph.assembly import Assembler
from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs
from letdgl.matching.grouping import Link, Original, merged_groups, originals_in
from letdgl.models.scorer import Scorer
from letdgl.progress import Advance, no_progress, progress
from letdgl.text.neighbours import nearest_vectors

TextOrPair = tuple[str, ...]
_NEIGHBOURS = 4
_PAIRS_AT_A_TIME = 4096
_ROWS_AT_A_TIME = 2000
_OLD_ROWS_AT_A_TIME = 10_000


class _Encoded(NamedTuple):
    model: Scorer  # which has read the texts
    graphs: TextGraphs
    members: np.ndarray  # shape (rows, texts in a row): positions in `graphs`


@dataclass(frozen=True)
class DuplicateSearch:
    model: Scorer
    assembler: Assembler
    threshold: float
    shown: bool

    def within(self, rows: Sequence[TextOrPair]) -> list[Original | None]:
        """Gives, for each row, the kept row that it matches, or None if it is kept itself."""
        first = _first_positions(rows)
        if not first:
            return []
        with progress("Reading", len(first), unit="rows", shown=self.shown) as advance:
            encoded = self._encode(self.model, list(first), advance)
        positions = list(first.values())
        found = {
            positions[row]: Original(positions[kept], score)
            for row, (kept, score) in self._originals(encoded).items()
        }
        originals: list[Original | None] = []
        for position, row in enumerate(rows):
            earliest = first[_unordered(row)]
            copied = Original(earliest, 1.0) if earliest != position else None
            originals.append(found.get(earliest, copied))
        return originals

    def against(self, rows: Sequence[TextOrPair], old: Sequence[TextOrPair]) -> list[Original | None]:
        """Gives, for each row, the old row that it matches best, or None if it matches none."""
        old_first = _first_positions(old)
        found = {row: Original(position, 1.0) for row, position in old_first.items()}
        new = [row for row in _first_positions(rows) if row not in found]
        if new and old:
            positions = list(old_first.values())
            for row, best in zip(new, self._best_matches(new, list(old_first)), strict=True):
                if best.score >= self.threshold:
                    found[row] = Original(positions[best.row], best.score)
        return [found.get(_unordered(row)) for row in rows]

    def _originals(self, encoded: _Encoded) -> dict[int, Original]:
        known: dict[Link, float] = {}

        def score(links: Iterable[Link], advance: Advance = no_progress) -> list[float]:
            links = [_link(*link) for link in links]
            new = sorted({link for link in links if link not in known})
            known.update(zip(new, self._scores(encoded, new, advance), strict=True))
            return [known[link] for link in links]

        nearest = self._nearest_pairs(encoded)
        with progress("Comparing", len(nearest), shown=self.shown) as advance:
            score(nearest, advance)
        matches = sorted((link for link in nearest if known[link] >= self.threshold), key=lambda x: -known[x])
        groups = merged_groups(len(encoded.members), matches, score, self.threshold)
        return originals_in(groups, score, self.threshold)

    def _nearest_pairs(self, encoded: _Encoded) -> list[Link]:
        if len(encoded.members) <= 4 * _NEIGHBOURS:
            return list(combinations(range(len(encoded.members)), 2))
        vectors = self._vectors(encoded)
        found = nearest_vectors(vectors, vectors, _NEIGHBOURS + 1)
        return sorted(
            {_link(row, other) for row, near in enumerate(found) for _, other in near if other != row}
        )

    def _best_matches(self, new: list[TextOrPair], old: list[TextOrPair]) -> list[Original]:
        """The old list is encoded a part at a time, since it may be a whole corpus."""
        best = [Original(-1, -1.0)] * len(new)
        nearest: list[list[tuple[float, int]]] = [[] for _ in new]
        size = max(_OLD_ROWS_AT_A_TIME, len(new))
        with progress("Reading", len(new) + len(old), unit="rows", shown=self.shown) as advance:
            encoded = self._encode(self.model, new, advance)
            for start in range(0, len(old), size):
                both = _joined(encoded, self._encode(encoded.model, old[start : start + size], advance))
                vectors = self._vectors(both)
                links = []
                for row, near in enumerate(
                    nearest_vectors(vectors[len(new) :], vectors[: len(new)], _NEIGHBOURS)
                ):
                    # Only those that are nearer than the earlier parts' neighbours are worth scoring.
                    candidates = nearest[row] + [(distance, start + other) for distance, other in near]
                    nearest[row] = sorted(candidates)[:_NEIGHBOURS]
                    links += [(row, other) for _, other in nearest[row] if other >= start]
                scores = self._scores(both, [(row, len(new) + other - start) for row, other in links])
                for (row, other), score in zip(links, scores, strict=True):
                    if score > best[row].score:
                        best[row] = Original(other, score)
        return best

    def _encode(self, model: Scorer, rows: Sequence[TextOrPair], advance: Advance) -> _Encoded:
        model = model.remembering()
        places: dict[str, int] = {}
        parts, members = [], []
        for start in range(0, len(rows), _ROWS_AT_A_TIME):
            part, known = rows[start : start + _ROWS_AT_A_TIME], len(places)
            members += [[places.setdefault(text, len(places)) for text in row] for row in part]
            if texts := list(dict.fromkeys(text for row in part for text in row if places[text] >= known)):
                parts.append(self._as_read(texts))
                model.read_ahead(parts[-1], halved=True)
            advance(len(part))
        return _Encoded(model, TextGraphs.join(parts), np.array(members))

    def _as_read(self, texts: list[str]) -> TextGraphs:
        """Without their courtesy, which would hide their neighbours and have them encoded for every pair."""
        each_with_itself = np.arange(len(texts)).repeat(2).reshape(-1, 2)
        read = self.model.as_read(PairTable.unlabelled(self.assembler.graphs(texts), each_with_itself))
        return read.graphs.take(read.members[:, 0])

    def _vectors(self, encoded: _Encoded) -> np.ndarray:
        """A pair's vector is the sum of its texts', which does not depend on their order."""
        vectors = encoded.model.text_vectors(encoded.graphs)
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        return vectors[encoded.members].sum(axis=1)

    def _scores(self, encoded: _Encoded, links: list[Link], advance: Advance = no_progress) -> list[float]:
        """Two pairs score as their less alike texts do, in whichever order fits better."""
        scores: list[float] = []
        for start in range(0, len(links), _PAIRS_AT_A_TIME):
            first, second = encoded.members[np.array(links[start : start + _PAIRS_AT_A_TIME]).T]
            orders = [second, second[:, ::-1]] if second.shape[1] > 1 else [second]
            by_order = [self._text_scores(encoded, first, order).min(axis=1) for order in orders]
            scores += np.max(by_order, axis=0).tolist()
            advance(len(first))
        return scores

    def _text_scores(self, encoded: _Encoded, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A text scores 1 against itself."""
        scores, graphs = np.ones(first.shape), encoded.graphs
        differ = graphs.texts[first] != graphs.texts[second]
        if differ.any():
            members, repeats = np.unique(
                np.stack([first[differ], second[differ]], 1), axis=0, return_inverse=True
            )
            scores[differ] = encoded.model.probabilities(PairTable.unlabelled(graphs, members))[
                repeats.ravel()
            ]
        return scores


def groups_of(originals: Sequence[Original | None]) -> list[list[int]]:
    """Gives each kept row that has duplicates, followed by them. The largest group comes first."""
    groups: dict[int, list[int]] = {}
    for row, original in enumerate(originals):
        if original:
            groups.setdefault(original.row, [original.row]).append(row)
    return sorted(groups.values(), key=lambda group: (-len(group), min(group)))


def _link(a: int, b: int) -> Link:
    return (a, b) if a < b else (b, a)


def _unordered(row: TextOrPair) -> TextOrPair:
    return tuple(sorted(row))


def _first_positions(rows: Sequence[TextOrPair]) -> dict[TextOrPair, int]:
    first: dict[TextOrPair, int] = {}
    for position, row in enumerate(rows):
        first.setdefault(_unordered(row), position)
    return first


def _joined(first: _Encoded, second: _Encoded) -> _Encoded:
    members = np.concatenate([first.members, second.members + len(first.graphs)])
    return _Encoded(second.model, TextGraphs.join([first.graphs, second.graphs]), members)
