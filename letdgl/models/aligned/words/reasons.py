"""What was known of the words that cost, in a phrase that names the words on both sides."""

from collections.abc import Sequence
from typing import NamedTuple

from letdgl.models.aligned.words.features import TextFeatures, WordFeatures, lone_numbers
from letdgl.models.aligned.words.replacements import Replaced
from letdgl.text.words.dictionary import Span

COURTESY, SPELLING = "courtesy", "another spelling"
CUT = "the texts differ past the cut"


class Known(NamedTuple):
    reason: str
    opposite: Span | None = None
    """What stands in its place in the other text. It is empty for a word that was only added."""


def word_reasons(
    texts: Sequence[TextFeatures],
    side: int,
    facts: Sequence[WordFeatures],
    replaced: Replaced | None,
    is_cut: bool,
) -> list[Known | None]:
    """Gives a reason for each word of `texts[side]`. `is_cut` says that its cut hides a difference."""
    own, other = texts[side], texts[1 - side]
    known: list[Known | None] = []
    for (start, end), fact in zip(own.spans, facts, strict=True):
        if replaced and replaced.difference and _overlap((start, end), replaced.difference.spans[side]):
            words, spans = replaced.difference
            known.append(Known(_phrase(words[side], words[1 - side], replaced.reason), spans[1 - side]))
        elif fact.has_other_number:
            ours, theirs = lone_numbers(own, other), lone_numbers(other, own)
            place = next(i for i, value in enumerate(ours) if _overlap((start, end), value[:2]))
            spans = ours[place][:2], theirs[min(place, len(theirs) - 1)][:2]
            words = own.text[slice(*spans[0])], other.text[slice(*spans[1])]
            known.append(Known(_phrase(*words, "another number"), spans[1]))
        else:
            known.append(Known("a negation") if fact.has_lone_negation else None)
    if is_cut:
        known[-1] = Known(CUT, (0, 0))
    return known


def _phrase(word: str, other: str, reason: str) -> str:
    return f"{word} and {other}: {reason}" if other else f"{word}: {reason}"


def _overlap(span: Span, other: Span) -> bool:
    return span[0] < other[1] and other[0] < span[1]
