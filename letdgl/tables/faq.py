"""An FAQ sheet as entries: each an answer with all of its wordings."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass

from letdgl.tables import column_names as names
from letdgl.tables.cells import shorten
from letdgl.tables.column_names import columns_named
from letdgl.tables.columns import Kind, column_kind
from letdgl.tables.entries import FAQ_FLAG, Entry, read_entries
from letdgl.tables.headers import find_header
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table

logger = logging.getLogger(__name__)

_LINES_TO_TELL = 2000
_NAMED_IN_A_WARNING = 10


@dataclass(frozen=True)
class FaqEntry:
    wordings: tuple[str, ...]  # distinct; the first is the entry's question
    answer: str | None
    extra: dict[str, str]  # the other columns


def read_faq(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: Callable[[str], bool] | None = None
) -> list[FaqEntry]:
    """Rows with the same answer are one entry, and so are rows with no answer and the same question."""
    groups: dict[tuple[str | None, str], list[Entry]] = {}
    for row in read_entries(source, options, has_token=has_token):
        groups.setdefault((row.answer, "" if row.answer else row.text), []).append(row)
    entries = list(map(_join, groups.values()))
    _warn_of_missing_answers(entries)
    return entries


def is_faq_sheet(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether the header names a question with its answer or similar questions, and there are no labels."""
    if options.columns is not None or options.match_from is not None:
        return False  # these flags describe pairs
    table = find_header(
        read_table(source, options, n_texts=2, max_lines=_LINES_TO_TELL), [], n_texts=2, contents="pairs"
    )

    def has(*patterns: re.Pattern[str]) -> bool:
        return any(columns_named(pattern, table.header) for pattern in patterns)

    if has(names.LABEL, names.LABEL_LIKE, names.SCORE, names.POSITIVE):
        return False
    ids = columns_named(names.NEVER_LABEL, table.header)
    kinds = (column_kind(table, index) for index in range(table.width) if index not in ids)
    return has(*names.QUESTIONS) and has(names.ANSWER, names.SIMILAR) and Kind.LABEL not in kinds


def _join(rows: list[Entry]) -> FaqEntry:
    wordings = dict.fromkeys(wording for row in rows for wording in row.wordings)
    extra = {name: next(filter(str.strip, (row.notes[name] for row in rows)), "") for name in rows[0].notes}
    return FaqEntry(tuple(wordings), rows[0].answer, extra)


def _warn_of_missing_answers(entries: list[FaqEntry]) -> None:
    missing = [shorten(entry.wordings[0]) for entry in entries if entry.answer is None]
    if 0 < len(missing) < len(entries):
        shown = ", ".join(missing[:_NAMED_IN_A_WARNING]) + ", …" * (len(missing) > _NAMED_IN_A_WARNING)
        logger.warning("No answer is given for %d of %d entries: %s", len(missing), len(entries), shown)
    elif missing and entries[0].extra:
        columns = ", ".join(map(shorten, entries[0].extra))
        logger.warning("No entry has an answer. If a column (%s) holds them, give %s.", columns, FAQ_FLAG)
