"""Whether a query and an entry differ in a word that matters, however alike the rest is."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from letdgl.text.words.classes import question_kinds
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.values import values
from letdgl_faq.encoding import EncodedText, TextEncoder
from letdgl_faq.scoring.words.shared_words import (
    DISTINCT_QUESTIONS,
    WordComparison,
    WordSpan,
    core,
    is_own,
    unmatched_words,
    words_of,
)
from letdgl_faq.scoring.words.substitutes import forms_to_encode, is_noun, kinds_of, undoes, weighed

_FEW_WORDS = 2
_NEAR_THE_LINK = 2
_MOST_WORDS = 6
_MATTERS_FROM = 0.0
_FOR_EACH_OTHER_WORD = 0.5
"""In a free paraphrase many words differ, and each says less."""
_CERTAIN, _LIKELY = 5.0, 0.5
_DIRECTED = re.compile("到|至|去|飞|转到?|换成?|兑换?|改成?|改为|比|给|译成")


class Mismatch(NamedTuple):
    query: WordSpan | None
    entry: WordSpan | None
    """Of the wording. One of the two is None for a word that the other side merely lacks."""
    why: str
    log_odds: float


def differences(comparisons: Sequence[WordComparison], encoder: TextEncoder) -> list[Mismatch | None]:
    """Gives, for each comparison the weightiest difference, if one matters."""
    unmatched = [unmatched_words(comparison, encoder) for comparison in comparisons]
    pairs = ((a.form, b.form) for each in unmatched if _are_few(*each) for a, b in product(*each))
    vectors = encoder.model.word_vectors(sorted({word for pair in pairs for word in forms_to_encode(*pair)}))
    found = []
    for comparison, (ours, theirs) in zip(comparisons, unmatched, strict=True):
        each = [
            *_other_values(comparison),
            *_exchanged(comparison, encoder),
            *_replaced(ours, theirs, vectors, encoder),
        ]
        each += [*_undone(ours, theirs), *_narrowed(comparison, ours, theirs, encoder)]
        if len(ours) + len(theirs) <= _FEW_WORDS:
            each += [*_other_negation(comparison, encoder), *_other_question(comparison, encoder)]
        weightiest = max(each, key=lambda difference: difference.log_odds, default=None)
        found.append(weightiest if weightiest and weightiest.log_odds > _MATTERS_FROM else None)
    return found


def _replaced(
    ours: list[WordSpan], theirs: list[WordSpan], vectors: dict[str, np.ndarray], encoder: TextEncoder
) -> Iterator[Mismatch]:
    """Gives a word of each side that has nothing like it on the other."""
    if not _are_few(ours, theirs):
        return

    lexicon, is_alone = encoder.model.lexicon, len(ours) == len(theirs) == 1
    table = [[weighed(a.form, b.form, lexicon, vectors, is_alone=is_alone) for b in theirs] for a in ours]
    log_odds = np.array([[each.log_odds for each in row] for row in table])
    row, column = log_odds.min(axis=1).argmax(), log_odds.min(axis=0).argmax()
    least = min(log_odds[row].min(), log_odds[:, column].min())
    discount = _FOR_EACH_OTHER_WORD * (len(ours) + len(theirs) - 2)
    yield Mismatch(ours[row], theirs[column], table[row][column].reason, float(least - discount))
    # Two kinds of one thing are a pair, whatever else differs.
    for (one, other), found in zip(product(ours, theirs), chain(*table), strict=True):
        if kinds_of(one.form, other.form):
            yield Mismatch(one, other, found.reason, found.log_odds - discount / 2)


def _undone(ours: list[WordSpan], theirs: list[WordSpan]) -> Iterator[Mismatch]:
    """Finds a verb that undoes the other side's, as in 取消预约 against 预约."""
    one, other = (next((word for word in words if undoes(word.form)), None) for words in (ours, theirs))
    if bool(one) != bool(other) and len(ours) + len(theirs) <= 2 * _FEW_WORDS:
        yield Mismatch(one, other, "an undoing", _LIKELY)


def _narrowed(
    comparison: WordComparison, ours: list[WordSpan], theirs: list[WordSpan], encoder: TextEncoder
) -> Iterator[Mismatch]:
    """Finds a noun that narrows the entry's only question, as 学生 does in 学生年卡."""
    if (
        len(ours) == len(comparison.texts) == 1
        and not theirs
        and len(ours[0].form) > 1
        and is_noun(ours[0].form)
    ):
        beside = (
            w for w in words_of(comparison.query, encoder) if w.end == ours[0].start or w.start == ours[0].end
        )
        if any(core(word.form) and is_noun(word.form) for word in beside):
            yield Mismatch(ours[0], None, "a narrower question", _LIKELY)


def _are_few(ours: list[WordSpan], theirs: list[WordSpan]) -> bool:
    return bool(ours and theirs) and len(ours) + len(theirs) <= _MOST_WORDS


def _other_values(comparison: WordComparison) -> Iterator[Mismatch]:
    ours, theirs = values(comparison.query.text), values(comparison.wording.text)
    if not (ours and theirs):
        return
    by_text = [{value.key for value in values(text.text)} for text in comparison.texts]
    known, asked = set().union(*by_text), {value.key for value in ours}
    new = [value for value in ours if value.key not in known]
    own = [
        v for v in theirs if v.key not in asked and is_own(comparison, [v.key in keys for keys in by_text])
    ]
    if new and own:
        one, other = (WordSpan(value.key, value.start, value.end) for value in (new[0], own[0]))
        yield Mismatch(one, other, "another value", _CERTAIN)


def _other_negation(comparison: WordComparison, encoder: TextEncoder) -> Iterator[Mismatch]:
    ours, theirs = negation_spans(comparison.query.text), negation_spans(comparison.wording.text)
    if bool(ours) != bool(theirs) and all(
        bool(negation_spans(t.text)) != bool(ours) for t in comparison.texts
    ):
        start, _ = (ours or theirs)[0]
        words = words_of(comparison.query if ours else comparison.wording, encoder)
        word = next((word for word in words if word.start <= start < word.end), None)
        if word:
            yield Mismatch(word if ours else None, None if ours else word, "a negation", _CERTAIN)


def _other_question(comparison: WordComparison, encoder: TextEncoder) -> Iterator[Mismatch]:
    """When, where and how much have different answers. What, how and whether often stand for any of them."""
    ours = question_kinds(comparison.query.text)
    theirs = set().union(*(question_kinds(text.text) for text in comparison.texts))
    if ours and theirs and ours.isdisjoint(theirs) and (ours | theirs) <= DISTINCT_QUESTIONS | {"how"}:
        one, other = _question_word(comparison.query, encoder), _question_word(comparison.wording, encoder)
        if one and other:
            yield Mismatch(one, other, "another question", _CERTAIN / 2)


def _question_word(text: EncodedText, encoder: TextEncoder) -> WordSpan | None:
    """It may be two words, as 什么 时候 is."""
    words, kinds = words_of(text, encoder), question_kinds(text.text)
    pairs = (WordSpan(text.text[a.start : b.end], a.start, b.end) for a, b in pairwise(words))
    return next((span for span in (*words, *pairs) if question_kinds(span.form) & kinds), None)


def _exchanged(comparison: WordComparison, encoder: TextEncoder) -> Iterator[Mismatch]:
    """Finds a route that is reversed, as 北京到上海 is in 上海怎么去北京."""
    for before, after in _routes(comparison.query, encoder):
        for first, second in _routes(comparison.wording, encoder):
            is_reversed = (first.form, second.form) == (after.form, before.form)
            asked = re.compile(f"{re.escape(before.form)}.*{re.escape(after.form)}")
            if is_reversed and not any(asked.search(text.text) for text in comparison.texts):
                yield Mismatch(before, first, "another order", _CERTAIN)


def _routes(text: EncodedText, encoder: TextEncoder) -> Iterator[tuple[WordSpan, WordSpan]]:
    """Gives the content words on both sides of a word that has a direction."""
    for link in _DIRECTED.finditer(text.text):
        words = [word for word in words_of(text, encoder) if core(word.form)]
        before = [word for word in words if word.end <= link.start()][-_NEAR_THE_LINK:]
        after = [word for word in words if word.start >= link.end()][:_NEAR_THE_LINK]
        yield from product(before, after)
