"""The normalisations. A recipe names one, which serves building and scoring alike.

Each character gives one character, so offsets into a result are offsets into the text as typed.
"""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache

from opencc import OpenCC

Normalise = Callable[[str], str]

_FULL_WIDTH_OFFSET = 0xFEE0
_FOLDED = {ord(plain) + _FULL_WIDTH_OFFSET: plain for plain in string.ascii_letters + string.digits}
# The one capital whose lower case is two characters long.
_FOLDED[ord("İ")] = "i"
# Lone surrogates, as from a mis-decoded command line, cannot be handed to the tokenizer.
_FOLDED |= dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
_WHITESPACE = re.compile(r"\s")
_UNACCENTED_LATIN = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U000323af]+")


def fold(text: str) -> str:
    """Lower case, with full-width letters and digits folded and all whitespace as spaces."""
    return _WHITESPACE.sub(" ", text.translate(_FOLDED).lower())


def normalise(text: str) -> str:
    """`fold`, with traditional characters as simplified and Latin letters without their accents."""
    return _HAN.sub(lambda han: _simplifier().convert(han[0]), fold(text).translate(_UNACCENTED_LATIN))


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


FIRST_NORMALISATION = "lower-halfwidth-1"
NORMALISATION = "lower-halfwidth-simplified-2"
"""That of new recipes. Saved recipes name theirs, so a change to one of these needs a new name."""
NORMALISATIONS: dict[str, Normalise] = {FIRST_NORMALISATION: fold, NORMALISATION: normalise}
