"""A pair as it is read: without its courtesy, and with one spelling for a word that both texts mean."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from letdgl.graph.assembly import graphs_of
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import WORD
from letdgl.graph.texts import TextGraphs
from letdgl.models.aligned.words.editing import edited_lattice, edited_text
from letdgl.text.editing import Edit
from letdgl.text.lattice import SourcedSpan
from letdgl.text.segmenters import USER, source_bit
from letdgl.text.words.courtesy import core_span
from letdgl.text.words.dictionary import likeliest_cut, sounds
from letdgl.text.words.homophones import Homophones
from letdgl.text.words.values import values

Edits = tuple[Edit, ...]
_LATIN = re.compile("[a-z]{2,}")


def as_read(pairs: PairTable, recipe: Recipe) -> PairTable:
    texts, n_texts = _texts(pairs.graphs, recipe), len(pairs.graphs)
    changed: dict[tuple[int, Edits], int] = {}
    members = [
        changed.setdefault((row, edits), n_texts + len(changed)) if edits else row
        for rows in pairs.members.tolist()
        for row, edits in zip(rows, _edits(texts[rows[0]], texts[rows[1]]), strict=True)
    ]
    if not changed:
        return pairs
    lattices = [edited_lattice(texts[row].text, texts[row].words, edits, recipe) for row, edits in changed]
    graphs = TextGraphs.join([pairs.graphs.annotated({}, {}), graphs_of(lattices, recipe.lexicon)])
    return replace(pairs, graphs=graphs, members=np.reshape(members, (-1, 2))).take(range(len(pairs)))


def edits_of(pair: PairTable, recipe: Recipe) -> tuple[Edits, Edits]:
    """Gives what `as_read` does to each text of one pair."""
    texts = _texts(pair.graphs, recipe)
    return _edits(*(texts[row] for row in pair.members[0]))


@dataclass
class _Text:
    text: str
    words: list[SourcedSpan]

    def __post_init__(self) -> None:
        start, end = core_span(self.text)
        self._protected = [(p, q) for p, q, sources in self.words if sources & source_bit(USER)]
        for p, q in self._protected:  # the user's words are no courtesy
            start, end = min(start, p), max(end, q)
        if not any(start < q and p < end for p, q, _ in self.words):
            start, end = 0, len(self.text)
        # Past the last word lies what was cut off, which is not respelt.
        self.start, self.core = start, self.text[start : min(end, max(q for _, q, _ in self.words))]
        self.courtesy = [Edit(p, q, "") for p, q in ((0, start), (end, len(self.text))) if p < q]
        self.characters = set(self.core)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Gives how it writes each of its values."""
        found: dict[str, list[str]] = {}
        for start, end, key in values(self.core):
            found.setdefault(key, []).append(self.core[start:end])
        return found

    def with_courtesy(self, in_core: list[Edit]) -> Edits:
        """Gives all its edits. Of those that overlap, the earlier in the list holds."""
        if not in_core:
            return tuple(self.courtesy)
        edits = list(self.courtesy)
        for start, end, word in in_core:
            start, end = start + self.start, end + self.start
            taken = [*self._protected, *(edit[:2] for edit in edits)]
            if not any(p < end and start < q for p, q in taken):
                edits.append(Edit(start, end, word))
        return tuple(sorted(edits))


def _texts(graphs: TextGraphs, recipe: Recipe) -> list[_Text]:
    by_text = zip(graphs.texts, graphs.nodes_by_graph(WORD), strict=True)
    return [_Text(recipe.normalise(text), words) for text, words in by_text]


def _edits(a: _Text, b: _Text) -> tuple[Edits, Edits]:
    if a.core > b.core:  # so that the order of the texts changes nothing
        second, first = _edits(b, a)
        return first, second
    of_a, of_b = _slips(a, b), _slips(b, a)
    if of_a and of_b:
        # Two spellings of one word would only change places, so the likelier one stays.
        gains = _gain(a.core, of_a), _gain(b.core, of_b)
        if gains[0] >= gains[1]:
            of_b = [slip for slip in of_b if slip.word in edited_text(a.core, of_a)]
        else:
            of_a = [slip for slip in of_a if slip.word in edited_text(b.core, of_b)]
    return a.with_courtesy(_values(a, b) + of_a), b.with_courtesy(_values(b, a) + of_b)


def _gain(text: str, edits: list[Edit]) -> float:
    return likeliest_cut(edited_text(text, edits))[0] - likeliest_cut(text)[0]


def _values(own: _Text, other: _Text) -> list[Edit]:
    """A value that the other text writes otherwise takes the first spelling, which is that in digits."""
    if own.spellings.keys().isdisjoint(other.spellings):
        return []
    edits = []
    for start, end, key in values(own.core):
        typed, theirs = own.core[start:end], other.spellings.get(key)
        if theirs and typed not in theirs and min(theirs) < typed:
            edits.append(Edit(start, end, min(theirs)))
    return edits


def _slips(own: _Text, other: _Text) -> list[Edit]:
    if not _may_hold_a_slip(own, other):
        return []
    known = {other.text[start:end] for start, end, _ in other.words}
    return Homophones(known, [other.core]).slips(own.core)


def _may_hold_a_slip(own: _Text, other: _Text) -> bool:
    """Few pairs pass this, which spares the others the search."""
    theirs = {sound for each in other.characters - own.characters for sound in sounds(each)}
    return any(not theirs.isdisjoint(sounds(each)) for each in own.characters - other.characters) or any(
        sound in run for run in _LATIN.findall(own.core) if run not in other.core for sound in theirs
    )
