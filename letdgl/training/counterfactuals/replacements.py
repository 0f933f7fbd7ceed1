"""The kinds of edit. Each gives the pairs that it could make of one text."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from letdgl.text.words.classes import question_kinds
from letdgl.text.words.dictionary import Span, look_up
from letdgl.text.words.differences import differing, shared_beginning
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.order import is_symmetric
from letdgl.text.words.values import exact_key, values
from letdgl.training.counterfactuals.texts import EditableWord, Text
from letdgl.training.counterfactuals.vocabulary import CorpusVocabulary

_DIGITS = ("123456789", "二三四五六七八九")  # 一 mostly counts nothing: 一下, 一样
_CONJUNCTIONS = ("和", "与", "跟", "及", "或")
_CHOICES = 2
_FLUENT_WORD, _FLUENT_SYNONYM, _FLUENT_LINK = -6.0, -4.0, -1.5
"""The least log-probabilities, set by reading. A synonym that reads badly has often changed the meaning."""


class EditedPair(NamedTuple):
    a: str
    b: str
    new: Span = (0, 0)
    """The characters of `b` whose fluency is in doubt, if any are."""
    least_fluency: float = 0


class Editor:
    def __init__(self, vocabulary: CorpusVocabulary, chance: random.Random, *, joins_names: bool) -> None:
        """Joined names seldom make sense, so `joins_names` is for when their fluency can be judged."""
        self._vocabulary, self._chance, self._joins_names = vocabulary, chance, joins_names
        self._contraries = cache(lambda word: vocabulary.contraries(word)[:_CHOICES])
        self._synonyms = cache(lambda word: vocabulary.synonyms(word)[:_CHOICES])
        self._names = cache(vocabulary.names)

    def contrary(self, text: Text) -> Iterator[EditedPair]:
        return _replaced(text, self._contraries, _FLUENT_WORD)

    def synonym(self, text: Text) -> Iterator[EditedPair]:
        return _replaced(text, self._synonyms, _FLUENT_SYNONYM)

    def other_word(self, text: Text) -> Iterator[EditedPair]:
        rivals = {word.form: self._vocabulary.rivals(text, word)[:_CHOICES] for word in text.words}
        return _replaced(text, rivals.__getitem__, _FLUENT_WORD)

    def name(self, text: Text) -> Iterator[EditedPair]:
        return _replaced(text, self._other_names)

    def slip(self, text: Text) -> Iterator[EditedPair]:
        return _replaced(text, self._vocabulary.slips)

    def negation(self, text: Text) -> Iterator[EditedPair]:
        """Leaves questions for yes or no alone, as "is it not" asks the same as "is it"."""
        if not negation_spans(text.normalised) and "whether" not in question_kinds(text.normalised):
            yield from _replaced(text, self._vocabulary.negations, _FLUENT_SYNONYM)

    def number(self, text: Text) -> Iterator[EditedPair]:
        """Changes a number's last digit by little, so that a year or a date stays one."""
        plain = text.normalised
        for start, end, _ in values(plain):
            for at, digits in [
                (at, each) for at in range(start, end) for each in _DIGITS if plain[at] in each
            ][-1:]:
                position = digits.index(plain[at])
                for digit in digits[max(position - 3, 0) : position + 2]:
                    if exact_key(plain[:at] + digit + plain[at + 1 :]) != exact_key(plain):
                        yield EditedPair(
                            text.typed, text.edited(at, at + 1, digit), (at, at + 1), _FLUENT_WORD
                        )

    def roles(self, text: Text) -> Iterator[EditedPair]:
        for first, link, second in self._linked(text):
            if look_up(link.form).tag in ("v", "p") and not is_symmetric(link.form, text.normalised):
                yield _exchanged(text, first, second)

    def route(self, text: Text) -> Iterator[EditedPair]:
        if not is_symmetric("到", text.normalised):
            yield from self._joined(text, "到", ("place",))

    def sides(self, text: Text) -> Iterator[EditedPair]:
        for first, link, second in self._linked(text):
            if link.form in _CONJUNCTIONS:
                yield _exchanged(text, first, second)
        yield from self._joined(text, "和", ("place", "country", "person", "language"))

    def _other_names(self, word: str) -> list[str]:
        names = self._names(word)
        return self._chance.sample(names, min(len(names), 2 * _CHOICES))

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
            for other in self._other_names(name) if self._vocabulary.kind_of_name(name) in kinds else ():
                a, b = text.edited(start, start, other + link), text.edited(end, end, link + other)
                yield EditedPair(a, b, (end, end + len(link)), _FLUENT_LINK)


def _replaced(
    text: Text, others: Callable[[str], list[str]], least_fluency: float | None = None
) -> Iterator[EditedPair]:
    """A word that the text repeats, or whose rival it holds, is part of a comparison, and is left alone."""
    for start, end, word in text.words:
        for other in others(word) if text.normalised.count(word) == 1 else ():
            if other not in text.normalised:
                at = start + shared_beginning(word, other)
                doubt = (
                    ()
                    if least_fluency is None
                    else ((at, at + len(differing(word, other)[1])), least_fluency)
                )
                yield EditedPair(text.typed, text.edited(start, end, other), *doubt)


def _exchanged(text: Text, first: EditableWord, second: EditableWord) -> EditedPair:
    one, link, other = (
        text.typed[p:q] for p, q in pairwise((first.start, first.end, second.start, second.end))
    )
    return EditedPair(text.typed, text.edited(first.start, second.end, other + link + one))
