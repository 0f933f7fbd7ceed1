"""Words that have changed places around what relates them, as in 北京到上海 and 上海到北京."""

import re
from collections.abc import Collection, Sequence
from itertools import combinations

from letdgl.text.words.dictionary import Span, find_words, likeliest_cut, look_up, words_over

_SYMMETRIC = re.compile("[和与跟同及或是离距、,，/&]|以及|或者|或是|还是|就是|不是|是不是|是否|距离|相距")
_VERSUS = re.compile("(?<![a-z])vs(?![a-z])")
_ASKS_A_DISTANCE = re.compile("多远|距离|(?:多少|几)个?(?:公里|千米)")
_ROUTE, _DIRECTED = re.compile("[到至去飞]"), re.compile("[到至去飞转换改比给成]")
# The dictionary's tags do not tell these from 被盗 and 被骗.
_NO_PASSIVES = ("被子", "被套", "被单", "被罩", "被褥", "被窝", "被芯", "被告", "被告人", "被动", "被保险人")
_LONGEST_LINK, _LONGEST_SIDE = 4, 8


def is_symmetric(link: str, text: str) -> bool:
    """Tells whether the link's two sides may change places. A route is as long in either direction."""
    if _VERSUS.search(link) or (_has_verb(link, _ROUTE) and any(find_words(_ASKS_A_DISTANCE, text))):
        return True
    # By words, or 同意 and 离开 would join their sides as 同 and 离 do.
    return any(_SYMMETRIC.fullmatch(link[start:end]) for start, end in likeliest_cut(link)[1])


def has_direction(link: str) -> bool:
    """Tells whether the link leads from one side to the other, as 换成 does and 成都 does not."""
    return _has_verb(link, _DIRECTED)


def measure_asked(text: str) -> re.Match[str] | None:
    """Finds a question of how much, which is 多 before an adjective or 几 before a measure word."""
    found = re.finditer("[多几](?=(.))", text)
    return next((each for each in found if each[0] + look_up(each[1]).tag in ("多a", "几q")), None)


def measures_a_route(text: str) -> bool:
    """Tells whether it asks a route's length, time or fare, which are mostly the same both ways."""
    return bool(measure_asked(text)) and _has_verb(text, _ROUTE) and not compares(text)


def compares(text: str) -> bool:
    """Tells whether the text holds 比 as a word, unlike that of 比赛."""
    return any(text[start:end] == "比" for start, end in likeliest_cut(text)[1])


def passives(text: str) -> list[Span]:
    """Gives each 被 that marks a passive, unlike that of 被子 and 羽绒被."""
    found = []
    for at in (each.start() for each in re.finditer("被", text)):
        ((start, end),) = words_over(text, at, at + 1)
        if start == at and (end == at + 1 or text[start:end] not in _NO_PASSIVES):
            found.append((at, at + 1))
    return found


def _has_verb(link: str, characters: re.Pattern[str]) -> bool:
    words = (link[start:end] for start, end in likeliest_cut(link)[1])
    return any(
        characters.search(word) and (len(word) == 1 or look_up(word).tag[:1] in "vp") for word in words
    )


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


def exchanged_words(
    words: Sequence[str], text: str, other: str, accepted: Sequence[str]
) -> tuple[Span, Span] | None:
    """Finds two of a text's `words` that a freer rewording has the other way round, and gives their spans.

    They stand around the same link, or around links with a direction. The order of an `accepted` text passes.
    """
    for first, second in combinations(words, 2):
        ours, theirs = _link(text, first, second), _link(other, second, first)
        is_reversed = ours and (ours == theirs or (has_direction(ours) and has_direction(theirs)))
        if is_reversed and not (
            is_symmetric(ours, text) or any(_link(each, first, second) for each in accepted)
        ):
            starts = text.find(first), other.find(second)
            return (starts[0], starts[0] + len(first)), (starts[1], starts[1] + len(second))
    return None


def _link(text: str, first: str, second: str) -> str:
    between, found, _ = text.partition(first)[2].partition(second)
    return between if found else ""


def is_done_to(text: str, other: str, cuts: Collection[int]) -> bool:
    """Tells whether a passive's doer is the object of the same verb elsewhere: 被同事骗 and 骗了同事."""
    start = next((end for _, end in passives(text)), 0)
    ends = (cut for cut in cuts if start < cut <= min(start + _LONGEST_SIDE, len(text) - 1))
    return bool(start and not passives(other)) and any(
        text[end : end + size] + aspect + text[start:end] in other
        for end in ends
        for size in (1, 2)
        for aspect in ("", "了", "过")
    )
