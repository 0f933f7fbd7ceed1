"""Words that have changed places around what relates them, as in 北京到上海 and 上海到北京."""

import re
from collections.abc import Collection

from letdgl.text.words.dictionary import Span, likeliest_cut

_SYMMETRIC = re.compile("[和与跟同及或是离距、,，/&]|以及|或者|或是|还是|就是|不是|是不是|是否|距离|相距")
_VERSUS = re.compile("(?<![a-z])vs(?![a-z])")
_ASKS_A_DISTANCE = re.compile("多远|距离|(?:多少|几)个?(?:公里|千米)")
_LONGEST_LINK, _LONGEST_SIDE = 4, 8


def is_symmetric(link: str, text: str) -> bool:
    """Tells whether the link's two sides may change places. A route is as long in either direction."""
    if _VERSUS.search(link) or _ASKS_A_DISTANCE.search(text):
        return True
    # By words, or 同意 and 离开 would join their sides as 同 and 离 do.
    return any(_SYMMETRIC.fullmatch(link[start:end]) for start, end in likeliest_cut(link)[1])


def exchanged_roles(text: str, other: str, cuts: Collection[int]) -> list[Span]:
    """Gives the stretches of a text that the other has the opposite way round. Words end at the `cuts`."""
    found, ordered = set(), sorted(cuts)
    for left in ordered:
        for right in (cut for cut in ordered if left < cut <= left + _LONGEST_LINK):
            link = text[left:right]
            starts = (cut for cut in ordered if left - _LONGEST_SIDE <= cut < left)
            for start in (each for each in starts if link + text[each:left] in other):
                for end in (cut for cut in ordered if right < cut <= right + _LONGEST_SIDE):
                    is_reversed = text[right:end] + link + text[start:left] in other
                    if is_reversed and text[start:end] not in other:
                        found.add(((start, left), (right, end), is_symmetric(link, text)))
    if any(is_harmless for *_, is_harmless in found):
        return []
    return sorted({span for *spans, _ in found for span in spans})


def is_done_to(text: str, other: str, cuts: Collection[int]) -> bool:
    """Tells whether a passive's doer is the object of the same verb elsewhere: 被同事骗 and 骗了同事."""
    start = text.find("被") + 1
    ends = (cut for cut in cuts if start < cut <= min(start + _LONGEST_SIDE, len(text) - 1))
    return bool(start and "被" not in other) and any(
        text[end : end + size] + aspect + text[start:end] in other
        for end in ends
        for size in (1, 2)
        for aspect in ("", "了", "过")
    )
