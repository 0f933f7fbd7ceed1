"""An explanation's numbers in the order that they are shown, for the terminal and the page alike."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from letdgl.matching.explanation import TextExplanation, WordExplanation


class WeighedSense(NamedTuple):
    sememes: list[str]
    weight: float
    change: float


class Leaning(NamedTuple):
    token: str
    words: list[tuple[str, float]]
    """With their weights, the one leaned on first."""


def ranked_senses(word: "WordExplanation") -> list[WeighedSense]:
    senses = map(WeighedSense, word.senses, word.sense_weights, word.score_changes)
    return sorted(senses, key=lambda sense: -sense.weight)


def leanings(text: "TextExplanation") -> list[Leaning]:
    """Only of the tokens that had a choice."""
    found = []
    for token in text.tokens:
        if len(token.words) > 1:
            ranked = sorted(zip(token.words, token.word_weights, strict=True), key=lambda item: -item[1])
            found.append(Leaning(token.text, [(text.words[word].text, weight) for word, weight in ranked]))
    return found
