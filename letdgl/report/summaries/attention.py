"""An explanation's numbers in the order that they are shown, for the terminal and the page alike."""

from typing import NamedTuple

from letdgl.models.explanation import Explanation, TextExplanation, WordExplanation

_NEARLY = 0.95


class WeighedSense(NamedTuple):
    sememes: list[str]
    weight: float
    change: float
    leads: bool  # whether it has its word's greatest weight, or so nearly that singling one out would mislead


class Leaning(NamedTuple):
    token: str
    words: list[tuple[str, float]]  # with their weights, the one leaned on first


def ranked_senses(word: WordExplanation) -> list[WeighedSense]:
    leads = [weight >= _NEARLY * max(word.sense_weights) for weight in word.sense_weights]
    senses = map(WeighedSense, word.senses, word.sense_weights, word.score_changes, leads)
    return sorted(senses, key=lambda sense: -sense.weight)


def decisive_senses(explanation: Explanation) -> list[tuple[str, str, WeighedSense]]:
    """Gives each sense with its side and its word, those whose removal changes the score most first."""
    sides = (("A", explanation.a), ("B", explanation.b))
    senses = [
        (side, word.text, each) for side, text in sides for word in text.words for each in ranked_senses(word)
    ]
    return sorted(senses, key=lambda item: -abs(item[2].change))


def leanings(text: TextExplanation) -> list[Leaning]:
    """Only of the tokens that had a choice."""
    found = []
    for token in text.tokens:
        if len(token.words) > 1:
            ranked = sorted(zip(token.words, token.word_weights, strict=True), key=lambda item: -item[1])
            found.append(Leaning(token.text, [(text.words[word].text, weight) for word, weight in ranked]))
    return found
