"""How the lattices of the texts that two caches share differ, in their words and in their senses."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from letdgl.cache.word_counts import COMMONEST_WORDS
from letdgl.inspection.survey import Survey

_Word = tuple[str, frozenset[tuple[str, ...]]]
"""A normalised word, and its senses as their sememes' names."""


class SenseChange(NamedTuple):
    word: str
    uses: int
    only_here: list[tuple[str, ...]]
    only_there: list[tuple[str, ...]]


@dataclass(frozen=True)
class CacheChanges:
    """The cache that is inspected is "here", and the other is "there". A text counts once."""

    texts_in_both: int
    texts_with_other_words: int
    texts_with_other_senses: int
    words_only_here: list[tuple[str, int]]
    words_only_there: list[tuple[str, int]]
    senses: list[SenseChange]
    is_changed: np.ndarray  # for each pair here, whether a text of it differs there

    def figures(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "is_changed"}
        return own | {"senses": [change._asdict() for change in self.senses]}


def changes_between(ours: Survey, theirs: Survey) -> CacheChanges:
    here, there = _Texts(ours), _Texts(theirs)
    only_here, only_there, senses = Counter[str](), Counter[str](), Counter[tuple[_Word, _Word]]()
    shared, other_words, other_senses = [text for text in here.rows if text in there.rows], set(), set()
    for text in shared:
        own, other = here.words(text), there.words(text)
        if own.keys() != other.keys():
            other_words.add(text)
            only_here.update(word for span, (word, _) in own.items() if span not in other)
            only_there.update(word for span, (word, _) in other.items() if span not in own)
        if differing := [(word, other[at]) for at, word in own.items() if word[1] != other.get(at, word)[1]]:
            other_senses.add(text)
            senses.update(differing)
    is_changed = np.array([text in other_words or text in other_senses for text in ours.lattices.texts])
    return CacheChanges(
        texts_in_both=len(shared),
        texts_with_other_words=len(other_words),
        texts_with_other_senses=len(other_senses),
        words_only_here=only_here.most_common(COMMONEST_WORDS),
        words_only_there=only_there.most_common(COMMONEST_WORDS),
        senses=[
            SenseChange(word, uses, sorted(own_senses - their_senses), sorted(their_senses - own_senses))
            for ((word, own_senses), (_, their_senses)), uses in senses.most_common(COMMONEST_WORDS)
        ],
        is_changed=is_changed[ours.lattices.members].any(axis=1),
    )


class _Texts:
    """A cache's words by their text. Senses go by name, as two lexicons number them differently."""

    def __init__(self, survey: Survey) -> None:
        self._lattices, lexicon = survey.lattices, survey.cache.recipe.lexicon
        # Of a text that its partners cut in several ways, the longest reading is kept.
        by_length = np.argsort(self._lattices.n_tokens, kind="stable").tolist()
        self.rows = {self._lattices.texts[row]: row for row in by_length}
        self._vocabulary: list[_Word] = [
            (word, frozenset(tuple(sorted(lexicon.sememes_of(sense))) for sense in senses))
            for word, senses in self._lattices.vocabulary
        ]

    def words(self, text: str) -> dict[tuple[int, int], _Word]:
        lattices, own = self._lattices, self._lattices.words_of(self.rows[text])
        columns = (each[own].tolist() for each in (lattices.start, lattices.end, lattices.word))
        return {(start, end): self._vocabulary[word] for start, end, word in zip(*columns, strict=True)}
