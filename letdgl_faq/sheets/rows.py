"""An FAQ sheet row by row: each row's wordings, its answer and its other columns."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken, good_rows, refuse_nested, text_fault
from letdgl.tables.columns import FAQ_FLAG, split_columns_flag, text_column, wanted_columns
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Cell, Table, cell_items, cell_text
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_tables
from letdgl.tables.headers import find_header
from letdgl_faq.sheets.layouts import (
    cell_wordings,
    refuse_answers_among_questions,
    with_input_in_instruction,
    without_second_header,
    wording_separators,
)

logger = logging.getLogger("letdgl.faq")


@dataclass(frozen=True)
class FaqRow:
    """One row of a sheet, together with the rows that continue it."""

    wordings: tuple[str, ...]  # distinct; the first is the row's question
    answer: str | None
    extra: dict[str, str]  # the other columns
    cells: dict[str, str]  # every column but the question's, as typed
    lists_wordings: bool  # whether its sheet has a column of similar questions


def read_faq_rows(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> list[FaqRow]:
    """Read a sheet, or plain text with one question a line, without joining rows by their answers."""
    wanted = split_columns_flag(options.columns, FAQ_FLAG)
    tables = _faq_tables(read_tables(source, options, n_texts=1), wanted)
    rows = []
    for table in tables:
        sheet = {"sheet": table.sheet} if len(tables) > 1 else {}
        found = _read_rows(table, wanted_columns(table, wanted), has_token, options.skip_bad_rows)
        rows += [replace(row, extra=sheet | row.extra, cells=sheet | row.cells) for row in found]
    return rows


def _faq_tables(tables: list[Table], wanted: list[str]) -> list[Table]:
    """Find the headers. Of several sheets, those are kept that have an FAQ's columns."""
    if len(tables) == 1:
        return [find_header(tables[0], wanted, n_texts=1, contents="entries")]
    opened = []
    for table in tables:
        with suppress(LetdglError):  # a sheet of notes, which is named below
            table = find_header(table, wanted, n_texts=1, contents="entries")
            if wanted_columns(table, wanted) or table.named(*names.ENTRY_TEXTS, names.NUMBERED_QUESTION):
                opened.append(table)
    is_full = [table for table in opened if table.named(names.ANSWER, names.ANSWER_LIKE, names.SIMILAR)]
    kept = opened if wanted else is_full or opened
    left_out = [table.sheet for table in tables if table.sheet not in {each.sheet for each in kept}]
    if not kept:
        raise LetdglError(
            f"{tables[0].source}: no sheet ({', '.join(left_out)}) has a header that names the questions. "
            f"Name them with {FAQ_FLAG}, or choose a sheet with --sheet."
        )
    if left_out:
        logger.warning("Sheets with no header of question and answer are left out: %s.", ", ".join(left_out))
    return kept


def _read_rows(table: Table, given: list[int], has_token: HasToken, skip_bad_rows: bool) -> list[FaqRow]:
    if not given:
        refuse_answers_among_questions(table)
        table = with_input_in_instruction(table)
    question, similar, answer = _find_columns(table, given)
    table = without_second_header(table, question)
    separators = wording_separators(table, question, similar)
    header = names.distinct_names([name.strip() for name in table.names({})])
    others = [at for at in range(table.width) if at != question and (table.name(at) or table.sample(at))]
    notes = [header[at] for at in others if at != answer and at not in similar]

    rows: list[FaqRow] = []
    faults = []
    above: FaqRow | None = None
    for row in table.rows:
        found = [(at, item) for at in separators for item in cell_wordings(row.cells[at], separators[at])]
        wordings = tuple(dict.fromkeys(cell_text(item).strip() for _, item in found))
        its_answer = None if answer is None else answer_text(row.cells[answer])
        has_question = bool(found) and found[0][0] == question
        continues = (
            above and (not has_question or question in row.merged) and its_answer in (None, above.answer)
        )
        if not found or not (has_question or its_answer or continues):
            found = [(question, None)]
        in_texts = (text_fault(item, at, has_token) for at, item in found)
        faults.append(row.fault or next(filter(None, in_texts), None))
        if faults[-1]:
            above = None
        elif above and continues:
            above = rows[-1] = replace(above, wordings=tuple(dict.fromkeys(above.wordings + wordings)))
        else:
            cells = {header[at]: cell_text(row.cells[at]) for at in others}
            above = FaqRow(wordings, its_answer, {name: cells[name] for name in notes}, cells, bool(similar))
            rows.append(above)
    good_rows(table, faults, skip=skip_bad_rows)
    return rows


def answer_text(cell: Cell) -> str | None:
    """A list of answers gives a line each."""
    return re.sub("\r\n?", "\n", "\n".join(map(cell_text, cell_items(cell)))).strip() or None


def _find_columns(table: Table, given: list[int]) -> tuple[int, list[int], int | None]:
    """Find the columns of the question, the similar questions and the answer."""
    answers = given[1:] or table.best_named(names.ANSWER)
    # With no answers, 问题1 and 问题2 are a pair and not two wordings.
    numbered = table.named(names.NUMBERED_QUESTION) if answers else []
    is_named = table.named(*names.QUESTIONS)
    question = (given or ([] if is_named else numbered) or [text_column(table, FAQ_FLAG)])[0]
    answer = next((at for at in answers or table.best_named(names.ANSWER_LIKE) if at != question), None)
    similar = sorted({*table.named(names.SIMILAR), *numbered} - {question, answer})
    refuse_nested(table, [question, *similar] + ([] if answer is None else [answer]))
    answering = "no answers" if answer is None else f"answers from {table.describe(answer)}"
    asking = ", ".join(map(table.describe, [question, *similar]))
    logger.info("%s: questions from %s, %s.", table.source, asking, answering)
    return question, similar, answer
