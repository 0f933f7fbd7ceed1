"""Whether a query and an entry differ in a word that matters, however alike the rest is."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from letdgl.faq.encoding import EncodedText, TextEncoder
from letdgl.faq.scoring.substitutes import forms_to_encode, weighed
from letdgl.text.words.classes import question_kinds, without_grammar
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.values import values

_KEY_SHARE = 0.5
"""A word is the entry's own if more than this share of its texts hold it. The others vary, and pass."""
_FEW_WORDS = 2
_NEAREST_TEXTS = 3
_NEAR_THE_LINK = 2
_MOST_WORDS = 6
_MATTERS_FROM = 0.0
_FOR_EACH_OTHER_WORD = 0.5
"""In a free paraphrase many words differ, and each says less."""
_CERTAIN = 5.0
_NEGATORS = ("不", "没", "没有")
"""They deny or they ask, and never stand for another word."""
_DIRECTED = re.compile("到|至|去|飞|转到?|换成?|兑换?|改成?|改为|比|给|译成")
_OTHER_QUESTIONS = frozenset(("why", "when", "where", "amount", "who"))


class Span(NamedTuple):
    form: str
    start: int
    end: int


class Difference(NamedTuple):
    query: Span | None
    entry: Span | None
    """Of the wording. One of the two is None for a word that the other side merely lacks."""
    why: str
    log_odds: float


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
    return list(map(len, _unmatched(case, encoder))) == [1, 1]


def differences(cases: Sequence[Case], encoder: TextEncoder) -> list[Difference | None]:
    """For each case the weightiest difference, if one matters."""
    unmatched = [_unmatched(case, encoder) for case in cases]
    pairs = ((a.form, b.form) for each in unmatched if _are_few(*each) for a, b in product(*each))
    vectors = encoder.word_vectors(word for pair in pairs for word in forms_to_encode(*pair))
    found = []
    for case, (ours, theirs) in zip(cases, unmatched, strict=True):
        each = [*_other_values(case), *_exchanged(case, encoder), *_replaced(ours, theirs, vectors, encoder)]
        if len(ours) + len(theirs) <= _FEW_WORDS:
            each += [*_other_negation(case, encoder), *_other_question(case, encoder)]
        weightiest = max(each, key=lambda difference: difference.log_odds, default=None)
        found.append(weightiest if weightiest and weightiest.log_odds > _MATTERS_FROM else None)
    return found


@lru_cache(2**14)
def _gist(words: str) -> tuple[frozenset[str], frozenset[str]]:
    """The characters of the content words, and what is asked for."""
    content = frozenset(each for word in words.split() if _core(word) for each in word)
    return content, _OTHER_QUESTIONS.intersection(question_kinds(words.replace(" ", "")))


@lru_cache(2**15)
def _core(word: str) -> str:
    """What a word has beside grammar. It is empty for punctuation."""
    core = without_grammar(word)
    return core if any(map(str.isalnum, core)) else ""


def _words(text: EncodedText, encoder: TextEncoder) -> list[Span]:
    return [Span(word.form, word.start, word.end) for word in encoder.words(text.text)]


def _is_own(case: Case, holds: Sequence[object]) -> bool:
    return sum(map(bool, holds)) > _KEY_SHARE * len(case.texts)


def _unmatched(case: Case, encoder: TextEncoder) -> tuple[list[Span], list[Span]]:
    """The query's words that no text of the entry has, and the entry's own words that the query lacks."""
    texts = [text.text for text in case.texts]
    asked, worded = _words(case.query, encoder), _words(case.wording, encoder)
    ours = _lacking(asked, texts)
    # 退 is short for 退款, unless a lacking word goes with it, as 货 does in 退 货.
    edges, forms = {edge for word in ours for edge in (word.start, word.end)}, {word.form for word in worded}
    short = [
        _core(word.form)
        for word in asked
        if word.form not in forms and edges.isdisjoint((word.start, word.end))
    ]
    return ours, [
        word
        for word in _lacking(worded, [case.query.text])
        if _is_own(case, [word.form in text for text in texts])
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
        if form not in known and _core(form) not in known and form not in _NEGATORS:
            found.append(Span(form, start, end))
    return found


def _replaced(
    ours: list[Span], theirs: list[Span], vectors: dict[str, np.ndarray], encoder: TextEncoder
) -> Iterator[Difference]:
    """A word of each side that has nothing like it on the other."""
    if not _are_few(ours, theirs):
        return

    lexicon, is_alone = encoder.recipe.lexicon, len(ours) == len(theirs) == 1
    table = [[weighed(a.form, b.form, lexicon, vectors, is_alone=is_alone) for b in theirs] for a in ours]
    log_odds = np.array([[each.log_odds for each in row] for row in table])
    row, column = log_odds.min(axis=1).argmax(), log_odds.min(axis=0).argmax()
    least = min(log_odds[row].min(), log_odds[:, column].min())
    least -= _FOR_EACH_OTHER_WORD * (len(ours) + len(theirs) - 2)
    yield Difference(ours[row], theirs[column], table[row][column].reason, float(least))


def _are_few(ours: list[Span], theirs: list[Span]) -> bool:
    return bool(ours and theirs) and len(ours) + len(theirs) <= _MOST_WORDS


def _other_values(case: Case) -> Iterator[Difference]:
    ours, theirs = values(case.query.text), values(case.wording.text)
    if not (ours and theirs):
        return
    by_text = [{value.key for value in values(text.text)} for text in case.texts]
    known, asked = set().union(*by_text), {value.key for value in ours}
    new = [value for value in ours if value.key not in known]
    own = [v for v in theirs if v.key not in asked and _is_own(case, [v.key in keys for keys in by_text])]
    if new and own:
        one, other = (Span(value.key, value.start, value.end) for value in (new[0], own[0]))
        yield Difference(one, other, "another value", _CERTAIN)


def _other_negation(case: Case, encoder: TextEncoder) -> Iterator[Difference]:
    ours, theirs = negation_spans(case.query.text), negation_spans(case.wording.text)
    if bool(ours) != bool(theirs) and all(bool(negation_spans(t.text)) != bool(ours) for t in case.texts):
        start, _ = (ours or theirs)[0]
        words = _words(case.query if ours else case.wording, encoder)
        word = next((word for word in words if word.start <= start < word.end), None)
        if word:
            yield Difference(word if ours else None, None if ours else word, "a negation", _CERTAIN)


def _other_question(case: Case, encoder: TextEncoder) -> Iterator[Difference]:
    """When, where and how much have different answers. What, how and whether often stand for any of them."""
    ours = question_kinds(case.query.text)
    theirs = set().union(*(question_kinds(text.text) for text in case.texts))
    if ours and theirs and ours.isdisjoint(theirs) and (ours | theirs) <= _OTHER_QUESTIONS | {"how"}:
        one, other = _question_word(case.query, encoder), _question_word(case.wording, encoder)
        if one and other:
            yield Difference(one, other, "another question", _CERTAIN / 2)


def _question_word(text: EncodedText, encoder: TextEncoder) -> Span | None:
    """It may be two words, as 什么 时候 is."""
    words, kinds = _words(text, encoder), question_kinds(text.text)
    pairs = (Span(text.text[a.start : b.end], a.start, b.end) for a, b in pairwise(words))
    return next((span for span in (*words, *pairs) if question_kinds(span.form) & kinds), None)


def _exchanged(case: Case, encoder: TextEncoder) -> Iterator[Difference]:
    """As in 北京到上海 and 上海怎么去北京."""
    for before, after in _routes(case.query, encoder):
        for first, second in _routes(case.wording, encoder):
            is_reversed = (first.form, second.form) == (after.form, before.form)
            asked = re.compile(f"{re.escape(before.form)}.*{re.escape(after.form)}")
            if is_reversed and not any(asked.search(text.text) for text in case.texts):
                yield Difference(before, first, "another order", _CERTAIN)


def _routes(text: EncodedText, encoder: TextEncoder) -> Iterator[tuple[Span, Span]]:
    """The content words on both sides of a word that has a direction."""
    for link in _DIRECTED.finditer(text.text):
        words = [word for word in _words(text, encoder) if _core(word.form)]
        before = [word for word in words if word.end <= link.start()][-_NEAR_THE_LINK:]
        after = [word for word in words if word.start >= link.end()][:_NEAR_THE_LINK]
        yield from product(before, after)
