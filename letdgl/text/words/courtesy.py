"""The greetings, thanks and filler around a question."""

import re
from typing import Literal

from letdgl.text.words.dictionary import Span, look_up, match_words, words_over

_YOU = "(?:[你您]们?|大家|各位)"
_VOCATIVE = "亲爱的|亲们?|亲亲|小二|朋友们|小[姐哥]{2}|大[神侠佬]们?|各位|大家"
# A title is courtesy only where it is greeted, asked or thanked. Alone it may be the subject: 律师，几点下班.
_ADDRESS = f"(?:{_VOCATIVE}|客服|老板|掌柜|店家|老师|医生|大夫|律师|师傅|同志|朋友|美女|帅哥)"
_SOFT = "[啊呀哈啦哦喔噢哟呢嘞咯]"
_BRIEFLY = "(?:一下下?|下(?![面载单午周雨架线班]|个[月星礼])|一声)"
_MATTER = "(?:一?[个件点些](?:小?问题|事[情儿]?))"
_ASK = "(?:问问?|咨询|请教|询问|打听|了解|确认)"
_GREETING = (
    f"(?:{_ADDRESS}?{_YOU}好(?:{_ADDRESS}(?=\\W))?|(?:早上|上午|中午|下午|晚上)好|{_ADDRESS}好(?=\\W|请)|哈[喽啰罗]|嗨|"
    "(?:hello|hi|hey)(?![a-z0-9]))"
)
_PRESENT = f"(?:{_YOU}|{_ADDRESS}|有人)?(?:在[吗么嘛]|在不在|在线吗)|有人吗"
_APOLOGY = (
    f"不好意思|[很真]?抱歉|对不起|(?:冒昧)?(?:打[扰搅]|麻烦|辛苦|劳烦){_YOU}?(?:{_BRIEFLY}了?|了)|"
    f"打扰{_YOU}|劳驾"
)
_THANKS = (
    f"(?:先|非常|十分|万分|太)?(?:谢谢|多谢|感谢|谢啦|谢了|拜托)(?:{_YOU}|{_ADDRESS})?了?|感激不尽|"
    "不胜感激|thanks|thank you|thx|3q"
)
_WOULD_LIKE = "(?:(?:我们?|本人)?(?:这边)?(?:就是|还|再)?(?:想要?|要))"
_LEAD_IN = (
    f"(?:{_WOULD_LIKE}|麻烦)?请问{_BRIEFLY}?(?:{_ADDRESS}(?=\\W)|大家|各位)?"
    f"|(?:{_WOULD_LIKE}|麻烦{_YOU}?|请|我)?(?:[向跟和]{_YOU})?(?:{_ASK}{_YOU}?(?:{_BRIEFLY}{_MATTER}?|"
    f"{_MATTER})|问问)"
    f"|{_WOULD_LIKE}(?:问|请教|知道)(?:{_YOU}|的是)?(?![题诊卷候答])"
    f"|我?有{_MATTER}(?:想要?|要|需要)?{_ASK}{_YOU}?{_BRIEFLY}?"
    f"|(?:请|麻烦|能不能|能否|可以){_YOU}?告诉我{_BRIEFLY}?|是这样的|请教|求助(?=\\W)|麻烦{_YOU}|"
    "(?:麻烦|请)(?=帮|给我)"
)
_PLEA = (
    "(?:挺|很|比较|有点|非常|特别)着?急的?|急急+|在线等|求解答|求指教|求告知|求帮忙|盼回?复|"
    f"(?:请|麻烦|希望){_YOU}?(?:尽快)?(?:回复|解答|告知|指教)我?{_BRIEFLY}?|"
    f"(?:能|可以|能不能|请|麻烦){_YOU}?帮(?:我|忙)看(?:看|{_BRIEFLY})[吗不么嘛]?"
)
_FILLER = f"{_VOCATIVE}|那个|那么|就是|嗯+|呃+|额|哦+|喂|哎|唉|好的|对了|另外|还有|急|求助|求解|哈哈+|呵呵"

_OPENING = re.compile(f"(?:(?P<greeting>{_GREETING}|{_APOLOGY}|{_THANKS})|{_PRESENT}|{_LEAD_IN}){_SOFT}?")
_CLOSING = re.compile(f"(?:{_THANKS}|(?:麻烦|辛苦|打扰){_YOU}?了|{_PLEA}){_SOFT}?$")
_CLAUSE = re.compile(f"(?:{_FILLER}|{_PLEA}){_SOFT}?")
_PARTICLE = re.compile("(?<=\\w\\w)[啊呀哈啦哦哟呢嘞]{1,20}$")
_PAUSES = " ,，.。!！?？~～、;；:：…"
_PAUSE = re.compile(f"[{_PAUSES}]*")
_TO_A_PAUSE = re.compile(f"[^{_PAUSES}]{{0,100}}")
# Beside these a polite word is what the text is about, as in 谢谢用英语怎么说.
_QUOTED_BEFORE = re.compile(
    "[吗么嘛不用的是和与了]|这[个句首两]|怎么[说写读拼回翻]|什么意思|歌|[英日韩法德俄粤泰][语文]|翻译"
)
_QUOTED_AFTER = re.compile(
    "(?:[说叫放唱听写读首句声要会不很太最]|翻译|回复|回答|表示|表达|如何|怎么|怎样|就是|还是|[语文]的?)$"
)
_SHORTEST_QUESTION = 2
_SHORTEST_WITHOUT_A_PAUSE = 4
_LONGEST_CLOSING = 16


def courtesy_spans(normalised: str) -> list[Span]:
    """What opens and what closes the text, with its punctuation. A text that is all courtesy has none."""
    start = _end_of_opening(normalised)
    end = _start_of_closing(normalised, start)
    if sum(map(str.isalnum, normalised[start:end])) < _SHORTEST_QUESTION:
        return []
    return [(p, q) for p, q in ((0, start), (end, len(normalised))) if p < q]


def core_span(normalised: str) -> Span:
    """Gives where the text lies between its courtesy, without the punctuation at either end."""
    start, end = 0, len(normalised)
    for p, q in courtesy_spans(normalised):
        start, end = (q, end) if p == 0 else (start, p)
    core = normalised[start:end].rstrip(_PAUSES)
    end = start + len(core)
    start = end - len(core.lstrip(_PAUSES.replace(".", "")))  # .5 and .net begin with their dot
    return (start, end) if start < end else (0, len(normalised))


def _end_of_opening(text: str) -> int:
    done = 0
    while True:
        start = _past(_PAUSE, text, done)
        clause_end = _past(_TO_A_PAUSE, text, start)
        opening = match_words(_OPENING, text, start)
        if _CLAUSE.fullmatch(text, start, clause_end):
            end = clause_end
        elif opening and _opens(text, opening, clause_end):
            end = opening.end()
        elif (address := re.match(_FILLER, text[start:clause_end])) and match_words(
            _OPENING, text, start + address.end()
        ):
            end = start + address.end()
        else:
            return done
        done = _past(_PAUSE, text, end)


def _opens(text: str, opening: re.Match[str], clause_end: int) -> bool:
    end = opening.end()
    if end >= clause_end or _OPENING.match(text, end):
        return True
    if not opening["greeting"]:
        return True
    if clause_end - end < _SHORTEST_WITHOUT_A_PAUSE or _QUOTED_BEFORE.match(text, end):
        return False
    # 你好漂亮 praises, 你好像 compares, and 感谢信 is a letter.
    last, following = words_over(text, end - 1, end)[0], words_over(text, end, end + 1)[0]
    is_joined = last[1] > end or look_up(text[end - 1 : end + 1]).frequency > look_up(text[end]).frequency / 3
    return not is_joined and look_up(text[slice(*following)]).tag != "a"


def _start_of_closing(text: str, start: int) -> int:
    done = len(text)
    while True:
        end = len(text[:done].rstrip(_PAUSES))
        tail = max(end - _LONGEST_CLOSING, start)
        clause_start = max(text.rfind(pause, tail, end) for pause in _PAUSES) + 1
        closing = _CLOSING.search(text, tail, end)
        if (
            clause_start > start
            and _CLAUSE.fullmatch(text, clause_start, end)
            and text[clause_start - 1] != " "
        ):
            cut = clause_start
        elif closing and _closes(text, closing, start, clause_start):
            cut = closing.start()
        elif (particle := _PARTICLE.search(text, tail, end)) and _stands_alone(text, particle.start()):
            cut = particle.start()
        else:
            return done
        done = max(len(text[:cut].rstrip(_PAUSES)), start)


def _closes(text: str, closing: re.Match[str], start: int, clause_start: int) -> bool:
    if closing.start() in (start, clause_start):
        return True
    before = text[max(start, clause_start) : closing.start()]
    # 太麻烦了 and 呼吸很急 describe something.
    is_description = closing[0].startswith(("麻烦了", "辛苦了", "打扰了")) or "急" in closing[0][1:]
    if is_description and not re.search("[吗呢么办啊呀]$|谢$", before):
        return False
    is_asked = before.endswith(("怎么说", "怎么写", "怎么读"))
    return len(before) >= _SHORTEST_WITHOUT_A_PAUSE and (is_asked or not _QUOTED_AFTER.search(before))


def _stands_alone(text: str, position: int) -> bool:
    """Tells whether a particle is a word, and not the end of one, as in 毛呢 and 娃哈哈."""
    ((start, _),) = words_over(text, position, position + 1)
    return start == position or look_up(text[start : position + 1]).tag in ("r", "y", "l")


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def kind_of_courtesy(normalised: str) -> Literal["greeting", "thanks"] | None:
    """Tells what a text is that holds nothing but courtesy."""
    if any(map(str.isalnum, normalised[_end_of_opening(normalised) :])):
        return None
    if re.search(_THANKS, normalised):
        return "thanks"
    return "greeting" if re.search(f"{_GREETING}|{_PRESENT}", normalised) else None
