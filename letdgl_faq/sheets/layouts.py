"""The ways in which other tools lay out an FAQ, and those that would give an index of junk."""

import logging
import re
from collections import Counter
from dataclasses import replace

from letdgl.errors import LetdglError
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Cell, Table, cell_items, cell_text, filled_texts, shorten
from letdgl.tables.formats.documents import QUESTION_WORD

logger = logging.getLogger("letdgl.faq")

_BETWEEN_WORDINGS = re.compile(r"[\r\n]|#{2,}|\|{2,}")
# A wording may hold these, so they part wordings only in a column that has none of the above.
_BAR = re.compile(r"[|｜]")
_BAR_OR_SEMICOLON = re.compile(r"[|｜;；]")
_KEY = re.compile(r"[A-Za-z_ ]+")
_HINT = re.compile("必填|选填|required|optional", re.IGNORECASE)
_SEPARATOR = r"[,，|｜;；:：?？\s]|--"
_ANSWER_AFTER = re.compile(rf"(?:{_SEPARATOR})(?:(?!{_SEPARATOR})\W)*\w\w")


def wording_separators(table: Table, question: int, similar: list[int]) -> dict[int, re.Pattern[str]]:
    """Gives, for each column of wordings, what parts those in one cell."""
    separators = {question: _BETWEEN_WORDINGS if similar else _BAR} | dict.fromkeys(
        similar, _BAR_OR_SEMICOLON
    )
    for at in separators:
        if any(_BETWEEN_WORDINGS.search(cell_text(row.cells[at])) for row in table.rows):
            separators[at] = _BETWEEN_WORDINGS
    return separators


def cell_wordings(cell: Cell, separator: re.Pattern[str]) -> list[Cell]:
    items = cell_items(cell)
    return cell_items(separator.split(cell)) if isinstance(cell, str) and items == [cell] else items


def wordings_cell(wordings: tuple[str, ...], *, is_question: bool = False) -> Cell:
    """Gives a wording a line, or a list where the reader would part such a cell otherwise."""
    text = "\n".join(wordings)
    separator = _BETWEEN_WORDINGS if is_question or len(wordings) > 1 else _BAR_OR_SEMICOLON
    is_safe = cell_wordings(text, separator) == cell_wordings(text, _BETWEEN_WORDINGS) == list(wordings)
    return text if is_safe else list(wordings)


def with_input_in_instruction(table: Table) -> Table:
    """In Alpaca's layout, `input` continues the instruction, or is the question where rows share one."""
    instructions, inputs = table.named(names.INSTRUCTION), table.named(names.INPUT)
    if not (table.header and instructions and inputs):
        return table
    instruction, more = instructions[0], inputs[0]
    uses = Counter(cell_text(row.cells[instruction]) for row in table.rows)
    for row in table.rows:
        if filled_texts([row.cells[more]]):
            is_shared = uses[cell_text(row.cells[instruction])] > 1
            parts = [row.cells[more]] if is_shared else [row.cells[instruction], row.cells[more]]
            row.cells[instruction] = " ".join(filled_texts(parts))
        row.cells[more] = None
    return replace(table, header=["" if at == more else name for at, name in enumerate(table.header)])


def without_second_header(table: Table, question: int) -> Table:
    """Templates put the columns' keys, their names in another language, or hints under the header."""
    first, *rest = table.rows
    texts, asked = filled_texts(first.cells), cell_text(first.cells[question])
    if not table.header or not rest or len(texts) < 2 or QUESTION_WORD.search(asked):
        return table
    known = list(filter(names.is_known_name, texts))
    is_names = len(known) > 1 and names.has_name(asked, *names.ENTRY_TEXTS)
    # Keys are English above Chinese rows. So may an entry be, such as "WiFi", hence the need for a name.
    is_english = all(map(_KEY.fullmatch, texts)) and not "".join(filled_texts(rest[0].cells)).isascii()
    is_keys = is_english and (any(len(name) > 2 for name in known) or "_" in asked.strip("_"))
    if is_names or is_keys or all(map(_HINT.search, texts)):
        logger.warning("%s (%s) is a second header, and is left out.", table.locate(first), shorten(asked))
        return replace(table, rows=rest)
    return table


def refuse_answers_among_questions(table: Table) -> None:
    """Stop at a plain list whose lines hold answers too."""
    lines = [cell_text(row.cells[0]).strip() for row in table.rows]
    if table.header or table.width > 1 or len(lines) < 2:
        return
    otherwise = "If every line is a question, add the header 问题 as the first line."
    joined = [row for row, line in zip(table.rows, lines, strict=True) if _holds_an_answer(line)]
    if 2 * len(joined) > len(lines):
        is_parted = any(all(separator in line for line in lines) for separator in ",|;")
        remedy = "Give" if is_parted else "Put a tab between the two, and give"
        raise LetdglError(
            f"{table.locate(joined[0])} ({shorten(cell_text(joined[0].cells[0]))}) seems to hold a question "
            f"and its answer, as most lines do. {remedy} --columns 1,2. {otherwise}"
        )
    if _alternates(lines):
        raise LetdglError(
            f"{table.source} seems to hold questions and answers on alternate lines. "
            f"Begin each question with 问： and each answer with 答：. {otherwise}"
        )


def _alternates(lines: list[str]) -> bool:
    """Whether every other line asks. A short list may by chance, so its other lines must be sentences."""

    def gap(flags: list[bool]) -> float:
        return 2 * (sum(flags[::2]) - sum(flags[1::2])) / len(flags)

    asking = gap([bool(QUESTION_WORD.search(line)) for line in lines])
    stating = gap([line.endswith(("。", "！")) for line in lines])
    return len(lines) >= 4 and abs(asking) > 0.7 and (len(lines) >= 16 or asking * stating < -0.5)


def _holds_an_answer(line: str) -> bool:
    """Whether a statement follows the last question word, or follows a separator and ends a sentence."""
    last = max((word.start() for word in QUESTION_WORD.finditer(line)), default=None)
    if last is None:
        return line.endswith("。") and ("," in line or "|" in line)
    return bool(_ANSWER_AFTER.search(line, last))
