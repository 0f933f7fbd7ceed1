"""Queries with their right answers, by which an FAQ is measured."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables import column_names as names
from letdgl.tables.bad_rows import refuse_or_skip, text_fault
from letdgl.tables.cells import Table, cell_text, parse_label, shorten
from letdgl.tables.column_names import best_named, columns_named
from letdgl.tables.columns import split_columns_flag, two_text_columns, wanted_columns
from letdgl.tables.entries import FAQ_FLAG, Entry, answer_text
from letdgl.tables.faq import FaqEntry
from letdgl.tables.headers import find_header
from letdgl.tables.labels import label_candidates
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table

logger = logging.getLogger(__name__)


class Query(NamedTuple):
    text: str
    answer: str | None  # None when the FAQ holds no answer to it


def read_queries(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: Callable[[str], bool] | None = None
) -> list[Query]:
    wanted = split_columns_flag(options.columns, "--columns QUERY,ANSWER")
    table = find_header(read_table(source, options, n_texts=2), wanted, n_texts=2, contents="queries")
    text, answer = wanted_columns(table, wanted) or _find_columns(table)
    queries, bad = [], []
    for row in table.rows:
        if fault := row.fault or text_fault(row.cells[text], text, has_token):
            bad.append(row._replace(fault=fault))
        else:
            queries.append(Query(cell_text(row.cells[text]).strip(), answer_text(row.cells[answer])))
    refuse_or_skip(table, bad, skip=options.skip_bad_rows)
    logger.info(
        "%s: queries from %s, and right answers for %d of %d from %s.",
        table.source,
        table.describe(text),
        sum(query.answer is not None for query in queries),
        len(queries),
        table.describe(answer),
    )
    return queries


def right_entries(queries: Sequence[Query], entries: Sequence[FaqEntry | Entry]) -> list[set[int]]:
    """For each query the indices of the entries that its answer names, and none if it has no answer.

    It names an entry by the entry's answer or, failing that, by a wording. Entries with one answer are
    right together.
    """
    by_answer: dict[str, set[int]] = defaultdict(set)
    by_wording: dict[str, set[int]] = defaultdict(set)
    for index, entry in enumerate(entries):
        if entry.answer:
            by_answer[_key(entry.answer)].add(index)
    for index, entry in enumerate(entries):
        for wording in entry.wordings:
            by_wording[_key(wording)] |= by_answer[_key(entry.answer)] if entry.answer else {index}
    known = by_wording | by_answer
    unknown = [(text, answer) for text, answer in queries if answer and _key(answer) not in known]
    if unknown:
        text, answer = unknown[0]
        raise LetdglError(
            f"The right answer {shorten(answer)} of the query {shorten(text)} is not in the FAQ"
            + f", nor are those of {len(unknown) - 1:,} more" * (len(unknown) > 1)
            + ". Give an entry's answer or one of its wordings, or leave it empty if the FAQ holds none."
            + f" The FAQ has no answer column; name one with {FAQ_FLAG}." * (not by_answer)
        )
    return [set(known[_key(query.answer)]) if query.answer else set() for query in queries]


def _find_columns(table: Table) -> list[int]:
    asked, answers = (best_named(name, table.header) for name in (names.ASKED, names.ANSWER))
    columns = asked + answers if len(asked) == len(answers) == 1 else two_text_columns(table)
    label_names = columns_named(names.LABEL, table.header) + columns_named(names.LABEL_LIKE, table.header)
    for column in label_candidates(table, columns):
        if (not table.header or column in label_names) and 0 in map(parse_label, table.sample(column)):
            raise LetdglError(
                f"{table.source} has pairs labelled 0. Give each query with its right answer only."
            )
    return columns


def _key(text: str) -> str:
    """Case, width and spacing often differ between two sheets."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
