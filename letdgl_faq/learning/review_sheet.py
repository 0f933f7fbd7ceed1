"""The sheet in which a keeper decides messages."""

import re
from collections.abc import Sequence
from pathlib import Path

from letdgl.tables.decisions import DECISION, check_unfilled, typed_in
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Row, Table, cell_text, cell_value, shorten
from letdgl.tables.formats.overwriting import refuse_lost_columns
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl.tables.formats.writing import write_table
from letdgl.tables.headers import open_table
from letdgl_faq.faults import Fault
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.learning.decisions import Decision, plain, refuse_rows
from letdgl_faq.results import SUGGESTIONS, ReviewItem
from letdgl_faq.sheets.entries import ENTRY_ID

_HEADER = (
    "消息 message",
    "决定 decision (1 2 3 / 问题 question / 无 none)",
    *(f"建议 suggestion {number}" for number in range(1, SUGGESTIONS + 1)),
    "代表条数 stands for",
    "新问题 new question",
    "新答案 new answer",
)
_NEW_QUESTION = re.compile("新问题(?:newquestion)?|newquestion")
_NEW_ANSWER = re.compile("新答案(?:newanswer)?|newanswer")
_SUGGESTIONS = [re.compile(f"(?:建议suggestion|建议|suggestion){n}") for n in range(1, SUGGESTIONS + 1)]
_NOT_COVERED = re.compile("无|無|没有|未涵盖|未覆盖|不涵盖|none|no|not ?covered")
_ARROW = "\n→ "
_SHOWN_ANSWER = 120


def check_replaceable(path: Path, snapshot: Snapshot) -> None:
    def is_learnt(table: Table, row: Row) -> bool:
        return bool(snapshot.message_like(snapshot.key(typed_in(row, table.named(names.MESSAGE)))))

    remedy = "They are not learnt. Run `letdgl faq learn`, or give another --out."
    check_unfilled(path, remedy, also=_NEW_ANSWER, is_spent=is_learnt)
    refuse_lost_columns(path, _HEADER)


def write_review(path: Path, messages: Sequence[ReviewItem]) -> None:
    rows = []
    for message in messages:
        shown = [
            f"{each['label']}{_ARROW}{(each['answer'] or '')[:_SHOWN_ANSWER]}\n{each['id']}"
            for each in message["suggestions"]
        ]
        shown += [""] * (SUGGESTIONS - len(shown))
        rows.append([message["text"], "", *shown, message["stands_for"], "", ""])
    write_table(path, _HEADER, rows)


def is_review(names_of_columns: Sequence[str]) -> bool:
    wanted = [DECISION], _SUGGESTIONS
    return all(any(names.has_name(name, *each) for name in names_of_columns) for each in wanted)


def read_decisions(
    source: Source, snapshot: Snapshot, options: ReadOptions = DEFAULT_OPTIONS
) -> tuple[list[Decision], bool]:
    """Reads a review or any table of messages and answers. It also tells whether it was a review."""
    table, given = open_table(source, options, "--columns MESSAGE,DECISION", n_texts=1, contents="decisions")
    message, decision = given or _find_columns(table)
    wordings = set(snapshot.wordings)
    n_wordings = sum(typed_in(row, [message]) in wordings for row in table.rows)
    if table.named(names.SIMILAR) or 2 * n_wordings > len(table.rows):
        raise Fault("is_faq", f"{table.source} is an FAQ sheet, and no review. `letdgl faq build` takes it.")
    decisions, faults = [], []
    for row in table.rows:
        try:
            if found := _decision_in(table, row, decision, snapshot):
                decisions.append(found._replace(text=typed_in(row, [message]), place=row.place))
        except Fault as fault:
            faults.append((row.place, fault))
    refuse_rows(faults)
    return decisions, is_review(table.header or ())


def _decision_in(table: Table, row: Row, column: int, snapshot: Snapshot) -> Decision | None:
    if row.fault:
        raise Fault("unreadable", f"It {row.fault}.")
    written, question, answer = (
        typed_in(row, at) for at in ([column], table.named(_NEW_QUESTION), table.named(_NEW_ANSWER))
    )
    if answer or question:
        if written or not answer:
            raise Fault("new_entry", "A new entry needs its answer under 新答案, and no decision beside it.")
        return Decision("", answer, question or None, may_be_new=True)
    typed = plain(cell_text(cell_value(row.cells[column])))
    if not written or _NOT_COVERED.fullmatch(typed):
        return Decision("", None) if written else None
    if table.named(*_SUGGESTIONS) and re.fullmatch(r"\d+(?:\.0*)?", typed):
        number = int(float(typed))
        written = typed_in(row, table.named(_SUGGESTIONS[number - 1])) if 1 <= number <= SUGGESTIONS else ""
        if not written:
            message = f"There is no suggestion {number}. If no entry covers a message, write 无 or none."
            raise Fault("no_suggestion", message, number=number)
    # A suggestion ends in its id. One that was written before entries had ids is told by its question.
    question, arrow, _ = written.partition(_ARROW.rstrip())
    if not (arrow and ENTRY_ID.fullmatch(key := written.rpartition("\n")[2])):
        return Decision("", question.strip())
    if key not in snapshot.contents.entries:
        raise Fault("entry_gone", f"The FAQ no longer has the entry {shorten(question)}.")
    return Decision("", key)


def _find_columns(table: Table) -> list[int]:
    message = next(filter(None, map(table.best_named, (names.MESSAGE, *names.QUESTIONS))), [])
    decision = table.named(DECISION) or table.named(names.ANSWER)
    if len(message) == len(decision) == 1:
        return message + decision
    if table.header is None and table.width == 2:
        return [0, 1]
    raise Fault(
        "no_review",
        f"{table.source}: cannot tell which columns hold the messages and the decisions. Give the sheet "
        "that `letdgl faq review --out` wrote, or choose with --columns MESSAGE,DECISION.",
    )
