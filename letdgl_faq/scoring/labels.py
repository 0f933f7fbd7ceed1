"""How a menu names an entry: by its question, and by what sets it apart from others with that question."""

from collections import defaultdict
from collections.abc import Sequence

from letdgl.tables.formats import column_names as names
from letdgl_faq.sheets.entries import FaqEntry

_LONGEST_CELL, _START_OF_AN_ANSWER = 12, 30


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
    """Takes a short column that differs, such as a city, or else the start of the answers."""
    columns = [
        cells
        for name in entries[0].extra
        if not names.has_name(name, names.ROW_NUMBER, names.TIMESTAMP)
        and max(map(len, cells := [_line(each.extra.get(name, "")) for each in entries])) <= _LONGEST_CELL
    ]
    starts = [_line(each.answer or "")[:_START_OF_AN_ANSWER] for each in entries]
    numbered = [f"{number} {start}".strip() for number, start in enumerate(starts, 1)]
    return next(each for each in (*columns, starts, numbered) if len(set(each) - {""}) == len(entries))


def _line(text: str) -> str:
    return " ".join(text.split())
