"""The negations in a text. 非常, 无线 and 未来 hold none, and neither does a question such as 能不能."""

import re

from letdgl.text.words.dictionary import NAME_TAGS, Span, look_up, words_over

_NEGATOR = re.compile("[不没别未无非勿甭]")
_QUESTION = re.compile(
    r"(\w{1,3})[不没]\1"  # 能不能, 可以不可以
    r"|(\w)\w{0,8}[,，]?(?:还是|或者?)[不没]有?(?:\2|\b)"  # 去还是不去, but not 还是没收到
    r"|(?<=\w)(?:不|没|(?<=[了过])没有)(?=[啊呀呢]?(?:\W|$))"  # 能用不, 到了没有
    r"|[不没](?=[,，.。!！;；])"  # 不，要退款 replies, and denies nothing after it
    r"|不得不"
)
# The words that hold a negating character, and whose meaning is not that of a denial.
_SET_PHRASES = re.compile(
    "不错|不过|不仅|不但|不管|不论|不然|不少|不久|不断|不如|不妨|不禁|不愧|不料|不止|不只|不光|不锈|"
    "不动产|不好意思|不小心|不客气|"
    "差不多|对不起|了不起|怪不得|恨不得|巴不得|说不定|要不|动不动|时不时|没准|没收|[淹沉埋出吞]没|"
    "无论|无线|无聊|无奈|无数|无比|无非|无疑|无限|无语|无耻|无辜|无花果|无所谓|无人机|无名指|未来|未免|"
    "未必|未婚[妻夫]|"
    "非常|非得|非要|非凡|非典|除非|莫非|是非"
)
_ADVERBS_BEFORE = "尚并从还暂毫绝请切"


def negation_spans(normalised: str) -> list[Span]:
    """Gives the negating characters, in order."""
    found = [match.span() for match in _NEGATOR.finditer(normalised)]
    if not found:
        return []
    exempt = {
        position
        for pattern in (_QUESTION, _SET_PHRASES)
        for match in pattern.finditer(normalised)
        for position in range(*match.span())
        if pattern is _QUESTION or _is_whole(normalised, *match.span())
    }
    return [span for span in found if span[0] not in exempt and _negates(normalised, span[0])]


def _is_whole(text: str, start: int, end: int) -> bool:
    """Tells whether a phrase is whole words, unlike 没收 in 没收到 and 要不 in 需要不同."""
    if text.startswith("没收到", start):
        return False
    words = words_over(text, start, end)
    return words[0][0] == start and (len(words) == 1 or words[-1][1] == end)


def _negates(text: str, position: int) -> bool:
    if text[position] in "不没":
        return True
    ((start, end),) = words_over(text, position, position + 1)
    if end - start == 1:
        return True
    if text[position] == "别":
        return text[start:end] in ("别再", "别动", "别管", "别忘了", "千万别")
    is_prefix = start == position or text[position - 1] in _ADVERBS_BEFORE
    return is_prefix and look_up(text[start:end]).tag not in NAME_TAGS
