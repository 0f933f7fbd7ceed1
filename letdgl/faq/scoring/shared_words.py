"""Which of a query's content words an entry has, and which of the entry's own the query has."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from letdgl.faq.encoding import EncodedText, TextEncoder
from letdgl.text.words.classes import question_kinds, without_grammar
from letdgl.text.words.values import values

DISTINCT_QUESTIONS = frozenset(("why", "when", "where", "amount", "who"))
_KEY_SHARE = 0.5
"""A word is the entry's own if more than this share of its texts hold it. The others vary, and pass."""
_NEAREST_TEXTS = 3
_NEVER_A_SUBSTITUTE = ("不", "没", "没有", "你们", "您们", "我们", "咱们", "你家")
"""They deny, ask or address, and stand for no other word."""


class Span(NamedTuple):
    form: str
    start: int
    end: int


class Case(NamedTuple):
    query: EncodedText
    wording: EncodedText
    """The entry's most similar one."""
    texts: Sequence[EncodedText]
    """The entry's wordings and decided messages, most similar first. They show which words may vary."""


def has_same_words(case: Case) -> bool:
    """Whether one of the entry's nearest texts differs from the query only in grammar and order."""
    ours = _gist(case.query.words)
    return bool(ours[0]) and any(_gist(text.words) == ours for text in case.texts[:_NEAREST_TEXTS])


def is_one_word_apart(case: Case, encoder: TextEncoder) -> bool:
    return list(map(len, unmatched_words(case, encoder))) == [1, 1]


@lru_cache(2**14)
def _gist(words: str) -> tuple[frozenset[str], frozenset[str]]:
    """The characters of the content words, and what is asked for."""
    content = frozenset(each for word in words.split() if core(word) for each in word)
    return content, DISTINCT_QUESTIONS.intersection(question_kinds(words.replace(" ", "")))


@lru_cache(2**15)
def core(word: str) -> str:
    """What a word has beside grammar. It is empty for punctuation."""
    left = without_grammar(word)
    return left if any(map(str.isalnum, left)) else ""


def words_of(text: EncodedText, encoder: TextEncoder) -> list[Span]:
    return [Span(word.form, word.start, word.end) for word in encoder.words(text.text)]


def is_own(case: Case, holds: Sequence[object]) -> bool:
    return sum(map(bool, holds)) > _KEY_SHARE * len(case.texts)


def unmatched_words(case: Case, encoder: TextEncoder) -> tuple[list[Span], list[Span]]:
    """The query's words that no text of the entry has, and the entry's own words that the query lacks."""
    texts = [text.text for text in case.texts]
    asked, worded = words_of(case.query, encoder), words_of(case.wording, encoder)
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
        for word in _lacking(worded, [case.query.text])
        if is_own(case, [word.form in text for text in texts])
        and not any(each and not each.isascii() and each in word.form for each in short)
    ]


def _lacking(words: Sequence[Span], texts: Sequence[str]) -> list[Span]:
    """The content words that no text has. Of a compound such as 乙肝疫苗, only the part that is lacking."""
    known, found = "\n".join(texts), []
    for form, start, end in words:
        if not form.isascii() and len(form) > 3 and not values(form):
            if shared := next((n for n in range(len(form) - 2, 1, -1) if form[:n] in known), 0):
                form, start = form[shared:], start + shared
            elif shared := next((n for n in range(len(form) - 2, 1, -1) if form[-n:] in known), 0):
                form, end = form[:-shared], end - shared
        if form not in known and core(form) not in known and form not in _NEVER_A_SUBSTITUTE:
            found.append(Span(form, start, end))
    return found
