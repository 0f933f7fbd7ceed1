"""Queries with their right answers, by which an FAQ is measured."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken, good_rows, text_fault
from letdgl.tables.columns import FAQ_FLAG, two_text_columns
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, cell_text, parse_label, shorten
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl.tables.headers import open_table
from letdgl_faq.faults import Fault
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.sheets.rows import answer_text

logger = logging.getLogger("letdgl.faq")


class LabelledQuery(NamedTuple):
    text: str
    answer: str | None  # None when the FAQ holds no answer to it
    place: object = None  # its row in the file


def read_queries(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> list[LabelledQuery]:
    table, given = open_table(source, options, "--columns QUERY,ANSWER", n_texts=2, contents="queries")
    text, answer = given or _find_columns(table)
    faults = [row.fault or text_fault(row.cells[text], text, has_token) for row in table.rows]
    rows = [table.rows[index] for index in good_rows(table, faults, skip=options.skip_bad_rows)]
    queries = [
        LabelledQuery(cell_text(row.cells[text]).strip(), answer_text(row.cells[answer]), row.place)
        for row in rows
    ]
    n_answered = sum(query.answer is not None for query in queries)
    answering = f"right answers for {n_answered} of {len(queries)} from {table.describe(answer)}"
    logger.info("%s: queries from %s, and %s.", table.source, table.describe(text), answering)
    return queries


def right_entries(queries: Sequence[LabelledQuery], entries: Sequence[FaqEntry]) -> list[set[int]]:
    """Gives each query the positions of the entries that its answer names.

    It names an entry by the entry's answer or, failing that, by a wording.
    """
    by_answer: dict[str, set[int]] = defaultdict(set)
    by_wording: dict[str, set[int]] = defaultdict(set)
    for index, entry in enumerate(entries):
        if entry.answer:
            by_answer[_key(entry.answer)].add(index)
        for wording in entry.wordings:
            by_wording[_key(wording)].add(index)
    known = by_wording | by_answer
    unknown = [
        (text, answer, place) for text, answer, place in queries if answer and _key(answer) not in known
    ]
    if unknown:
        text, answer, _ = unknown[0]
        raise Fault(
            "bad_rows",
            f"The right answer {shorten(answer)} of the query {shorten(text)} is not in the FAQ"
            + f", nor are those of {len(unknown) - 1:,} more" * (len(unknown) > 1)
            + ". Give an entry's answer or one of its wordings, or leave it empty if the FAQ holds none."
            + f" The FAQ has no answer column; name one with {FAQ_FLAG}." * (not by_answer),
            rows=[
                {"row": str(at), "code": "unknown_answer", "name": shorten(name)}
                for _, name, at in unknown[:10]
            ],
        )
    return [set(known[_key(query.answer)]) if query.answer else set() for query in queries]


def _find_columns(table: Table) -> list[int]:
    asked, answers = table.best_named(names.ASKED), table.best_named(names.ANSWER)
    columns = asked + answers if len(asked) == len(answers) == 1 else two_text_columns(table)
    unnamed = [] if table.header else range(max(columns) + 1, table.width)
    labels = table.named(names.LABEL, names.LABEL_LIKE) or unnamed
    if any(0 in map(parse_label, table.sample(at)) for at in labels if at not in columns):
        raise LetdglError(f"{table.source} has pairs labelled 0. Give each query with its right answer only.")
    return columns


def _key(text: str) -> str:
    """Case, width and spacing often differ between two sheets."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
