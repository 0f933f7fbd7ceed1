"""The edits in which two words change places. Each that changes the meaning has one that keeps it."""

import random
from collections.abc import Iterator
from itertools import islice

from letdgl.text.words.classes import without_grammar
from letdgl.text.words.dictionary import look_up
from letdgl.text.words.order import is_symmetric, measure_asked
from letdgl.training.counterfactuals.texts import EditableWord, EditedPair, Text
from letdgl.training.counterfactuals.vocabulary import CorpusVocabulary

_CONJUNCTIONS = ("和", "与", "跟", "及", "或")
_KINDS_OF_NAME = ("place", "country", "person", "language")
_WORDS_OF_AN_ENDING = 2
_FLUENT_LINK = -1.5
"""The least log-probability of the word that joins two names, set by reading."""


class Exchanger:
    def __init__(self, vocabulary: CorpusVocabulary, chance: random.Random, *, joins_names: bool) -> None:
        """Joined names seldom make sense, so `joins_names` is for when their fluency can be judged."""
        self._vocabulary, self._chance, self._joins_names = vocabulary, chance, joins_names

    def roles(self, text: Text) -> Iterator[EditedPair]:
        for first, link, second in self._linked(text):
            is_measured = link.form != "比" and measure_asked(text.normalised)
            is_relation = look_up(link.form).tag in ("v", "p")
            if is_relation and not (is_measured or is_symmetric(link.form, text.normalised)):
                yield _exchanged(text, first, link.form, second)

    def sides(self, text: Text) -> Iterator[EditedPair]:
        for first, link, second in self._linked(text):
            if link.form in _CONJUNCTIONS:
                yield _exchanged(text, first, link.form, second)
        yield from self._joined(text, "和", _KINDS_OF_NAME)

    def route(self, text: Text) -> Iterator[EditedPair]:
        if not (measure_asked(text.normalised) or is_symmetric("到", text.normalised)):
            yield from self._joined(text, "到", ("place",))
            # These have the shape of the distances, so that only the question tells the two kinds apart.
            for word in text.words[-_WORDS_OF_AN_ENDING:]:
                for one, other in islice(self._two_names(("place",)), 1):
                    yield _between(one, "到", other, text.typed[word.start :])

    def distance(self, text: Text) -> Iterator[EditedPair]:
        """A route measures the same in both directions, in length, time and fare."""
        if asked := measure_asked(text.normalised):
            yield from self._joined(text, "到", ("place",))
            end = min((word.end for word in text.words if word.end > asked.end() + 1), default=None)
            for one, other in self._two_names(("place",)):
                yield _between(one, self._chance.choice("到到离"), other, text.typed[asked.start() : end])

    def comparison(self, text: Text) -> Iterator[EditedPair]:
        """Either the names change places or the adjective turns into its contrary."""
        for one, other, ending, contrary in self._compared(text):
            yield EditedPair(f"{one}比{other}{ending}", f"{other}比{one}{ending}")
            yield EditedPair(f"{one}比{other}{ending}", f"{one}比{other}{contrary}")

    def mirrored(self, text: Text) -> Iterator[EditedPair]:
        """The names change places, and the adjective turns into its contrary too."""
        for one, other, ending, contrary in self._compared(text):
            yield EditedPair(f"{one}比{other}{ending}", f"{other}比{one}{contrary}")

    def _compared(self, text: Text) -> Iterator[tuple[str, str, str, str]]:
        """Gives two names, an adjective of the text and its contrary. Both keep the particles that end it."""
        for _, end, word in text.words:
            for contrary in self._vocabulary.contraries(word)[:1] if look_up(word).tag == "a" else ():
                rest = "" if without_grammar(text.normalised[end:].rstrip("?")) else text.typed[end:]
                for one, other in self._two_names(_KINDS_OF_NAME):
                    yield one, other, word + rest, contrary + rest

    def _two_names(self, kinds: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        for names in map(self._vocabulary.names_of_kind, kinds) if self._joins_names else ():
            if names:
                one = self._chance.choice(names)
                yield from ((one, other) for other in self._vocabulary.some_names(one, self._chance))

    def _linked(self, text: Text) -> Iterator[tuple[EditableWord, EditableWord, EditableWord]]:
        for first, link, second in zip(text.words, text.words[1:], text.words[2:], strict=False):
            are_adjacent = first.end == link.start and link.end == second.start
            if are_adjacent and self._vocabulary.are_peers(first.form, second.form):
                yield first, link, second

    def _joined(self, text: Text, link: str, kinds: tuple[str, ...]) -> Iterator[EditedPair]:
        """Corpora hold few texts with two names, so a second one is joined to a text's only one."""
        names = [word for word in text.words if self._vocabulary.kind_of_name(word.form)]
        if self._joins_names and len(names) == 1 and link not in text.normalised:
            start, end, name = names[0]
            if self._vocabulary.kind_of_name(name) in kinds:
                for other in self._vocabulary.some_names(name, self._chance):
                    a, b = text.edited(start, start, other + link), text.edited(end, end, link + other)
                    yield EditedPair(a, b, (end, end + len(link)), _FLUENT_LINK)


def _between(one: str, link: str, other: str, ending: str) -> EditedPair:
    a, b = one + link + other + ending, other + link + one + ending
    return EditedPair(a, b, (len(other), len(other) + len(link)), _FLUENT_LINK)


def _exchanged(text: Text, first: EditableWord, link: str, second: EditableWord) -> EditedPair:
    one, other = (text.typed[word.start : word.end] for word in (first, second))
    return EditedPair(text.typed, text.edited(first.start, second.end, other + link + one))
