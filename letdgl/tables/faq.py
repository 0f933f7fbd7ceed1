"""An FAQ sheet as entries: each an answer with all of its wordings."""

import logging
import re
from dataclasses import dataclass, replace

from letdgl.tables.bad_rows import HasToken, good_rows, text_fault
from letdgl.tables.columns import FAQ_FLAG, Kind, column_kind, text_column
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Cell, Table, cell_items, cell_text, shorten
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_table
from letdgl.tables.headers import find_header, open_table

logger = logging.getLogger(__name__)

_LINES_TO_TELL = 2000
_NAMED_IN_A_WARNING = 10
_BETWEEN_WORDINGS = re.compile(r"[\r\n]|#{2,}|\|{2,}")


@dataclass(frozen=True)
class FaqEntry:
    wordings: tuple[str, ...]  # distinct; the first is the entry's question
    answer: str | None
    extra: dict[str, str]  # the other columns


@dataclass(frozen=True)
class FaqRow(FaqEntry):
    """One row of a sheet, together with the rows that continue it."""

    cells: dict[str, str]  # every column but the question's, as typed


def read_faq(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> list[FaqEntry]:
    """Rows with the same answer are one entry, and so are rows with no answer and the same question."""
    groups: dict[tuple[str | None, str], list[FaqRow]] = {}
    for row in read_faq_rows(source, options, has_token=has_token):
        groups.setdefault((row.answer, "" if row.answer else row.wordings[0]), []).append(row)
    entries = list(map(_join, groups.values()))
    _warn_of_missing_answers(entries)
    return entries


def read_faq_rows(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> list[FaqRow]:
    """Read a sheet, or plain text with one question a line, without joining rows by their answers."""
    table, given = open_table(source, options, FAQ_FLAG, n_texts=1, contents="entries")
    question, similar, answer = _find_columns(table, given)
    header = names.distinct_names([name.strip() for name in table.names({})])
    others = [at for at in range(table.width) if at != question and (table.name(at) or table.sample(at))]
    notes = [header[at] for at in others if at != answer and at not in similar]

    rows: list[FaqRow] = []
    faults = []
    above: FaqRow | None = None
    for row in table.rows:
        found = [(at, item) for at in (question, *similar) for item in _cell_wordings(row.cells[at])]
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
            above = FaqRow(wordings, its_answer, {name: cells[name] for name in notes}, cells)
            rows.append(above)
    good_rows(table, faults, skip=options.skip_bad_rows)
    return rows


def is_faq_sheet(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether the header names a question with its answer or similar questions, and there are no labels."""
    if options.columns is not None or options.match_from is not None:
        return False  # these flags describe pairs
    table = read_table(source, options, n_texts=2, max_lines=_LINES_TO_TELL)
    table = find_header(table, [], n_texts=2, contents="pairs")
    if table.named(names.LABEL, names.LABEL_LIKE, names.SCORE, names.POSITIVE):
        return False
    kinds = [column_kind(table, at) for at in range(table.width) if at not in table.named(names.NEVER_LABEL)]
    is_named = table.named(*names.QUESTIONS) and table.named(names.ANSWER, names.SIMILAR)
    return bool(is_named) and Kind.LABEL not in kinds


def answer_text(cell: Cell) -> str | None:
    """A list of answers gives a line each."""
    return "\n".join(map(cell_text, cell_items(cell))).replace("\r\n", "\n").strip() or None


def _find_columns(table: Table, given: list[int]) -> tuple[int, list[int], int | None]:
    """Find the columns of the question, the similar questions and the answer."""
    answers = given[1:] or table.best_named(names.ANSWER)
    # With no answers, 问题1 and 问题2 are a pair and not two wordings.
    numbered = table.named(names.NUMBERED_QUESTION) if answers else []
    is_named = table.named(*names.QUESTIONS)
    question = (given or ([] if is_named else numbered) or [text_column(table, FAQ_FLAG)])[0]
    answer = next((at for at in answers or table.best_named(names.ANSWER_LIKE) if at != question), None)
    similar = sorted({*table.named(names.SIMILAR), *numbered} - {question, answer})
    answering = "no answers" if answer is None else f"answers from {table.describe(answer)}"
    asking = ", ".join(map(table.describe, [question, *similar]))
    logger.info("%s: questions from %s, %s.", table.source, asking, answering)
    return question, similar, answer


def _cell_wordings(cell: Cell) -> list[Cell]:
    items = cell_items(cell)
    return cell_items(_BETWEEN_WORDINGS.split(cell)) if isinstance(cell, str) and items == [cell] else items


def _join(rows: list[FaqRow]) -> FaqEntry:
    wordings = dict.fromkeys(wording for row in rows for wording in row.wordings)
    extra = {name: next(filter(str.strip, (row.extra[name] for row in rows)), "") for name in rows[0].extra}
    return FaqEntry(tuple(wordings), rows[0].answer, extra)


def _warn_of_missing_answers(entries: list[FaqEntry]) -> None:
    missing = [shorten(entry.wordings[0]) for entry in entries if entry.answer is None]
    if 0 < len(missing) < len(entries):
        shown = ", ".join(missing[:_NAMED_IN_A_WARNING]) + ", …" * (len(missing) > _NAMED_IN_A_WARNING)
        logger.warning("No answer is given for %d of %d entries: %s", len(missing), len(entries), shown)
    elif missing and entries[0].extra:
        columns = ", ".join(map(shorten, entries[0].extra))
        logger.warning("No entry has an answer. If a column (%s) holds them, give %s.", columns, FAQ_FLAG)
