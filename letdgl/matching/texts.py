"""What a text that is handed to a model must be, and whether a table has one or two in a row."""

import re
from dataclasses import replace

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, filled_texts, parse_label
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table
from letdgl.text.tokenizer import Tokenizer

_TOP_ROWS = 30


def checked_text(text: object, which: str, tokenizer: Tokenizer | None) -> str:
    """Without a tokenizer, it may be empty."""
    if not isinstance(text, str):
        raise LetdglError(f"{which} is {repr(text)[:80]}, not a string.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LetdglError(f"{which} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}.")
    if tokenizer and not tokenizer.has_token(text):
        raise LetdglError(f"{which} is empty, or has only characters that give no token.")
    return text


def holds_pairs(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether a table is plainly a pair file. Two texts are not enough, as a list may have its answers."""
    if options.columns:
        return bool(re.search("[,，]", options.columns))
    table = read_table(source, options, n_texts=1, max_lines=_TOP_ROWS)
    top = [filled_texts(row.cells) for row in table.rows[:_TOP_ROWS] if not row.fault]
    if table.header is not None:
        return _names_pairs(table)
    if any(_names_pairs(replace(table, header=texts)) for texts in top):
        return True
    are_labelled = [len(texts) > 2 and _count_worded(texts) == 2 and _has_label(texts) for texts in top]
    return 2 * sum(are_labelled) > len(top) and not any(map(names.is_known_name, top[0]))


def _names_pairs(table: Table) -> bool:
    def count(*patterns: re.Pattern[str]) -> int:
        return sum(len(table.named(pattern)) for pattern in patterns)

    if (count(names.FIRST_TEXT) and count(names.SECOND_TEXT)) or count(names.POSITIVE):
        return True
    return count(names.LABEL) == 1 and count(*names.UNNUMBERED_TEXTS) == 2 and not count(names.ANSWER)


def _count_worded(texts: list[str]) -> int:
    return sum(parse_label(text) is None and not text.isdecimal() for text in texts)


def _has_label(texts: list[str]) -> bool:
    return any(parse_label(text) is not None for text in texts)
