"""A workbook's numbers and dates as its cells show them."""

import datetime
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from xlfmt import format_value

# A workbook gives these formats by number alone, and each language's Excel has its own. These are Chinese.
_BUILT_IN = {
    14: "yyyy/m/d",
    22: "yyyy/m/d h:mm",
    30: "m-d-yy",
    31: 'yyyy"年"m"月"d"日"',
    **dict.fromkeys([27, 36, 50, 52, 57], 'yyyy"年"m"月"'),
    **dict.fromkeys([28, 29, 51, 53, 54, 58], 'm"月"d"日"'),
    32: 'h"时"mm"分"',
    33: 'h"时"mm"分"ss"秒"',
    **dict.fromkeys([34, 55], '上午/下午h"时"mm"分"'),
    **dict.fromkeys([35, 56], '上午/下午h"时"mm"分"ss"秒"'),
}
# These ask for the system's long date and time.
_SYSTEM = {"[$-F800]": _BUILT_IN[31], "[$-x-sysdate]": _BUILT_IN[31], "[$-F400]": "h:mm:ss"}
_CHINESE_DAYS = dict(zip(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"], "一二三四五六日", strict=True))


@dataclass(frozen=True)
class Formatted:
    """A value whose cell shows another text, such as 0.05 shown as 5%."""

    value: Any
    number_format: str
    text: str

    def __str__(self) -> str:
        return self.text


@lru_cache(maxsize=4096, typed=True)
def as_shown(value: Any, format_id: int, number_format: str) -> Any:
    """Gives the value itself if that is what its cell shows, or else a `Formatted`."""
    number_format = _BUILT_IN.get(format_id, number_format)
    if isinstance(value, float):
        value = int(value) if value.is_integer() else float(f"{value:.15g}")  # Excel keeps 15 digits
    if isinstance(value, str | bool) or number_format.lower() in ("general", "@"):
        return value
    try:
        text = _format(value, number_format).strip()
    except (ArithmeticError, ValueError):  # out of the format's range, where Excel shows ####
        return value
    return value if text == str(value) else Formatted(value, number_format, text)


def _format(value: Any, code: str) -> str:
    """Format with xlfmt, which knows only English days and halves of the day."""
    if isinstance(value, datetime.timedelta):
        value /= datetime.timedelta(days=1)
    code = next((system for mark, system in _SYSTEM.items() if code.startswith(mark)), code)
    code = re.sub(r"\[\$-\w+\]", "", code)  # names a language, and shows nothing
    english = code.replace("上午/下午", "AM/PM").replace("aaaa", '"星期"ddd').replace("aaa", "ddd")
    text = str(format_value(value, english))
    if english != code:
        for name, chinese in (_CHINESE_DAYS | {"AM": "上午", "PM": "下午"}).items():
            text = text.replace(name, chinese)
    return text
