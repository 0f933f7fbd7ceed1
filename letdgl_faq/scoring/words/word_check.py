"""The check before an answer: the entry must account for the query's words, however alike the rest is."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise, starmap
from typing import NamedTuple

from letdgl.lexicon.lexicon import Lexicon
from letdgl.lexicon.replacement import are_synonyms
from letdgl.text.words.classes import question_kinds, question_words
from letdgl.text.words.dictionary import Span, look_up
from letdgl.text.words.differences import Wording, differences, wording
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.order import exchanged_words, passives
from letdgl.text.words.values import are_alike, values
from letdgl_faq.encoding.texts import EncodedText, word_spans
from letdgl_faq.scoring.words.shared_words import DISTINCT_QUESTIONS, WordComparison, core

_OWN_SHARE = 0.7
"""A word is the entry's own if more than this share of its texts hold it. The others vary, and pass."""
_COMMONEST = 5000  # in the dictionary's counts
_FUNCTION_TAGS = tuple("uyeordcp")  # particles, interjections, pronouns, adverbs, conjunctions, prepositions


class Mismatch(NamedTuple):
    """A span of the query and one of the wording. One is None for a word that the other side merely lacks."""

    query: Span | None
    entry: Span | None


class _Word(NamedTuple):
    form: str
    span: Span
    value: str | None
    asks: set[str]  # the kinds of a question word
    qualifies: bool  # it is a noun before another, as 学生 is in 学生年卡

    @property
    def is_grammar(self) -> bool:
        return not (self.value or self.asks & DISTINCT_QUESTIONS or core(self.form.strip("不没")))

    @property
    def is_content(self) -> bool:
        frequency, tag = look_up(self.form)
        is_telling = frequency < _COMMONEST and not tag.startswith(_FUNCTION_TAGS)
        return not self.is_grammar and bool(self.value or self.asks or self.qualifies or is_telling)

    def is_in(self, text: EncodedText) -> bool:
        if self.value and text.text:
            return any(are_alike(self.value, each.key) for each in values(text.text))
        if self.asks and self.asks & question_kinds(text.text):
            return True
        return text.holds(self.form) or bool(core(self.form) and text.holds(core(self.form)))


def mismatch(comparison: WordComparison, lexicon: Lexicon) -> Mismatch | None:
    return next(filter(None, (rule(comparison, lexicon) for rule in RULES.values())), None)


def _other_words(comparison: WordComparison, lexicon: Lexicon) -> Mismatch | None:
    """Each side has a word that the other lacks. Beside an entry's only text, the query's alone is enough."""
    query, worded, texts = comparison
    (a, asked), (b, own) = _words(query.text, query.words), _words(worded.text, worded.words)
    ours = [word for word in asked if not any(map(word.is_in, texts))]
    if not ours:
        return None
    theirs = [w for w in own if not w.is_in(query) and sum(map(w.is_in, texts)) > _OWN_SHARE * len(texts)]
    same = {w.form for x in ours for y in theirs if are_synonyms(x.form, y.form, lexicon) for w in (x, y)}
    ours, theirs = ([word for word in words if word.form not in same] for words in (ours, theirs))
    # In another word's place even the commonest one counts, as 还 does for 借, and 上 for 下.
    for difference in differences(a, b) if ours and theirs else ():
        here, there = (
            [word for word in words if start <= word.span[0] < end]
            for words, (start, end) in zip((ours, theirs), difference.spans, strict=True)
        )
        meant = [[word for word in side if not word.is_grammar] for side in (here, there)]
        if here and there and (all(meant) or any(word.is_content for word in here + there)):
            named = meant[0] or here, meant[1] or there
            return Mismatch(*((side[0].span[0], side[-1].span[1]) for side in named))
    added, missing = (next((w.span for w in words if w.is_content), None) for words in (ours, theirs))
    return Mismatch(added, missing) if added and (missing or len(texts) == 1) else None


def _one_sided(comparison: WordComparison, find: Callable[[str], Sequence[Span]]) -> Mismatch | None:
    """The query has what no text of the entry has, or lacks what all of them have."""
    ours, theirs = (next(iter(find(each.text)), None) for each in comparison[:2])
    readable = (text.text for text in comparison.texts if text.text)
    is_apart = bool(ours) != bool(theirs) and all(bool(find(text)) != bool(ours) for text in readable)
    return Mismatch(ours, theirs) if is_apart else None


def _other_order(comparison: WordComparison, _: Lexicon) -> Mismatch | None:
    """Two nouns have changed places, and no text of the entry has them in the query's order."""
    query, worded, texts = comparison
    nouns = [word for word in dict.fromkeys(query.words.split()) if word in worded.text and _is_noun(word)]
    found = exchanged_words(nouns, query.text, worded.text, [each.text for each in texts])
    return Mismatch(*found) if found else None


def _is_noun(word: str) -> bool:
    """A word that the dictionary lacks most often is. So are pronouns and units, such as 美元."""
    return bool(core(word)) and look_up(word).tag[:1] in "nsjrq"


RULES: dict[str, Callable[[WordComparison, Lexicon], Mismatch | None]] = {
    "negation": lambda comparison, _: _one_sided(comparison, negation_spans),
    "passive": lambda comparison, _: _one_sided(comparison, passives),
    "order": _other_order,
    "words": _other_words,
}


@lru_cache(2**12)
def _words(text: str, spaced: str) -> tuple[Wording, list[_Word]]:
    """A value is one word, and so are two words that ask one thing, as 什么 and 时候 do."""
    spans = word_spans(text, spaced)
    text = text[: spans[-1][1]] if spans else ""  # as far as the encoder has read it
    numbers, edges = values(text), {edge for span in spans for edge in span}
    asking = [each for each in question_words(text) if edges.issuperset(each[:2])]
    cut, words = wording(text, [(*span, 1) for span in spans], [*numbers, *asking]), []
    spans = list(starmap(cut.span, pairwise(sorted(cut.cuts))))
    forms = [text[start:end] for start, end in spans]
    for span, form, following in zip(spans, forms, [*forms[1:], ""], strict=False):
        value = next((each.key for each in numbers if each[:2] == span), None)
        asks = set() if core(form) else question_kinds(form)
        words.append(_Word(form, span, value, asks, _is_noun(form) and _is_noun(following)))
    return cut, words
