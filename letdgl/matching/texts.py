"""What a text that is handed to a model must be."""

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.text.tokenizer import Tokenizer


def checked_text(text: object, which: str, tokenizer: Tokenizer | None) -> str:
    """Without a tokenizer, it may be empty."""
    if not isinstance(text, str):
        raise LetdglError(f"{which} is {repr(text)[:80]}, not a string.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LetdglError(f"{which} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}.")
    if tokenizer and not tokenizer.has_token(text):
        raise LetdglError(f"{which} is empty, or has only characters that give no token.")
    return text
