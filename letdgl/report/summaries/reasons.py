"""An aligned explanation's words in the order that they are shown, for the terminal and the page alike."""

from itertools import groupby
from typing import Any, NamedTuple

from letdgl.models.aligned.explanation import AlignedExplanation
from letdgl.models.aligned.words.reasons import SPELLING

NOTABLE_COST = 0.05
_COSTLIEST = 8
_FULL_HEAT = 2.0


class WordRow(NamedTuple):
    side: str
    word: Any
    partner: str | None
    sense: list[str]
    note: str


def word_rows(explanation: AlignedExplanation) -> list[WordRow]:
    rows = []
    for side, own, other in (("A", explanation.a, explanation.b), ("B", explanation.b, explanation.a)):
        word: Any
        for word in own.words:
            partner = None if word.partner is None else other.words[word.partner].text
            sense = [] if word.sense is None else word.senses[word.sense]
            rows.append(WordRow(side, word, partner, sense, _note(word, partner)))
    return rows


def costliest(explanation: AlignedExplanation) -> tuple[list[WordRow], float]:
    """The words that made the difference, and what all the others cost together."""
    rows = sorted(word_rows(explanation), key=lambda row: -row.word.cost)
    count = min(sum(row.word.cost >= NOTABLE_COST for row in rows), _COSTLIEST)
    return rows[:count], sum(row.word.cost for row in rows[count:])


def heat(cost: float) -> float:
    return min(cost / _FULL_HEAT, 1)


def heated_pieces(text: Any) -> list[tuple[str, float]]:
    """The text as typed, in stretches whose words cost the same together."""
    costs = [0.0] * len(text.text)
    for word in text.words:
        for position in range(word.start, word.end):
            costs[position] += word.cost
    stretches = groupby(zip(text.text, costs, strict=True), key=lambda item: round(heat(item[1]), 1))
    return [("".join(character for character, _ in stretch), level) for level, stretch in stretches]


def _note(word: Any, partner: str | None) -> str:
    if word.correction == "different":
        return f"your correction: not {partner}"
    if word.read_as and not word.reason:
        return f"your correction: read as {word.read_as}"
    if word.reason:
        # The row names the word and its partner already.
        reason = word.reason.removeprefix(f"{word.text} and {partner}: ").removeprefix(f"{word.text}: ")
        return f"read as {word.read_as}" if word.reason == SPELLING else reason
    if word.correction:
        return "your term" if word.correction == "term" else "your correction: its synonyms read as it"
    return "changed places" if word.is_moved else ""
