"""What can be said of a word from the characters of the two texts alone."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import owners, ranges, starts_of
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.lexicon.corrections import Corrections
from letdgl.text.segmenters import USER, source_bit
from letdgl.text.words.dictionary import Span
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.order import is_symmetric
from letdgl.text.words.values import Value, are_alike, values

NUMBER = re.compile("[0-9零一二三四五六七八九十百千万两]+")
NEGATION = re.compile("[不没别未无非]")
"""The characters that may be a number or a negation. Without `word_knowledge`, they all count."""
_LATIN = re.compile("[a-z]")
_MAX_BETWEEN_EXCHANGED = 8
_EDGE = "\n"  # normalised texts have none


class WordFeatures(NamedTuple):
    """Of one word, against the other text. Shares are of its characters."""

    is_absent: float
    is_word_opposite: float
    is_settled: float  # it stands opposite itself, between the same neighbours
    has_same_left: float
    has_same_right: float
    is_exchanged: float  # it has changed places with another word, around what lies between them
    has_synonym: float
    share_opposite: float
    has_other_number: float
    has_lone_negation: float
    is_mistaken: float
    """The tokenizer lacks it and another word opposite, so the encoder takes the two for one."""
    is_latin: float
    is_punctuation: float
    shortness: float
    position: float


@dataclass(frozen=True)
class TextFeatures:
    text: str  # normalised, and as far as it was read
    spans: list[tuple[int, int]]
    forms: list[str]
    senses: list[set[int]]
    unknown: list[bool]
    word_knowledge: bool = True

    @cached_property
    def numbers(self) -> list[Value]:
        if self.word_knowledge:
            return values(self.text)
        return [Value(*found.span(), found[0]) for found in NUMBER.finditer(self.text)]

    @cached_property
    def negations(self) -> list[Span]:
        if self.word_knowledge:
            return negation_spans(self.text)
        return [found.span() for found in NEGATION.finditer(self.text)]


def text_features(graphs: TextGraphs, recipe: Recipe, *, word_knowledge: bool = True) -> list[TextFeatures]:
    words = graphs.nodes[schema.WORD]
    spans = list(zip(words["start"].tolist(), words["end"].tolist(), strict=True))
    senses: list[set[int]] = [set() for _ in spans]
    sense, word_of_sense = graphs.edges[schema.SENSE_OF_WORD]
    for word, id_ in zip(
        word_of_sense.tolist(), graphs.nodes[schema.SENSE]["set"][sense].tolist(), strict=True
    ):
        senses[word].add(id_)
    token, word_of_token = graphs.edges[schema.TOKEN_IN_WORD]
    stands_in = recipe.tokenizer.is_stand_in(graphs.nodes[schema.TOKEN]["id"])[token]
    unknown = (np.bincount(word_of_token, stands_in, len(spans)) > 0).tolist()
    found, counts = [], graphs.count(schema.WORD)
    for typed, first, count in zip(graphs.texts, starts_of(counts).tolist(), counts.tolist(), strict=True):
        own = slice(first, first + count)
        text = recipe.normalise(typed[: max(end for _, end in spans[own])])
        forms = [text[p:q] for p, q in spans[own]]
        found.append(TextFeatures(text, spans[own], forms, senses[own], unknown[own], word_knowledge))
    return found


def word_shares(graphs: TextGraphs) -> np.ndarray:
    """Each word's share of the votes for its characters, so that overlapping words do not count twice."""
    words = graphs.nodes[schema.WORD]
    starts, ends = words["start"].astype(np.int64), words["end"].astype(np.int64)
    # A word of the user's counts as much as the three segmenters together.
    votes = np.bitwise_count(words["sources"]) + 2.0 * (words["sources"] & source_bit(USER) != 0)
    characters = ranges(graphs.owner(schema.WORD) * ends.max() + starts, ends - starts)
    word = owners(ends - starts)
    cast = votes[word]
    return np.bincount(word, cast / np.bincount(characters, cast)[characters]) / (ends - starts)


def word_features(own: TextFeatures, other: TextFeatures) -> list[WordFeatures]:
    text, framed, opposite = own.text, f"{_EDGE}{own.text}{_EDGE}", f"{_EDGE}{other.text}{_EDGE}"
    exchanged = exchanges(own, other)
    has_unknown_opposite = any(form not in text for form in compress(other.forms, other.unknown))
    new_senses = set().union(
        *(ids for form, ids in zip(other.forms, other.senses, strict=True) if form not in text)
    )
    own_numbers = lone_numbers(own, other) if lone_numbers(other, own) else []
    in_numbers = {position for p, q, _ in own_numbers for position in range(p, q)}
    negations = set() if other.negations else {position for position, _ in own.negations}
    forms_opposite = set(other.forms)
    return [
        WordFeatures(
            is_absent=form not in opposite,
            is_word_opposite=form in forms_opposite,
            is_settled=framed[start : end + 2] in opposite,
            has_same_left=framed[start : end + 1] in opposite,
            has_same_right=framed[start + 1 : end + 2] in opposite,
            is_exchanged=index in exchanged,
            has_synonym=not new_senses.isdisjoint(own.senses[index]),
            share_opposite=sum(map(opposite.__contains__, form)) / len(form),
            has_other_number=not in_numbers.isdisjoint(range(start, end)),
            has_lone_negation=not negations.isdisjoint(range(start, end)),
            is_mistaken=has_unknown_opposite and own.unknown[index] and form not in opposite,
            is_latin=_LATIN.search(form) is not None,
            is_punctuation=not form[0].isalnum(),
            shortness=1 / len(form),
            position=(start + end) / (2 * len(text)),
        )
        for index, ((start, end), form) in enumerate(zip(own.spans, own.forms, strict=True))
    ]


def lone_numbers(own: TextFeatures, other: TextFeatures) -> list[Value]:
    return [ours for ours in own.numbers if not any(are_alike(ours.key, each.key) for each in other.numbers)]


def exchanges(own: TextFeatures, other: TextFeatures) -> dict[int, str]:
    """Gives the words that have changed places with another, each with that other's form."""
    found: dict[int, str] = {}
    for first, (start, gap_start) in enumerate(own.spans):
        for second in range(first + 1, len(own.spans)):
            gap_end, end = own.spans[second]
            if gap_end - gap_start > _MAX_BETWEEN_EXCHANGED:
                break
            gap = own.text[gap_start:gap_end]
            if (
                gap
                and own.forms[second] + gap + own.forms[first] in other.text
                and own.text[start:end] not in other.text
                and not is_symmetric(gap, own.text)
            ):
                found |= {first: own.forms[second], second: own.forms[first]}
    return found


def conflicts(own: TextFeatures, other: TextFeatures, corrections: Corrections) -> dict[int, str]:
    """Gives the words that stand opposite one that the user calls different, each with that one's form."""
    if not corrections.different:
        return {}
    ours, theirs = corrections.listed(own.text), set(corrections.listed(other.text).values())
    only_theirs, found = theirs.difference(ours.values()), {}
    for index, span in enumerate(own.spans):
        if rivals := corrections.different.get(ours.get(span, "")):
            opposite = only_theirs if ours[span] not in theirs else {exchanges(own, other).get(index, "")}
            if rivals & opposite:
                found[index] = min(rivals & opposite)
    return found
