"""What the graph knows of a pair's differing words, as marks on their tokens for the encoder to read."""

from collections.abc import Sequence
from itertools import chain, pairwise, product

import numpy as np

from letdgl.graph import schema
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Graphs
from letdgl.lexicon.replacement import evidence
from letdgl.text.words.dictionary import Span, sound_alike
from letdgl.text.words.differences import Difference, Wording, differences, wording
from letdgl.text.words.order import compares, exchanged_roles, measures_a_route
from letdgl.text.words.values import are_alike, values

MARKS = ("exchanged", "same sound", "same sense", "contrary")
_LONGEST_WORD = 4
_MOST_LONE_WORDS = 8
MarkedSpan = tuple[str, int, Span]  # the mark, which of the two texts has it, and where


def token_marks(
    pairs: Graphs,
    text_of_token: np.ndarray,
    text_of_word: np.ndarray,
    texts: Sequence[Sequence[str]],
    recipe: Recipe,
) -> np.ndarray:
    """Gives 0 or 1 for each token and mark. `texts` are the pairs as typed."""
    tokens, words = pairs.nodes[schema.TOKEN], pairs.nodes[schema.WORD]
    spans = np.stack([words[name] for name in ("start", "end", "sources")], axis=1)
    by_text = np.split(spans, np.flatnonzero(np.diff(text_of_word)) + 1)
    wordings = []
    for typed, own in zip(chain(*texts), by_text, strict=True):
        text = recipe.normalise(typed[: own[:, 1].max()])
        wordings.append(wording(text, own.tolist(), values(text)))
    found = np.zeros((len(text_of_token), len(MARKS)), np.float32)
    for first in range(0, len(wordings), 2):
        for mark, side, (start, end) in _marked_spans(wordings[first], wordings[first + 1], recipe):
            is_inside = (text_of_token == first + side) & (tokens["start"] < end) & (start < tokens["end"])
            found[is_inside, MARKS.index(mark)] = 1
    return found


def _marked_spans(a: Wording, b: Wording, recipe: Recipe) -> list[MarkedSpan]:
    exchanged = [
        ("exchanged", side, own.span(*span))
        for side, (own, other) in enumerate(((a, b), (b, a)))
        for span in exchanged_roles(own.text, other.text, own.cuts)
        if not measures_a_route(own.text)
    ]
    found = exchanged + _other_numbers(a, b)
    for difference in _lone_words(a, b) if exchanged else differences(a, b):
        word, other = difference.words
        # A word that both texts have has only moved.
        if word in b.text or other in a.text or min(len(word), len(other)) > _LONGEST_WORD:
            continue
        known = evidence(word, other, recipe.lexicon, 1)
        # The two changes undo each other: A比B大 says what B比A小 does.
        is_mirrored = exchanged and known.contrary and compares(a.text) and compares(b.text)
        if is_mirrored:
            found = [each for each in found if each not in exchanged]
        holds = {
            "same sound": sound_alike(word, other) and not (known.other_number or known.contrary),
            "same sense": known.same_sense or is_mirrored,
            "contrary": (known.contrary or known.series) and not is_mirrored,
        }
        found += [(mark, *each) for mark in filter(holds.get, holds) for each in enumerate(difference.spans)]
    return found


def _other_numbers(a: Wording, b: Wording) -> list[MarkedSpan]:
    """Marks the values that find no partner in the other text, if both texts have values."""
    if not (a.values and b.values):
        return []
    lone, left = [], list(b.values)
    for value in a.values:
        if partner := next((each for each in left if are_alike(value.key, each.key)), None):
            left.remove(partner)
        else:
            lone.append(value)
    return [
        ("contrary", side, (start, end)) for side, found in enumerate((lone, left)) for start, end, _ in found
    ]


def _lone_words(a: Wording, b: Wording) -> list[Difference]:
    """Pairs the words that only one text has. In order, they would merge with the words that have moved."""
    ours, theirs = (
        [(p, q) for p, q in pairwise(sorted(own.cuts)) if own.text[p:q] not in other.text]
        for own, other in ((a, b), (b, a))
    )
    # Among many words, some are related by chance, and weighing them all is slow.
    if max(len(ours), len(theirs)) > _MOST_LONE_WORDS:
        return differences(a, b)
    return [
        Difference((a.text[slice(*one)], b.text[slice(*other)]), (a.span(*one), b.span(*other)))
        for one, other in product(ours, theirs)
    ]
