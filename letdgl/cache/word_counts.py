"""How often a cache has each word, who gave it, and what that says of the segmenters and the lexicon."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from letdgl.graph import schema
from letdgl.graph.arrays import ranges
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs, is_disputed
from letdgl.text.segmenters import USER, source_bit, source_names

COMMONEST_WORDS = 50


class SegmenterFigures(BaseModel):
    words: int
    words_with_senses: int
    words_of_its_own: int  # those that no other segmenter gives
    commonest_of_its_own: list[tuple[str, int]]


class Agreement(BaseModel):
    segmenters: tuple[str, str]
    texts: int  # those that both split alike


class WordFigures(BaseModel):
    distinct: int
    distinct_with_senses: int
    segmenters: dict[str, SegmenterFigures]
    agreement: list[Agreement]
    given_by: dict[str, dict[str, int]]  # for each listed word without senses, its uses by each source


class _Uses(NamedTuple):
    word: str
    sources: int
    has_senses: bool
    n: int


def word_forms(texts: TextGraphs, recipe: Recipe) -> list[str]:
    """Gives each word node's normalised text."""
    normalised, words = list(map(recipe.normalise, texts.texts)), texts.nodes[schema.WORD]
    columns = (each.tolist() for each in (texts.owner(schema.WORD), words["start"], words["end"]))
    return [normalised[text][start:end] for text, start, end in zip(*columns, strict=True)]


def tally_words(texts: TextGraphs, recipe: Recipe) -> dict[str, dict[str, int]]:
    """Gives counts that add up across shards, under keys that JSON can hold."""
    sources, has_senses = texts.nodes[schema.WORD]["sources"], (texts.senses_per_word() > 0).astype(int)
    forms = word_forms(texts, recipe)
    uses = Counter(zip(sources.tolist(), has_senses.tolist(), forms, strict=True))
    fragments = np.flatnonzero(_cuts_a_term(texts) & (has_senses == 0)).tolist()
    owner = texts.owner(schema.WORD)
    return {
        "words": {"{} {} {}".format(*key): n for key, n in uses.items()},
        "fragments": Counter(f"{sources[word]} 0 {forms[word]}" for word in fragments),
        "alike": {
            " ".join(two): len(texts) - len(np.unique(owner[is_disputed(sources, recipe.bits_of(two))]))
            for two in combinations(recipe.rival_segmenters, 2)
        },
    }


def word_figures(
    total: Mapping[str, Mapping[str, int]], recipe: Recipe
) -> tuple[WordFigures, list[tuple[str, int]]]:
    """Gives the figures, and the words that a lexicon lacks most, with how often each occurs."""
    uses, names = _uses(total["words"]), recipe.rival_segmenters
    whole = _uses(Counter(total["words"]) - Counter(total["fragments"]))
    unknown = _most_wanted([each for each in whole if not each.has_senses], recipe)
    given_by: dict[str, Counter[str]] = {word: Counter() for word, _ in unknown}
    for each in whole:
        if each.word in given_by:
            given_by[each.word].update(dict.fromkeys(source_names(each.sources, recipe.segmenters), each.n))
    figures = WordFigures(
        distinct=len({each.word for each in uses}),
        distinct_with_senses=len({each.word for each in uses if each.has_senses}),
        segmenters={name: _segmenter_figures(name, recipe, uses) for name in names},
        agreement=[
            Agreement(segmenters=two, texts=total["alike"][" ".join(two)]) for two in combinations(names, 2)
        ],
        given_by={word: dict(counts.most_common()) for word, counts in given_by.items()},
    )
    return figures, unknown


def _cuts_a_term(texts: TextGraphs) -> np.ndarray:
    """Marks the words that start or end inside one of the user's terms, and are no term themselves."""
    words = texts.nodes[schema.WORD]
    is_term = words["sources"] & source_bit(USER) > 0
    offsets = texts.owner(schema.WORD) * (int(words["end"].max()) + 1)
    starts, ends = offsets + words["start"], offsets + words["end"]
    inside = ranges(starts[is_term] + 1, (ends - starts - 1)[is_term])
    return ~is_term & (np.isin(starts, inside) | np.isin(ends, inside))


def _uses(counts: Mapping[str, int]) -> list[_Uses]:
    keys = ((key.split(" ", 2), n) for key, n in counts.items())
    return [_Uses(word, int(sources), has_senses == "1", n) for (sources, has_senses, word), n in keys]


def _most_wanted(uses: list[_Uses], recipe: Recipe) -> list[tuple[str, int]]:
    """A fragment comes from one segmenter's slip, so the words that most of them give come first."""
    segmenters = recipe.rival_segmenters
    everyone, counts, agreed = recipe.bits_of(segmenters), Counter[str](), Counter[str]()
    for each in uses:
        if any(map(str.isalnum, each.word)):  # punctuation is in no lexicon
            is_agreed = 2 * (each.sources & everyone).bit_count() > len(segmenters)
            counts[each.word] += each.n
            agreed[each.word] += each.n * bool(is_agreed or each.sources & source_bit(USER))
    order = sorted(counts, key=lambda word: (2 * agreed[word] < counts[word], -counts[word], word))
    return [(word, counts[word]) for word in order[:COMMONEST_WORDS]]


def _segmenter_figures(name: str, recipe: Recipe, uses: list[_Uses]) -> SegmenterFigures:
    bit, everyone, own = recipe.bits_of([name]), recipe.bits_of(recipe.rival_segmenters), Counter[str]()
    given = [each for each in uses if each.sources & bit]
    for each in given:
        if each.sources & everyone == bit != everyone:
            own[each.word] += each.n
    return SegmenterFigures(
        words=sum(each.n for each in given),
        words_with_senses=sum(each.n for each in given if each.has_senses),
        words_of_its_own=own.total(),
        commonest_of_its_own=sorted(own.items(), key=lambda item: (-item[1], item[0]))[:COMMONEST_WORDS],
    )
