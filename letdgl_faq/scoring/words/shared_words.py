"""A query beside an entry's texts, and whether one of them has its very words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from letdgl.text.words.classes import question_kinds, without_grammar
from letdgl_faq.encoding.texts import EncodedText

DISTINCT_QUESTIONS = frozenset(("why", "when", "where", "amount", "who"))
"""These have different answers. What, how and whether often stand for any of them."""
_NEAREST_TEXTS = 3


class WordComparison(NamedTuple):
    query: EncodedText
    wording: EncodedText  # the entry's most similar one
    texts: Sequence[EncodedText]
    """The entry's wordings and decided messages, most similar first. They show which words may vary."""


def has_same_words(comparison: WordComparison) -> bool:
    """Tells whether one of the entry's nearest texts differs from the query only in grammar and order."""
    ours = _gist(comparison.query.words)
    return bool(ours[0]) and any(_gist(text.words) == ours for text in comparison.texts[:_NEAREST_TEXTS])


@lru_cache(2**14)
def _gist(words: str) -> tuple[frozenset[str], frozenset[str]]:
    """Gives the characters of the content words, and what is asked for."""
    content = frozenset(each for word in words.split() if core(word) for each in word)
    return content, DISTINCT_QUESTIONS.intersection(question_kinds(words.replace(" ", "")))


@lru_cache(2**15)
def core(word: str) -> str:
    """Gives what a word has beside grammar. It is empty for punctuation."""
    left = without_grammar(word)
    return left if any(map(str.isalnum, left)) else ""
