"""An FAQ sheet as entries: each an answer with all of its wordings."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken
from letdgl.tables.columns import FAQ_FLAG, Kind, column_kind
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, shorten
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, quietly, read_tables
from letdgl.tables.formats.writing import write_table
from letdgl.tables.headers import find_header
from letdgl_faq.limits import MAX_CELL_CHARACTERS
from letdgl_faq.sheets.layouts import wordings_cell
from letdgl_faq.sheets.rows import FaqRow, answer_text, read_faq_rows

logger = logging.getLogger("letdgl.faq")

ENTRY_ID = re.compile("q[0-9a-f]{10}")
"""It begins with a letter, or Excel would take some for numbers."""
_LINE_BREAK = re.compile("\r\n?")
_LINES_TO_TELL = 2000
_NAMED_IN_A_WARNING = 10
_LONGEST_STAND_IN = 40
# Unrelated questions share these answers: a yes or a no, a placeholder, a referral, or a bare value.
_SAYS_NOTHING = re.compile(
    r"(?:(?:是的|抱歉|当然|目前|暂时?|都|均)?[不没無无]?"
    r"(?:可以|可|能|行|是|否|对|好|有|会|要|需要?|必须|用|支持|提供|允许|收费?|免费|包邮|限)?[的了啊呀哦哈呢]*"
    r"|yes|no|ok|[yn]|na|none|true|false|todo|tbd|待(?:定|补充|确认|更新)|同上|略"
    r"|(?:详情)?请?(?:联系|咨询|转)(?:在线)?(?:人工|客服|前台|工作人员){1,2})"
)
_BARE_VALUE = re.compile(
    r"(?:[¥￥$][\d,.]+|\d[\d,.]*\s*(?:%|[元块天次岁年]|个月|小时|分钟|个?工作日)"
    r"|\d+:\d\d|\d{4}[/-]\d+[/-]\d+|(?:\d+年)?\d+月\d+日)。?"
)


@dataclass(frozen=True)
class FaqEntry:
    wordings: tuple[str, ...]  # distinct; the first is the entry's question
    answer: str | None
    extra: dict[str, str]  # the other columns
    id: str = field(default="", compare=False)  # an index gives it once, and it outlasts every edit

    @property
    def cells(self) -> dict[str | None, str]:
        """Gives the filled columns as a sheet gives them back, with the answer under None."""
        cells = [(None, self.answer), *self.extra.items()]
        return {name: text for name, cell in cells if cell and (text := _LINE_BREAK.sub("\n", cell).strip())}


def read_faq(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, *, has_token: HasToken = None
) -> list[FaqEntry]:
    """Rows with the same answer are one entry, unless the sheet shows that they differ."""
    rows = read_faq_rows(source, options, has_token=has_token)
    groups: dict[tuple[str | None, ...], list[FaqRow]] = {}
    for row, key in zip(rows, _entry_keys(rows), strict=True):
        groups.setdefault(key, []).append(row)
    entries = list(map(_join, groups.values()))
    _warn_of_missing_answers(entries)
    return entries


def write_faq(path: Path, entries: Sequence[FaqEntry]) -> None:
    """Writes a row an entry, so that `read_faq` gives the same entries."""
    extras = list(dict.fromkeys(name for entry in entries for name in entry.extra))
    similar = [_in_cells(entry.wordings[1:]) for entry in entries]
    more = range(1, max(map(len, similar), default=1))
    rows = [
        [
            wordings_cell(entry.wordings[:1], is_question=True),
            wordings_cell(own[0]),
            entry.answer if answer_text(entry.answer) == entry.answer else [entry.answer],
            *(wordings_cell(own[at]) if at < len(own) else None for at in more),
            *map(entry.extra.get, extras),
        ]
        for entry, own in zip(entries, similar, strict=True)
    ]
    write_table(path, ["标准问", "相似问", "答案", *(f"相似问{at + 1}" for at in more), *extras], rows)


def _in_cells(wordings: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Parts the wordings so that each part fits a spreadsheet's cell, even when it is written as a list."""
    ends = accumulate(len(wording) + 4 for wording in wordings)
    parts = groupby(zip(wordings, ends, strict=True), lambda each: 2 * each[1] // MAX_CELL_CHARACTERS)
    return [tuple(wording for wording, _ in part) for _, part in parts] or [()]


@quietly()
def is_faq_sheet(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether the header names a question with its answer or similar questions, and there are no labels."""
    if options.columns is not None or options.match_from is not None:
        return False  # these flags describe pairs
    tables = read_tables(source, options, n_texts=2, max_lines=_LINES_TO_TELL)
    if len(tables) == 1:
        return _is_faq(find_header(tables[0], [], n_texts=2, contents="pairs"))
    for table in tables:
        with suppress(LetdglError):  # a sheet of notes
            if _is_faq(find_header(table, [], n_texts=2, contents="pairs")):
                return True
    return False


def _is_faq(table: Table) -> bool:
    if table.named(names.LABEL, names.LABEL_LIKE, names.SCORE, names.POSITIVE):
        return False
    kinds = [column_kind(table, at) for at in range(table.width) if at not in table.named(names.NEVER_LABEL)]
    is_named = table.named(*names.QUESTIONS) and table.named(names.ANSWER, names.SIMILAR)
    return bool(is_named) and Kind.LABEL not in kinds


def _entry_keys(rows: list[FaqRow]) -> Iterator[tuple[str | None, ...]]:
    """Yield for each row what it shares with the other rows of its entry."""
    is_a_row_an_entry = 2 * sum(len(row.wordings) > 1 for row in rows) > len(rows)
    extras = dict.fromkeys(name for row in rows for name in row.extra)
    columns = [name for name in extras if _describes_entries(name, rows)]
    # An empty cell agrees with the filled one above it under the same answer, or else with the first below.
    latest = {(row.answer, name): cell for row in reversed(rows) for name, cell in _filled(row.extra).items()}
    for row in rows:
        latest |= {(row.answer, name): cell for name, cell in _filled(row.extra).items()}
        if is_a_row_an_entry or row.lists_wordings or says_nothing(row.answer):
            yield (row.wordings[0], row.answer, *filter(ENTRY_ID.fullmatch, row.extra.values()))
        else:
            yield (None, row.answer, *(latest.get((row.answer, name)) for name in columns))


def _filled(extra: dict[str, str]) -> dict[str, str]:
    return {name: cell.strip() for name, cell in extra.items() if cell.strip()}


def _describes_entries(name: str, rows: list[FaqRow]) -> bool:
    """Tells whether a column says something of an entry, and does not merely number or date the rows."""
    if names.has_name(name, names.ROW_NUMBER):
        ids = [(row.extra.get("sheet"), row.extra[name]) for row in rows if row.extra.get(name)]
        return len(set(ids)) < len(ids)  # an id that is repeated is an entry's
    return not names.has_name(name, names.TIMESTAMP)


def says_nothing(answer: str | None) -> bool:
    """Tells whether an answer is missing, or says nothing of its question."""
    letters = re.sub(r"\W", "", answer or "").casefold()
    return bool(_SAYS_NOTHING.fullmatch(letters) or _BARE_VALUE.fullmatch(answer or ""))


def question_from(answer: str) -> str:
    """A customer's message may not be an entry's question, so the start of the answer stands in."""
    return answer.splitlines()[0][:_LONGEST_STAND_IN]


def _join(rows: list[FaqRow]) -> FaqEntry:
    wordings = dict.fromkeys(wording for row in rows for wording in row.wordings)
    extra = {
        name: next(filter(str.strip, (row.extra.get(name, "") for row in rows)), "") for name in rows[0].extra
    }
    return FaqEntry(tuple(wordings), rows[0].answer, extra)


def _warn_of_missing_answers(entries: list[FaqEntry]) -> None:
    missing = [shorten(entry.wordings[0]) for entry in entries if entry.answer is None]
    if 0 < len(missing) < len(entries):
        shown = ", ".join(missing[:_NAMED_IN_A_WARNING]) + ", …" * (len(missing) > _NAMED_IN_A_WARNING)
        logger.warning("No answer is given for %d of %d entries: %s", len(missing), len(entries), shown)
    elif missing and entries[0].extra:
        columns = ", ".join(map(shorten, entries[0].extra))
        logger.warning("No entry has an answer. If a column (%s) holds them, give %s.", columns, FAQ_FLAG)
