"""Whether a query and an entry differ in a word that matters, however alike the rest is."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from letdgl.faq.encoding import EncodedText, TextEncoder
from letdgl.faq.scoring.shared_words import (
    DISTINCT_QUESTIONS,
    Case,
    Span,
    core,
    is_own,
    unmatched_words,
    words_of,
)
from letdgl.faq.scoring.substitutes import forms_to_encode, is_noun, kinds_of, undoes, weighed
from letdgl.text.words.classes import question_kinds
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.values import values

_FEW_WORDS = 2
_NEAR_THE_LINK = 2
_MOST_WORDS = 6
_MATTERS_FROM = 0.0
_FOR_EACH_OTHER_WORD = 0.5
"""In a free paraphrase many words differ, and each says less."""
_CERTAIN, _LIKELY = 5.0, 0.5
_DIRECTED = re.compile("到|至|去|飞|转到?|换成?|兑换?|改成?|改为|比|给|译成")


class Difference(NamedTuple):
    query: Span | None
    entry: Span | None
    """Of the wording. One of the two is None for a word that the other side merely lacks."""
    why: str
    log_odds: float


def differences(cases: Sequence[Case], encoder: TextEncoder) -> list[Difference | None]:
    """For each case the weightiest difference, if one matters."""
    unmatched = [unmatched_words(case, encoder) for case in cases]
    pairs = ((a.form, b.form) for each in unmatched if _are_few(*each) for a, b in product(*each))
    vectors = encoder.word_vectors(word for pair in pairs for word in forms_to_encode(*pair))
    found = []
    for case, (ours, theirs) in zip(cases, unmatched, strict=True):
        each = [*_other_values(case), *_exchanged(case, encoder), *_replaced(ours, theirs, vectors, encoder)]
        each += [*_undone(ours, theirs), *_narrowed(case, ours, theirs, encoder)]
        if len(ours) + len(theirs) <= _FEW_WORDS:
            each += [*_other_negation(case, encoder), *_other_question(case, encoder)]
        weightiest = max(each, key=lambda difference: difference.log_odds, default=None)
        found.append(weightiest if weightiest and weightiest.log_odds > _MATTERS_FROM else None)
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
    discount = _FOR_EACH_OTHER_WORD * (len(ours) + len(theirs) - 2)
    yield Difference(ours[row], theirs[column], table[row][column].reason, float(least - discount))
    # Two kinds of one thing are a pair, whatever else differs.
    for (one, other), found in zip(product(ours, theirs), chain(*table), strict=True):
        if kinds_of(one.form, other.form):
            yield Difference(one, other, found.reason, found.log_odds - discount / 2)


def _undone(ours: list[Span], theirs: list[Span]) -> Iterator[Difference]:
    """As 取消预约 undoes 预约."""
    one, other = (next((word for word in words if undoes(word.form)), None) for words in (ours, theirs))
    if bool(one) != bool(other) and len(ours) + len(theirs) <= 2 * _FEW_WORDS:
        yield Difference(one, other, "an undoing", _LIKELY)


def _narrowed(case: Case, ours: list[Span], theirs: list[Span], encoder: TextEncoder) -> Iterator[Difference]:
    """The entry's one question, with a noun joined to one of its nouns, as in 学生年卡."""
    if len(ours) == len(case.texts) == 1 and not theirs and len(ours[0].form) > 1 and is_noun(ours[0].form):
        beside = (
            w for w in words_of(case.query, encoder) if w.end == ours[0].start or w.start == ours[0].end
        )
        if any(core(word.form) and is_noun(word.form) for word in beside):
            yield Difference(ours[0], None, "a narrower question", _LIKELY)


def _are_few(ours: list[Span], theirs: list[Span]) -> bool:
    return bool(ours and theirs) and len(ours) + len(theirs) <= _MOST_WORDS


def _other_values(case: Case) -> Iterator[Difference]:
    ours, theirs = values(case.query.text), values(case.wording.text)
    if not (ours and theirs):
        return
    by_text = [{value.key for value in values(text.text)} for text in case.texts]
    known, asked = set().union(*by_text), {value.key for value in ours}
    new = [value for value in ours if value.key not in known]
    own = [v for v in theirs if v.key not in asked and is_own(case, [v.key in keys for keys in by_text])]
    if new and own:
        one, other = (Span(value.key, value.start, value.end) for value in (new[0], own[0]))
        yield Difference(one, other, "another value", _CERTAIN)


def _other_negation(case: Case, encoder: TextEncoder) -> Iterator[Difference]:
    ours, theirs = negation_spans(case.query.text), negation_spans(case.wording.text)
    if bool(ours) != bool(theirs) and all(bool(negation_spans(t.text)) != bool(ours) for t in case.texts):
        start, _ = (ours or theirs)[0]
        words = words_of(case.query if ours else case.wording, encoder)
        word = next((word for word in words if word.start <= start < word.end), None)
        if word:
            yield Difference(word if ours else None, None if ours else word, "a negation", _CERTAIN)


def _other_question(case: Case, encoder: TextEncoder) -> Iterator[Difference]:
    """When, where and how much have different answers. What, how and whether often stand for any of them."""
    ours = question_kinds(case.query.text)
    theirs = set().union(*(question_kinds(text.text) for text in case.texts))
    if ours and theirs and ours.isdisjoint(theirs) and (ours | theirs) <= DISTINCT_QUESTIONS | {"how"}:
        one, other = _question_word(case.query, encoder), _question_word(case.wording, encoder)
        if one and other:
            yield Difference(one, other, "another question", _CERTAIN / 2)


def _question_word(text: EncodedText, encoder: TextEncoder) -> Span | None:
    """It may be two words, as 什么 时候 is."""
    words, kinds = words_of(text, encoder), question_kinds(text.text)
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
        words = [word for word in words_of(text, encoder) if core(word.form)]
        before = [word for word in words if word.end <= link.start()][-_NEAR_THE_LINK:]
        after = [word for word in words if word.start >= link.end()][:_NEAR_THE_LINK]
        yield from product(before, after)
