"""The values in a text: numbers with their sign and unit, however they are written, and symbols."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from letdgl.text.words.dictionary import NAME_TAGS, look_up, words_over

_PAUSE_AFTER_A_NO = re.compile(r"(?<=[不没])[,，.。!！;；]\W*(?=\w)")  # 不，要退款 is not 不要退款


class Value(NamedTuple):
    start: int
    end: int
    key: str  # one spelling for all ways to write it: -5度 for 零下五度 and for -5℃


_PLAIN = str.maketrans("＋－−﹣＜＞＝％＃＊／．：（）￥＄⩽⩾≦≧", "+---<>=%#*/.:()¥$≤≥≤≥")
_DIGIT_OF = str.maketrans("零〇一幺二两三四五六七八九壹贰叁肆伍陆柒捌玖", "0011223456789123456789")
_DIGITS = "零〇一幺二两三四五六七八九壹贰叁肆伍陆柒捌玖"
_POWERS = "十百千万亿拾佰仟"
_LONGEST_NUMERAL = 16
_COMPARISONS = {">=": "≥", "<=": "≤", "大于等于": "≥", "小于等于": "≤", "大于": ">", "小于": "<"}
_PER = {"百": "%", "千": "‰", "万": "‱"}
# The first of each group stands for the others.
_UNIT_GROUPS = """
    元/块钱/元钱 度/℃/°c/°/摄氏度 公斤/千克/kg 毫克/mg 毫升/ml 公里/千米/km 厘米/公分/cm 毫米/mm
    小时/个小时/个钟头 周/星期/个星期/个礼拜 平米/平方米/平方 点/点钟 分钟 秒/秒钟 个月 个工作日 周岁 周年
    年级 美元 港币 欧元 日元 千瓦 % ‰ ‱
"""
_COUNTERS = (
    "年月日号天岁分毛折倍米克斤吨升寸码瓦个次片粒颗袋包盒瓶支件张条只本台辆位名人口份笔单期级层楼栋室线"
    "路站届集季章页代针餐遍种套间星块"
)
_UNITS = {unit: group.split("/")[0] for group in _UNIT_GROUPS.split() for unit in group.split("/")}
_UNITS |= {counter: counter for counter in _COUNTERS}
_PLAIN_UNITS = {"", *_UNITS.values()} - set(_PER.values())
_OF_DATES = ("月", "日", "号", "点", "分")
# The dictionary calls these numbers, and they mostly count nothing.
_IDIOMS = re.compile(
    "十分(?![钟之])|(?<![第午晨上到])一点(?![半钟0-9零一二三四五十])|一块(?!钱)|一度(?!电)|一路|一线"
)
_NO_NUMBER_ALONE = "幺壹贰叁肆伍陆柒捌玖拾"
_ORDINAL = re.compile("(?:第|周|星期|礼拜|初|高|大|双)$")
_NUMERAL_TAGS = ("m", "mq", "t")

_POWER = f"(?:(?!千[克米瓦])[{_POWERS}])"
_ARABIC = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)*"
_CHINESE = f"[{_DIGITS}十拾](?:[{_DIGITS}]|{_POWER})*(?:点[{_DIGITS}]++(?![十分刻点])[万亿]?)?"
_VALUE = re.compile(
    rf"""
    (?:(?P<comparison>[<>]=?|[≤≥]|[大小]于(?:等于)?)\ ?)?
    (?P<sign>零下|负|(?<![-0-9a-z年月日号点])-(?=[0-9]))?
    (?:(?P<per>[百千万])分之)?
    (?P<number>{_ARABIC}(?:{_POWER}+(?:[0-9]+{_POWER}+)*(?:[0-9]{{1,4}}(?![0-9.]))?)?|{_CHINESE})
    (?:\ ?(?P<unit>{"|".join(sorted(_UNITS, key=len, reverse=True))})(?!(?<=[a-z])[a-z]))?
    |(?P<symbol>
        \++ | [<>]=? | [≤≥≠=±×÷√%‰$¥€£↑↓]
        | (?<=[a-z0-9])\# | (?<=\()-+(?=\)) | (?<=[a-z])-(?![-a-z0-9\ ]) | (?<=[0-9])[-~～*/:^](?=[0-9])
        | (?<=[\u4e00-\u9fff])-(?=是|号|和|[?？]?$)
    )
    """,
    re.VERBOSE,
)
# cn2an reads neither 一点五万 nor 3万5000.
_DECIMAL_WITH_A_POWER = re.compile("(.+点.+)([万亿])")
_POWER_WITH_A_REST = re.compile(f"(.+[{_POWERS}])([0-9]{{2,}})")
_MAY_HOLD_ONE = re.compile(rf"[-0-9{_DIGITS}十拾+<>≤≥≠=±×÷√%‰$¥€£↑↓#]")
# Runs of these are decoration, as in ==== and >_<.
_DECORATION = re.compile(r"={2,}|[<>]{2,}|[<>=][_.﹏]+[<>=]|[-=]+>|<-(?![0-9])")
_SYMBOLS = _COMPARISONS | {"~": "-", "～": "-", "*": "×"}


def values(normalised: str) -> list[Value]:
    """Finds the values in order. A numeral inside another word, as in 一下, 万一 and 四川, is none."""
    text = normalised.translate(_PLAIN)
    if not _MAY_HOLD_ONE.search(text):
        return []
    text = _DECORATION.sub(lambda found: " " * len(found[0]), text)
    found = []
    for match in _VALUE.finditer(text):
        if symbol := match["symbol"]:
            found.append(Value(*match.span(), _SYMBOLS.get(symbol, symbol)))
        elif value := _number(text, match):
            found.append(value)
    return found


def are_alike(key: str, other: str) -> bool:
    """Tells whether two values are equal, or the same number where one leaves its unit out."""
    if key == other:
        return True
    shorter, longer = sorted((key.removesuffix("个"), other.removesuffix("个")), key=len)
    return shorter[-1:].isdigit() and longer.startswith(shorter) and longer[len(shorter) :] in _PLAIN_UNITS


def exact_key(normalised: str) -> str:
    """Gives one key to texts that differ only in spaces, idle punctuation and how values are written."""
    pieces, done = [], 0
    for start, end, key in values(normalised):
        # The marks keep 3 1.5 apart from 31.5.
        pieces += [_meaningful(normalised[done:start]), f"\n{key}\n"]
        done = end
    return "".join([*pieces, _meaningful(normalised[done:])]) or normalised.replace(" ", "")


def is_meaningful(character: str) -> bool:
    """Letters, digits and pictures are, also outside a value."""
    return character.isalnum() or unicodedata.category(character) in ("So", "Mn")


def _meaningful(text: str) -> str:
    return "\n".join("".join(filter(is_meaningful, part)) for part in _PAUSE_AFTER_A_NO.split(text))


def _number(text: str, match: re.Match[str]) -> Value | None:
    written, (start, end) = match["number"], match.span()
    unit = _UNITS.get(match["unit"], "")
    if unit and not _is_unit(text, match):
        unit, end = "", match.end("number")
    if unit == "块" and not _is_a_thing(text, end):
        unit = "元"
    sign = "-" if match["sign"] else ""
    if match["sign"] == "负" and words_over(text, at := match.start("sign"), at + 1)[0][0] < at:
        sign, start = "", at + 1  # it ends another word, as in 自负30%
    is_marked = start < match.start("number")
    if not (written[0].isdigit() or is_marked or _counts(text, match.span("number"), end)):
        return None
    amount = _amount(written, unit)
    if amount is None:
        return None
    if unit == "号" and text[:start].endswith("月"):
        unit = "日"
    comparison, per = match["comparison"] or "", _PER.get(match["per"], "")
    return Value(start, end, _COMPARISONS.get(comparison, comparison) + sign + amount + per + unit)


def _is_a_thing(text: str, start: int) -> bool:
    """Tells whether a noun begins here, which makes 块 a counter, as in 两块电池."""
    words = words_over(text, start, start + 1)
    return bool(words) and look_up(text[start : words[0][1]]).tag.startswith("n")


def _is_unit(text: str, match: re.Match[str]) -> bool:
    """A character is no unit when it starts another word, as 支 does in 6支付."""
    start, end = match.span("unit")
    if end - start > 1 or end == len(text):
        return True
    alone, joined = look_up(text[start:end]), look_up(text[start : end + 1])
    return (
        not joined.frequency
        or match["unit"] in "年月日号天岁个元度"
        or joined.frequency * 30 < alone.frequency
    )


def _counts(text: str, numeral: tuple[int, int], end: int) -> bool:
    """Tells whether a Chinese numeral stands for a number. With its unit, it reaches to `end`."""
    start, numeral_end = numeral
    if numeral_end - start > _LONGEST_NUMERAL:
        return True
    if _is_idiom(text, numeral, end) or text[start:numeral_end] in _NO_NUMBER_ALONE:
        return False
    has_unit = end > numeral_end
    if (has_unit or "点" in text[start:numeral_end]) and numeral_end - start > 1:
        return True
    words = words_over(text, start, numeral_end)
    first, last = words[0][0], words[-1][1]
    is_ordinal = _ORDINAL.search(text, max(start - 2, 0), start) is not None
    if first < start:
        return is_ordinal and last <= end
    if text[start:numeral_end] == "一" and not has_unit:
        return False
    if last == numeral_end:
        return True
    # The dictionary has 三天 and 三号楼 as words, and 三星 and 三只手 too.
    tag = look_up(text[words[-1][0] : last]).tag
    if last > end:
        return has_unit and (tag in _NUMERAL_TAGS or text[numeral_end] == "号")
    return has_unit and tag not in NAME_TAGS


def _is_idiom(text: str, numeral: tuple[int, int], end: int) -> bool:
    """A digit after 一点 makes it a decimal, as in 一点八米, unless it starts a word, as in 一点八卦."""
    start, numeral_end = numeral
    if not (idiom := _IDIOMS.match(text, start)):
        return False
    return numeral_end <= idiom.end() or words_over(text, numeral_end - 1, numeral_end)[-1][1] > end


def _amount(written: str, unit: str) -> str | None:
    """Gives the number in digits. None for characters that spell no number."""
    digits = written.replace(",", "").replace("点", ".").translate(_DIGIT_OF)
    if not digits.isascii():
        return _with_powers(written.replace(",", ""))
    if len(written) == 2 and not written.isascii() and written[0] not in "零〇":
        return "-".join(digits) if unit else None  # 两三天, and 五一
    # Zeros count in a code or a version: 007, 1.10.
    if unit in _OF_DATES and len(digits) == 2:
        return digits.removeprefix("0")
    return digits.rstrip("0").rstrip(".") if unit and digits.count(".") == 1 else digits


def _with_powers(written: str) -> str | None:
    from cn2an import cn2an

    if len(written) > _LONGEST_NUMERAL:
        return None
    try:
        if found := _DECIMAL_WITH_A_POWER.fullmatch(written):
            amount = Decimal(str(cn2an(found[1], "smart"))) * Decimal(cn2an(f"一{found[2]}"))
        elif found := _POWER_WITH_A_REST.fullmatch(written):
            amount = Decimal(str(cn2an(found[1], "smart"))) + int(found[2])
        else:
            amount = Decimal(str(cn2an(written, "smart")))
        return f"{amount.normalize():f}"
    except (ValueError, KeyError, IndexError):
        return None
