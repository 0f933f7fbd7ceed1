"""Which of a query's content words an entry has, and which of the entry's own the query has."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from letdgl.text.words.classes import question_kinds, without_grammar
from letdgl.text.words.values import values
from letdgl_faq.encoding import EncodedText, TextEncoder

DISTINCT_QUESTIONS = frozenset(("why", "when", "where", "amount", "who"))
_KEY_SHARE = 0.5
"""A word is the entry's own if more than this share of its texts hold it. The others vary, and pass."""
_NEAREST_TEXTS = 3
_NEVER_A_SUBSTITUTE = ("不", "没", "没有", "你们", "您们", "我们", "咱们", "你家")
"""They deny, ask or address, and stand for no other word."""


class WordSpan(NamedTuple):
    form: str
    start: int
    end: int


class WordComparison(NamedTuple):
    query: EncodedText
    wording: EncodedText  # the entry's most similar one
    texts: Sequence[EncodedText]
    """The entry's wordings and decided messages, most similar first. They show which words may vary."""


def has_same_words(comparison: WordComparison) -> bool:
    """Tells whether one of the entry's nearest texts differs from the query only in grammar and order."""
    ours = _gist(comparison.query.words)
    return bool(ours[0]) and any(_gist(text.words) == ours for text in comparison.texts[:_NEAREST_TEXTS])


def is_one_word_apart(comparison: WordComparison, encoder: TextEncoder) -> bool:
    return list(map(len, unmatched_words(comparison, encoder))) == [1, 1]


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


def words_of(text: EncodedText, encoder: TextEncoder) -> list[WordSpan]:
    return [WordSpan(word.form, word.start, word.end) for word in encoder.words(text.text)]


def is_own(comparison: WordComparison, holds: Sequence[object]) -> bool:
    return sum(map(bool, holds)) > _KEY_SHARE * len(comparison.texts)


def unmatched_words(
    comparison: WordComparison, encoder: TextEncoder
) -> tuple[list[WordSpan], list[WordSpan]]:
    """Finds the query's words that the entry lacks, and the entry's own words that the query lacks."""
    texts = comparison.texts
    asked, worded = words_of(comparison.query, encoder), words_of(comparison.wording, encoder)
    ours = _lacking(asked, texts)
    # 退 is short for 退款, unless a lacking word goes with it, as 货 does in 退 货.
    edges, forms = {edge for word in ours for edge in (word.start, word.end)}, {word.form for word in worded}
    short = [
        core(word.form)
        for word in asked
        if word.form not in forms and edges.isdisjoint((word.start, word.end))
    ]
    return ours, [
        word
        for word in _lacking(worded, [comparison.query])
        if is_own(comparison, [text.holds(word.form) for text in texts])
        and not any(each and not each.isascii() and each in word.form for each in short)
    ]


def _lacking(words: Sequence[WordSpan], texts: Sequence[EncodedText]) -> list[WordSpan]:
    """Finds the content words that no text has. Of a compound such as 乙肝疫苗, it gives that part."""

    def is_known(form: str) -> bool:
        return any(text.holds(form) for text in texts)

    found = []
    for form, start, end in words:
        if not form.isascii() and len(form) > 3 and not values(form):
            if shared := next((n for n in range(len(form) - 2, 1, -1) if is_known(form[:n])), 0):
                form, start = form[shared:], start + shared
            elif shared := next((n for n in range(len(form) - 2, 1, -1) if is_known(form[-n:])), 0):
                form, end = form[:-shared], end - shared
        if not (is_known(form) or is_known(core(form)) or form in _NEVER_A_SUBSTITUTE):
            found.append(WordSpan(form, start, end))
    return found
