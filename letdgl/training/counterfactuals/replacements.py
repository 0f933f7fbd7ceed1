"""The edits that replace a word. Each gives the pairs that it could make of one text."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from letdgl.text.words.classes import question_kinds
from letdgl.text.words.differences import differing, shared_beginning
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.values import exact_key, values
from letdgl.training.counterfactuals.texts import EditedPair, Text
from letdgl.training.counterfactuals.vocabulary import CorpusVocabulary

_DIGITS = ("123456789", "二三四五六七八九")  # 一 mostly counts nothing: 一下, 一样
_OTHER_SCRIPT = dict(zip("23456789二三四五六七八九", "二三四五六七八九23456789", strict=True))
_OPENING_PRONOUNS = ("你", "他", "她")
_CHOICES = 2
_FLUENT_WORD, _FLUENT_SYNONYM = -6.0, -4.0
"""The least log-probabilities, set by reading. A synonym that reads badly has often changed the meaning."""


class Replacer:
    def __init__(self, vocabulary: CorpusVocabulary, chance: random.Random, *, joins_names: bool) -> None:
        """With `joins_names`, names are also put into texts that have none."""
        self._vocabulary, self._chance, self._joins_names = vocabulary, chance, joins_names
        self._synonyms = cache(lambda word: vocabulary.synonyms(word)[:_CHOICES])

    def contrary(self, text: Text) -> Iterator[EditedPair]:
        return _replaced(text, lambda word: self._vocabulary.contraries(word)[:_CHOICES], _FLUENT_WORD)

    def synonym(self, text: Text) -> Iterator[EditedPair]:
        return _replaced(text, self._synonyms, _FLUENT_SYNONYM)

    def other_word(self, text: Text) -> Iterator[EditedPair]:
        rivals = {word.form: self._vocabulary.rivals(text, word)[:_CHOICES] for word in text.words}
        return _replaced(text, rivals.__getitem__, _FLUENT_WORD)

    def name(self, text: Text) -> Iterator[EditedPair]:
        yield from _replaced(text, lambda word: self._vocabulary.some_names(word, self._chance))
        if self._joins_names:
            yield from self._person_for_a_pronoun(text)

    def _person_for_a_pronoun(self, text: Text) -> Iterator[EditedPair]:
        """Few texts name a person, so one also takes the place of a pronoun that opens the text."""
        people = self._vocabulary.names_of_kind("person")
        if people and text.words and text.words[0].start == 0 and text.words[0].form in _OPENING_PRONOUNS:
            one, end = self._chance.choice(people), text.words[0].end
            for other in self._vocabulary.some_names(one, self._chance):
                yield EditedPair(text.edited(0, end, one), text.edited(0, end, other))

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

    def numeral(self, text: Text) -> Iterator[EditedPair]:
        """Writes a digit in the other script, where that keeps its value."""
        plain = text.normalised
        for at, character in enumerate(plain):
            other = _OTHER_SCRIPT.get(character)
            if other and exact_key(plain[:at] + other + plain[at + 1 :]) == exact_key(plain):
                yield EditedPair(text.typed, text.edited(at, at + 1, other))

    def either_way(self, text: Text) -> Iterator[EditedPair]:
        """A negation that keeps the meaning: 好吗 asks the same as 好不好."""
        for word, particle in pairwise(text.words):
            if particle.form == "吗" and f"不{word.form}" in self._vocabulary.negations(word.form):
                b = text.edited(word.start, particle.end, f"{word.form[0]}不{word.form}")
                yield EditedPair(text.typed, b, (word.start + 1, word.start + 2), _FLUENT_SYNONYM)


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
