"""Whether a query's word may stand for an entry's.

An FAQ often has no lexicon, and the encoder puts 绑定 as near to 解绑 as to any synonym,
so the words' make-up is asked too.
"""

import re
from collections.abc import Mapping
from itertools import product

import numpy as np

from letdgl.lexicon.lexicon import Lexicon
from letdgl.lexicon.replacement import Replacement, replacement
from letdgl.text.words.classes import are_of_one_series
from letdgl.text.words.dictionary import look_up

_KNOWN_ALIKE = ("the same value", "the same sense", "the same sound", "only grammar")
_UNDOING = re.compile("取消|[退撤销卸删关停离除断拆弃终]|解(?![决答释])")
"""The morphemes by which a verb undoes another's work."""
_OPPOSED = 1.5
_ANOTHER_ACT = 1.0
"""Where only the verb differs, it is what the customer wants done."""


def forms_to_encode(one: str, other: str) -> tuple[str, ...]:
    return (one, other, *kinds_of(one, other))


def weighed(
    one: str, other: str, lexicon: Lexicon, vectors: Mapping[str, np.ndarray], *, is_alone: bool
) -> Replacement:
    """`is_alone` says that the rest of the two texts agrees."""

    def compared(a: str, b: str) -> Replacement:
        return replacement(a, b, lexicon, float(vectors[a] @ vectors[b]))

    found = compared(one, other)
    if found.reason in _KNOWN_ALIKE:
        return found
    if found.log_odds < _OPPOSED and _are_opposed(one, other):
        return Replacement(_OPPOSED, "contrary words")
    if kinds := kinds_of(one, other):
        return max(found, compared(*kinds))
    if is_alone and _tag(one) == _tag(other) == "v" and one not in other and other not in one:
        return found._replace(log_odds=found.log_odds + _ANOTHER_ACT)
    return found


def _are_opposed(one: str, other: str) -> bool:
    if one.isascii() or other.isascii():
        return False
    is_undone = bool(_UNDOING.search(one)) != bool(_UNDOING.search(other)) and "v" in (_tag(one), _tag(other))
    own = product(set(one) - set(other), set(other) - set(one))
    return is_undone or any(are_of_one_series(*pair) for pair in own)


def kinds_of(one: str, other: str) -> tuple[str, ...]:
    """Gives what tells two nouns apart that share an end, as 车贷 and 房贷 do, or 水深 and 水温."""
    if is_noun(one) and is_noun(other) and not one.isascii():
        for size in range(min(len(one), len(other)) - 1, 0, -1):
            if one[-size:] == other[-size:]:
                return one[:-size], other[:-size]
            if one[:size] == other[:size]:
                return one[size:], other[size:]
    return ()


def undoes(word: str) -> bool:
    return _tag(word) == "v" and bool(_UNDOING.search(word))


def is_noun(word: str) -> bool:
    return _tag(word) in "nj"  # j is an abbreviation


def _tag(word: str) -> str:
    """A word that the dictionary lacks is most often a noun."""
    return look_up(word).tag[:1] or "n"
