"""Reading an FAQ sheet row by row: each row's wordings, its answer and its other columns."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from letdgl.tables import column_names as names
from letdgl.tables.bad_rows import refuse_or_skip, text_fault
from letdgl.tables.cells import Cell, Row, Table, cell_text
from letdgl.tables.column_names import best_named, columns_named, distinct_names
from letdgl.tables.columns import split_columns_flag, text_column, wanted_columns
from letdgl.tables.headers import find_header
from letdgl.tables.list_cells import cell_items, cell_wordings
from letdgl.tables.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table

logger = logging.getLogger(__name__)

FAQ_FLAG = "--columns QUESTION[,ANSWER]"
# These name the answer only beside a question. Elsewhere they name a text.
_ANSWER_LIKE = re.compile("a|content|内容")
_NUMBERED_QUESTION = re.compile(r"(?:question|q|问题|问法|问句)(?:\d+|[一二三四五六七八九十])")


@dataclass(frozen=True)
class Entry:
    text: str
    extra: dict[str, str]  # every column but the question's, the answer among them
    answer: str | None = None
    similar: tuple[str, ...] = ()
    notes: dict[str, str] = field(default_factory=dict)  # the part of `extra` that is neither of these two

    @property
    def wordings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.text, *self.similar]))


class _Columns(NamedTuple):
    question: int
    similar: list[int]
    answer: int | None


def read_entries(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: Callable[[str], bool] | None = None
) -> list[Entry]:
    """Read plain text with one entry a line, or a table in any format that pairs come in."""
    wanted = split_columns_flag(options.columns, FAQ_FLAG)
    table = find_header(read_table(source, options, n_texts=1), wanted, n_texts=1, contents="entries")
    columns = _find_columns(table, wanted)
    question, similar, answer = columns
    logger.info(
        "%s: questions from %s, %s.",
        table.source,
        ", ".join(map(table.describe, [question, *similar])),
        "no answers" if answer is None else f"answers from {table.describe(answer)}",
    )
    header = distinct_names([name.strip() for name in table.names({})])
    is_named = [bool(name.strip()) for name in table.header or [""] * table.width]
    others = [at for at in range(table.width) if at != question and (is_named[at] or table.sample(at))]

    entries: list[Entry] = []
    bad = []
    above = None
    for row in table.rows:
        if fault := row.fault or _fault(row, columns, has_token):
            bad.append(row._replace(fault=fault))
            above = None
            continue
        text, *more = [cell_text(item).strip() for _, item in _wordings(row, columns)]
        extra = {header[at]: cell_text(row.cells[at]) for at in others}
        notes = {header[at]: extra[header[at]] for at in others if at != answer and at not in similar}
        entry = Entry(
            text, extra, None if answer is None else answer_text(row.cells[answer]), tuple(more), notes
        )
        has_question = bool(cell_wordings(row.cells[question]))
        if above and (not has_question or question in row.merged) and entry.answer in (None, above.answer):
            entries[-1] = replace(above, similar=above.similar + entry.wordings)
        elif has_question or entry.answer:
            entries.append(entry)
        else:
            bad.append(row._replace(fault=f"has no text in column {question + 1}"))
            continue
        above = entries[-1]
    refuse_or_skip(table, bad, skip=options.skip_bad_rows)
    return entries


def answer_text(cell: Cell) -> str | None:
    """A list of answers gives a line each."""
    return "\n".join(map(cell_text, cell_items(cell))).replace("\r\n", "\n").strip() or None


def _find_columns(table: Table, wanted: list[str]) -> _Columns:
    given = wanted_columns(table, wanted)
    answers = given[1:] or best_named(names.ANSWER, table.header)
    # With no answers, 问题1 and 问题2 are a pair and not two wordings.
    numbered = columns_named(_NUMBERED_QUESTION, table.header) if answers else []
    is_named = any(columns_named(name, table.header) for name in names.QUESTIONS)
    question = (given or ([] if is_named else numbered) or [text_column(table, FAQ_FLAG)])[0]
    answer = next((at for at in answers or best_named(_ANSWER_LIKE, table.header) if at != question), None)
    similar = sorted({*columns_named(names.SIMILAR, table.header), *numbered} - {question, answer})
    return _Columns(question, similar, answer)


def _wordings(row: Row, columns: _Columns) -> list[tuple[int, Cell]]:
    """Each wording after its column."""
    return [
        (at, item) for at in (columns.question, *columns.similar) for item in cell_wordings(row.cells[at])
    ]


def _fault(row: Row, columns: _Columns, has_token: Callable[[str], bool] | None) -> str | None:
    wordings = _wordings(row, columns) or [(columns.question, None)]
    return next(filter(None, (text_fault(item, column, has_token) for column, item in wordings)), None)
