"""What annotators add to a lattice: a feature of its words, or a new type of edge between them."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from letdgl import plugins
from letdgl.errors import LetdglError
from letdgl.graph.arrays import starts_of
from letdgl.graph.schema import WORD
from letdgl.graph.texts import TextGraphs
from letdgl.text.lattice import Lattice


class Annotator(BaseModel, frozen=True):
    """What a recipe keeps of an annotator. A word's feature is a number, or 1 + its index in `values`."""

    version: str
    values: tuple[str, ...] | None
    edges: bool

    @classmethod
    def registered(cls, name: str, version: str | None = None) -> "Annotator":
        found = plugins.require("annotator", name, version)
        return cls(version=found.version, values=found.values, edges=found.edges)

    def shown(self, feature: float) -> str | float | None:
        if self.values is None:
            return float(f"{feature:.6g}")
        return self.values[int(feature) - 1] if feature else None


def annotate(
    graphs: TextGraphs, lattices: Sequence[Lattice], annotators: Mapping[str, Annotator]
) -> TextGraphs:
    """Runs the annotators on the lattices of which `graphs` was made."""
    if not annotators:
        return graphs
    words = [[plugins.Word(each.text[p:q], p, q) for _, p, q, _ in each.words] for each in lattices]
    features, edges = {}, {}
    for name, annotator in annotators.items():
        code = plugins.require("annotator", name).code
        read = _edges if annotator.edges else _features
        found = [
            read(name, annotator, code(each.text, own), own)
            for each, own in zip(lattices, words, strict=True)
        ]
        if annotator.edges:
            shifted = map(operator.add, found, starts_of(graphs.count(WORD)).tolist())
            edges[WORD, name, WORD] = np.concatenate(list(shifted)).T.astype(np.int32)
        else:
            features[name] = np.concatenate(found)
    return graphs.annotated(features, edges)


def carried(old: TextGraphs, new: TextGraphs, names: Iterable[str]) -> TextGraphs:
    """Gives `new`, which has some of the words of `old` or their starts, those annotations of `old`.

    It runs no annotator. A word that `old` lacks, such as a token that became one, gets zeros and no edges.
    """
    if not (names := set(names)):
        return new
    (old_starts, old_ends), (starts, ends) = _spans(old), _spans(new)
    origin = np.searchsorted(old_starts << 16 | old_ends, starts << 16 | ends).clip(max=len(old_starts) - 1)
    is_last = ends == np.maximum.reduceat(ends, starts_of(new.count(WORD)))[new.owner(WORD)]
    is_kept = (old_starts[origin] == starts) & ((old_ends[origin] == ends) | is_last)
    place = np.full(len(old_starts), -1, np.int32)
    place[origin[is_kept]] = np.flatnonzero(is_kept)
    edges = {kind: place[each] for kind, each in old.annotated_edges.items() if kind[1] in names}
    return new.annotated(
        {name: values[origin] * is_kept for name, values in old.annotations.items() if name in names},
        {kind: each[:, (each >= 0).all(axis=0)] for kind, each in edges.items()},
    )


def _spans(graphs: TextGraphs) -> tuple[np.ndarray, np.ndarray]:
    """The starts count on across texts, so that they rise."""
    words = graphs.nodes[WORD]
    return graphs.owner(WORD) << 16 | words["start"], words["end"].astype(np.int64)


def _features(name: str, annotator: Annotator, given: Any, words: list[plugins.Word]) -> np.ndarray:
    values = list(given)
    if len(values) != len(words):
        raise _fault(name, words, f"{len(values)} values for {len(words)} words")
    if annotator.values is None:
        if wrong := [
            each for each in values if not isinstance(each, int | float | np.number) or not np.isfinite(each)
        ]:
            raise _fault(
                name, words, f"{wrong[0]!r}, which is no number. For names, register it with values=[…]"
            )
        return np.array(values, np.float32)
    known = (None, *annotator.values)
    if wrong := [each for each in values if each not in known]:
        raise _fault(name, words, f"{wrong[0]!r}, which is not among its values")
    return np.array(list(map(known.index, values)), np.int32)


def _edges(name: str, _: Annotator, given: Any, words: list[plugins.Word]) -> np.ndarray:
    edges = [(operator.index(sender), operator.index(receiver)) for sender, receiver in given]
    if wrong := [edge for edge in edges if min(edge) < 0 or max(edge) >= len(words)]:
        raise _fault(name, words, f"the edge {wrong[0]}, and there are {len(words)} words")
    return np.array(edges, np.int64).reshape(-1, 2)


def _fault(name: str, words: list[plugins.Word], what: str) -> LetdglError:
    return LetdglError(
        f"For the words {' '.join(word.text for word in words)[:60]!r}, the annotator {name} gave {what}."
    )
