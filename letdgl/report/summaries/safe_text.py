"""Users' text, made fit to show: it cannot steer a terminal, reorder a line or break an XML file."""

import re

from rich.cells import cell_len

_UNSHOWABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029"  # controls and line breaks
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # these change the direction of writing
    "\ud800-\udfff\ufffe\uffff]"  # not in UTF-8, or not in XML
)


def visible(text: str) -> str:
    """The text, with each character that acts instead of showing spelled out, as in `\\x1b`."""
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def clip(text: str, cells: int) -> str:
    """The visible text in at most this many terminal cells, ending in an ellipsis if it was longer."""
    text = visible(text)
    if cell_len(text) <= cells:
        return text
    text = text[: cells - 1]
    while cell_len(text) >= cells:
        text = text[:-1]
    return text + "…"
