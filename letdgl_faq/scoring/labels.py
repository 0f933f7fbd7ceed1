"""How a menu names an entry: by its question, and by what sets it apart from others with that question."""

import re
from collections import defaultdict
from collections.abc import Sequence

from letdgl.tables.formats import column_names as names
from letdgl_faq.sheets.entries import FaqEntry

_MENU = re.compile("菜单名称?|menulabel")
_LONGEST_DETAIL = 30


def labels_of(entries: Sequence[FaqEntry]) -> list[str]:
    """No two are equal, and each is one line."""
    labels, sharing = [_line(entry.wordings[0]) for entry in entries], defaultdict(list)
    for position, label in enumerate(labels):
        sharing[label.rstrip("?？")].append(position)
    for positions in (each for each in sharing.values() if len(each) > 1):
        for position, detail in zip(positions, _details([entries[at] for at in positions]), strict=True):
            labels[position] += f"（{detail}）"
    return labels


def _details(entries: Sequence[FaqEntry]) -> list[str]:
    """Takes the column for the menu, or else the start of the answers. Any other may be private."""
    named = (name for name in entries[0].extra if names.has_name(name, _MENU))
    columns = [[_line(each.extra.get(name, ""))[:_LONGEST_DETAIL] for each in entries] for name in named]
    starts = [_line(each.answer or "")[:_LONGEST_DETAIL] for each in entries]
    numbered = [f"{number} {start}".strip() for number, start in enumerate(starts, 1)]
    return next(each for each in (*columns, starts, numbered) if len(set(each) - {""}) == len(entries))


def _line(text: str) -> str:
    return " ".join(text.split())
