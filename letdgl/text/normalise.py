"""The one normalisation, for building and scoring alike."""

import re
import string

NORMALISATION = "lower-halfwidth-1"
"""Named in every recipe. A change to `normalise` needs a new name."""

_FULL_WIDTH_OFFSET = 0xFEE0
_FOLDED = {ord(plain) + _FULL_WIDTH_OFFSET: plain for plain in string.ascii_letters + string.digits}
# The one capital whose lower case is two characters long.
_FOLDED[ord("İ")] = "i"
# Lone surrogates, as from a mis-decoded command line, cannot be handed to the tokenizer.
_FOLDED |= dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
_WHITESPACE = re.compile(r"\s")


def normalise(text: str) -> str:
    """Lower case, with full-width letters and digits folded and all whitespace as spaces.

    Each character gives one character, so offsets into the result are offsets into `text`.
    """
    return _WHITESPACE.sub(" ", text.translate(_FOLDED).lower())
