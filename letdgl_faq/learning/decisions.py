"""Decisions on messages: the sheet in which a keeper makes them, and what they do to an FAQ."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import checked_text
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Row, Table, cell_text, cell_value, shorten
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl.tables.formats.writing import check_table_path, write_table
from letdgl.tables.headers import open_table
from letdgl_faq.results import SUGGESTIONS, ReviewItem
from letdgl_faq.store.contents import Contents

_HEADER = (
    "消息 message",
    "决定 decision (1 2 3 / 问题 question / 新答案 new answer / 无 none)",
    *(f"建议 suggestion {number}" for number in range(1, SUGGESTIONS + 1)),
    "代表条数 stands for",
    "新问题 new question (选填 optional)",
)
_DECISION, _NEW_QUESTION = (
    re.compile("决定(?:decision)?|decision"),
    re.compile("新问题(?:newquestion)?|newquestion"),
)
_SUGGESTION = "(?:建议suggestion|建议|suggestion){}"
_NOT_COVERED = re.compile("无|無|没有|未涵盖|未覆盖|不涵盖|none|no|not ?covered")
_ARROW = "\n→ "
_SHOWN_ANSWER = 120
_SHORTEST_NEW_ANSWER = 4
_SLIP = 0.8
_NAMED_FAULTS = 10


class Decision(NamedTuple):
    """A message with its entry's name, with None for "not covered", or with a new answer and its question."""

    text: str
    entry: str | int | None
    question: str | None = None
    place: str = ""

    @classmethod
    def checked(cls, given: Any) -> "Decision":
        """Makes a decision from the tuple that a program gave."""
        if isinstance(given, str) or len(given) not in (2, 3):
            raise LetdglError('A decision is a pair of a message and an answer, or None for "not covered".')
        text, entry, *question = given
        if not isinstance(entry, str | int | None) or (isinstance(entry, str) and not entry.strip()):
            raise LetdglError(f'{entry!r} is no answer. For "not covered", give None.')
        text = checked_text(text, "A message").strip()
        return cls(text, entry.strip() if isinstance(entry, str) else entry, *question)


def check_replaceable(path: Path, decided: Collection[str]) -> None:
    """A new review must not replace one whose decisions have not been learnt, nor any other table."""
    check_table_path(path)
    if not path.exists():
        return
    table, _ = open_table(path, DEFAULT_OPTIONS, "", n_texts=1, contents="messages")
    message, decision = table.named(names.MESSAGE), table.named(_DECISION)
    if not decision:
        raise LetdglError(f"{path} is not a review, so it is left as it is. Give another --out.")
    if any(_cell(row, decision) and _cell(row, message) not in decided for row in table.rows):
        raise LetdglError(
            f"{path} holds decisions that are not learnt. Run `letdgl faq learn`, or give another --out."
        )


def write_review(path: Path, messages: Sequence[ReviewItem]) -> None:
    rows = []
    for message in messages:
        shown = [
            each["question"] + (_ARROW + each["answer"][:_SHOWN_ANSWER] if each["answer"] else "")
            for each in message["suggestions"]
        ]
        rows.append(
            [message["text"], "", *shown, *[""] * (SUGGESTIONS - len(shown)), message["stands_for"], ""]
        )
    write_table(path, _HEADER, rows)


def read_decisions(
    source: Source, contents: Contents, options: ReadOptions = DEFAULT_OPTIONS
) -> list[Decision]:
    """Reads the rows that have a decision, from a review or from any table of messages and answers."""
    table, given = open_table(source, options, "--columns MESSAGE,DECISION", n_texts=1, contents="decisions")
    message, decision = given or _find_columns(table)
    decisions, faults = [], []
    for row in table.rows:
        try:
            if row.fault:
                raise LetdglError(f"It {row.fault}.")
            if _cell(row, [decision]):
                entry = _entry_in(table, row, decision, contents)
                question = _cell(row, table.named(_NEW_QUESTION)) or None
                decisions.append(Decision(_cell(row, [message]), entry, question, table.locate(row)))
        except LetdglError as error:
            faults.append(f"{table.locate(row)}: {error}")
    _refuse(faults)
    return decisions


def with_decisions(
    contents: Contents, decisions: Iterable[Decision], key: Callable[[str], str]
) -> tuple[Contents, dict[str, Any]]:
    """Applies all the decisions or none, and counts what changed. Messages with one `key` are one message."""
    chosen: dict[str, tuple[str, int | None]] = {}
    grown, faults, finder = contents, [], _Finder(contents)
    for number, (text, name, question, place) in enumerate(decisions, 1):
        try:
            if not any(map(str.isalnum, text)):
                raise LetdglError("The message is empty.")
            entry = None if name is None else finder.find(name)
            if entry is None and name is not None:
                grown, entry = grown.with_answer(str(name), question), finder.add(str(name))
            if chosen.setdefault(key(text), (text, entry))[1] != entry:
                raise LetdglError(f"The message {shorten(text)} has another decision further up.")
        except LetdglError as error:
            faults.append(f"{place or f'Decision {number}'}: {error}")
    _refuse(faults)
    before = {key(text): entry for text, entry in contents.decisions().items()}
    changed = {name: each for name, each in chosen.items() if before.get(name, -1) != each[1]}
    learnt = grown.undecided(lambda text: key(text) in changed).decided(dict(changed.values()))
    report = {
        "decided": sum(entry is not None for _, entry in changed.values()),
        "not_covered": sum(entry is None for _, entry in changed.values()),
        "changed": len(changed.keys() & before.keys()),
        "unchanged": len(chosen) - len(changed),
        "new_entries": [entry.wordings[0] for entry in grown.entries[len(contents.entries) :]],
    }
    return learnt.without_unused_answers(), report


class _Finder:
    """Finds an entry by its answer or a wording, whatever their case, width and spaces."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._size = contents, len(contents.entries)
        answers, wordings = defaultdict(list), defaultdict(list)
        for position, entry in enumerate(contents.entries):
            answers[_plain(entry.answer or "")].append(position)
            for wording in dict.fromkeys(map(_plain, entry.wordings)):
                wordings[wording].append(position)
        self._named = dict(wordings | answers)
        self._named.pop("", None)
        self._known = list(self._named)

    def find(self, name: str | int) -> int | None:
        """Gives the entry's position, or None if the name is a new answer."""
        if isinstance(name, int):
            return self._contents.find(name)
        found = self._named.get(_plain(name), [])
        if len(found) > 1:
            raise LetdglError(f"{len(found)} entries have {shorten(name)}. Name one by its question.")
        if not found and (near := difflib.get_close_matches(_plain(name), self._known, 1, _SLIP)):
            raise LetdglError(
                f"No entry has {shorten(name)}, but one has {shorten(near[0])}. Copy that exactly or, "
                "if this is a new answer, add its entry to the FAQ first."
            )
        return found[0] if found else None

    def add(self, answer: str) -> int:
        self._named[_plain(answer)] = [self._size]
        self._size += 1
        return self._size - 1


def _entry_in(table: Table, row: Row, column: int, contents: Contents) -> str | int | None:
    written = _cell(row, [column])
    plain = _plain(cell_text(cell_value(row.cells[column])))
    if _NOT_COVERED.fullmatch(plain):
        return None
    suggestions = [table.named(re.compile(_SUGGESTION.format(n))) for n in range(1, SUGGESTIONS + 1)]
    if any(suggestions) and re.fullmatch(r"\d+(?:\.0*)?", plain):
        number = int(float(plain))
        written = _cell(row, suggestions[number - 1]) if 1 <= number <= SUGGESTIONS else ""
        if not written:
            raise LetdglError(
                f"There is no suggestion {number}. For a message that no entry covers, write 无 or none."
            )
    elif _ARROW not in written:
        if len(plain) < _SHORTEST_NEW_ANSWER and not contents.named(written):
            raise LetdglError(
                f"{shorten(written)} is no suggestion's number, no entry, and too short for a new answer."
            )
        return written
    question, _, answer = written.partition(_ARROW)
    asked = [at for at, entry in enumerate(contents.entries) if question.strip() in entry.wordings]
    answered = [at for at in asked if (contents.entries[at].answer or "").startswith(answer.strip())]
    if not asked:
        raise LetdglError(f"The FAQ no longer has the question {shorten(question)}.")
    return (answered or asked)[0]


def _find_columns(table: Table) -> list[int]:
    message = next(filter(None, map(table.best_named, (names.MESSAGE, *names.QUESTIONS))), [])
    decision = table.named(_DECISION) or table.named(names.ANSWER)
    if len(message) == len(decision) == 1:
        return message + decision
    if table.header is None and table.width == 2:
        return [0, 1]
    raise LetdglError(
        f"{table.source}: cannot tell which columns hold the messages and the decisions. Give the sheet "
        "that `letdgl faq review --out` wrote, or choose with --columns MESSAGE,DECISION."
    )


def _cell(row: Row, columns: Sequence[int]) -> str:
    return cell_text(row.cells[columns[0]]).replace("\r\n", "\n").strip() if columns else ""


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip("。.?!")


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        more = [f"And {len(faults) - _NAMED_FAULTS:,} more."] * (len(faults) > _NAMED_FAULTS)
        raise LetdglError("\n".join(["Nothing was changed.", *faults[:_NAMED_FAULTS], *more]))
