"""The closed classes of Chinese, which a lexicon of content words and a sentence encoder both blur."""

import re

from letdgl.text.words.dictionary import NAME_TAGS, find_words, likeliest_cut, look_up, words_over
from letdgl.text.words.values import Value

SURNAMES = (
    "王汪李黎厉张章刘柳陈杨阳黄赵吴武伍周邹徐许孙胡朱祝高林蔺何贺郭马罗骆梁宋郑谢解韩唐汤冯于余俞虞董萧"
    "肖程成曹袁原邓傅付符"
    "沈申曾彭吕苏卢鲁陆路蒋江姜蔡贾丁魏卫韦薛叶阎严颜闫潘杜戴代夏钟田任范樊方石史施姚谭廖熊金靳郝孔白崔"
    "康毛邱秦顾侯邵孟龙万段雷钱尹殷易常乔赖龚"
)

_QUESTIONS = re.compile(
    "(?P<why>因?为什么|为啥|为何|怎么回事|咋回事|怎么了|什么原因|干嘛)"
    "|(?P<when>什么时候|啥时[候间]?|何时|几时|几点|哪天|多久|多长时间|几天)"
    "|(?P<where>哪里|哪儿|何处|什么地方|在哪(?![个些种]))"
    "|(?P<how>怎么办|咋办|怎么样?|怎样|如何|咋)"
    "|(?P<amount>多少|多大)"
    "|(?P<who>谁|哪位)"
    "|(?P<what>什么|啥|哪[些个种款家]?|何)"
    "|(?P<whether>吗|是否|能否|可否)"
)
_A_NOT_A = re.compile(r"(?P<whether>(\w)[不没]\2)")  # it may split a word, as in 漂不漂亮
_GRAMMAR = re.compile(
    "(?:可以|能够|应该|应当|需要|一下|一个|这个|那个|这种|非常|"
    "[的地得了着过吧呢啊呀嘛么是有在能可会要应该就才都还也又很太"
    f"这那个些和与跟及或把给帮请我]|{_QUESTIONS.pattern}|(?P<verb>\\w)[不没](?P=verb))*"
)
# One member of a series excludes the others, however alike their contexts are.
_SERIES = """
    甲乙丙丁戊 东西南北中 上下左右前后内外中 春夏秋冬 今明昨去前后本下上 早午晚夜 早中晚末 大中小 高中低
    初中高 红橙黄绿青蓝紫黑白灰粉棕金银 年季月周日 省市县区镇村 我你他 我你她 父母子女 爸妈 男女 公母 公私
    阴阳 正负 单双 首末 新旧 长短 鼠牛虎兔龙蛇马羊猴鸡狗猪 心肝脾肺肾胃肠胆脑
    头眼耳鼻口牙喉颈肩胸腰背腹手腿脚 水电气 买卖 存取 借还 收付 收发 进出 入出 开关 升降 增减 加减乘除 涨跌
    冷热 一二三四五六日 一二三四五六天
"""
_SERIES_OF = {
    member: frozenset(index for index, series in enumerate(_SERIES.split()) if member in series)
    for member in "".join(_SERIES.split())
}
_CODE = re.compile("[a-z]{1,3}|[ⅰ-ⅻ]")
_NOT_A_NAME_FROM = 2000
"""The dictionary tags many everyday words as people's names."""


def question_kinds(words: str) -> set[str]:
    """Gives what the words ask for: why, when, where, how, amount, who, what or whether."""
    return {found.key for found in question_words(words)}


def question_words(text: str) -> list[Value]:
    """Gives their spans, each with its kind as the key."""
    found = [each for each in find_words(_QUESTIONS, text) if len(each[0]) > 1 or _asks(text, each.start())]
    return sorted(Value(*each.span(), str(each.lastgroup)) for each in (*found, *_A_NOT_A.finditer(text)))


def _asks(text: str, position: int) -> bool:
    """Tells whether a single character asks, which it does not in 吗啡, 任何, 哪怕 and 哪吒."""
    ((start, end),) = words_over(text, position, position + 1)
    if text[position] == "吗":
        return end == position + 1
    if text[position] == "何" and start < position:
        return False
    return end - start == 1 or look_up(text[start:end]).tag not in (*NAME_TAGS, "c")


def without_grammar(words: str) -> str:
    """Gives what is left when particles, modal verbs, question words and the like are taken out."""
    plain = words
    for start, end, _ in question_words(words):
        plain = plain[:start] + "的" * (end - start) + plain[end:]
    kept = (plain[start:end] for start, end in likeliest_cut(plain)[1])
    return "".join(word for word in kept if not _GRAMMAR.fullmatch(word))


def are_of_one_series(one: str, other: str) -> bool:
    """Tells whether two words are of one series, as 甲 and 乙 are, or the letters of two models."""
    if _CODE.fullmatch(one) and _CODE.fullmatch(other):
        return one != other
    return one != other and not _SERIES_OF.get(one, frozenset()).isdisjoint(_SERIES_OF.get(other, ()))


def is_name(word: str) -> bool:
    """Tells whether a word names a person, place, firm or product, by the dictionary and the surnames."""
    frequency, tag = look_up(word)
    if tag.startswith("nr"):
        return frequency < _NOT_A_NAME_FROM and (word[0] in SURNAMES or tag == "nrt")
    return tag in NAME_TAGS or (not tag and len(word) in (2, 3) and word[0] in SURNAMES)
