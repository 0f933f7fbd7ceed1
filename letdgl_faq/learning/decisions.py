"""Decisions on messages, and what they do to an FAQ."""

import difflib
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import checked_text
from letdgl.tables.formats.cells import shorten
from letdgl_faq.faults import Fault
from letdgl_faq.index.descriptions import asking, described
from letdgl_faq.index.open_index import Index
from letdgl_faq.sheets.entries import FaqEntry, question_from
from letdgl_faq.store import edits
from letdgl_faq.store.contents import NOT_COVERED, Change, changes_between

_SLIP = 0.8
_NAMED = 10


class Decision(NamedTuple):
    """A message with its entry's name, or with None for "not covered"."""

    text: str
    entry: str | int | None
    question: str | None = None
    may_be_new: bool = False  # whether `entry` may be the answer of a new entry, which has the `question`
    place: object = None  # its row in a sheet

    @classmethod
    def checked(cls, given: Any) -> "Decision":
        """Makes a decision from the tuple that a program gave."""
        if isinstance(given, str) or len(given) not in (2, 3):
            raise LetdglError(
                'A decision must be a pair of a message and an answer, or None for "not covered".'
            )
        text, entry, question = (*given, None)[:3]
        if not isinstance(entry, str | int | None) or (isinstance(entry, str) and not entry.strip()):
            raise LetdglError(f'{entry!r} is not an answer. For "not covered", give None.')
        text = checked_text(text, "A message").strip()
        return cls(text, entry.strip() if isinstance(entry, str) else entry, question, may_be_new=True)


def decide(
    index: Index, decisions: Iterable[Decision], *, yes: bool, are_latest: bool = False
) -> dict[str, Any]:
    """Applies all the decisions or none, and counts what changed.

    They replace earlier ones only with `yes`, or if they `are_latest`, which those of a review may not be.
    """
    with index.lock:
        old, finder, faults = index.draft, _Finder(index), []
        chosen: dict[str, tuple[str, str]] = {}
        for number, each in enumerate(decisions, 1):
            try:
                if not old.encoder.is_readable(each.text):
                    raise Fault("empty", "The message is empty.")
                entry = finder.id_for(each)
                if chosen.setdefault(old.key(each.text), (each.text, entry))[1] != entry:
                    raise Fault("decided_twice", f"{shorten(each.text)} has another decision further up.")
            except Fault as fault:
                faults.append((each.place or number, fault))
        refuse_rows(faults)
        by_id = {old.message_like(key) or new_message_id(): each for key, each in chosen.items()}
        changed = {key: entry for key, (_, entry) in by_id.items() if old.decisions.get(key) != entry}
        replaced = [
            Change("decisions", key, None, old.decisions[key]) for key in changed if key in old.decisions
        ]
        if replaced and not (yes or are_latest):
            question = f"That would replace {len(replaced):,} of the decisions so far."
            raise asking("decided_otherwise", question, described(old, replaced))
        contents = replace(finder.contents, decisions=old.contents.decisions | changed)
        index.change(contents, {key: by_id[key][0] for key in changed if key not in old.messages}, yes=yes)
    n_uncovered = sum(entry == NOT_COVERED for entry in changed.values())
    return {
        "decided": len(changed) - n_uncovered,
        "not_covered": n_uncovered,
        "changed": len(replaced),
        "unchanged": len(chosen) - len(changed),
        "new_entries": [
            each.wordings[0] for key, each in contents.entries.items() if key not in old.contents.entries
        ],
    }


def undecide(index: Index, messages: Iterable[str], *, yes: bool) -> dict[str, Any]:
    """Takes back the decisions on these messages, each named by its text or its id.

    With `yes`, an entry that was made for them alone goes too, unless it was edited since.
    """
    with index.lock:
        old = index.draft
        undone = {old.message_id(each) for each in messages} & old.decisions.keys()
        decisions = {key: entry for key, entry in old.contents.decisions.items() if key not in undone}
        unused = {old.decisions[str(key)] for key in undone} - set(decisions.values())
        steps = [
            each.changes for each in old.history.steps.values() if each.source != "earlier" and not each.sheet
        ]
        made = {
            each.key: each.after
            for changes in (*steps, changes_between(index.saved.contents, old.contents))
            if any(each.key in undone for each in changes)
            for each in changes
            if each.key in unused and each.before is None
        }
        entries = {key: each for key, each in old.contents.entries.items() if made.get(key) != each}
        if (removed := changes_between(old.contents, replace(old.contents, entries=entries))) and not yes:
            question = "That would also remove the entry that was written for it."
            raise asking("removes_entry", question, described(old, removed))
        index.change(replace(old.contents, entries=entries, decisions=decisions), yes=True)
    return {"undone": len(undone)}


def new_message_id() -> str:
    """It is random, as a digest would tell of the text after that is deleted."""
    return "m" + secrets.token_hex(6)


def refuse_rows(faults: Sequence[tuple[object, Fault]]) -> None:
    if faults:
        lines = [f"In row {place}: {fault}" for place, fault in faults[:_NAMED]]
        lines += [f"And {len(faults) - _NAMED:,} more."] * (len(faults) > _NAMED)
        rows = [{"row": str(place), "code": fault.code, **fault.details} for place, fault in faults[:_NAMED]]
        raise Fault("bad_rows", "\n".join(["Nothing was changed.", *lines]), rows=rows)


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip("。.?!")


class _Finder:
    """Finds an entry by its id, its answer or a wording, whatever their case, width and spaces."""

    def __init__(self, index: Index) -> None:
        self._index, self.contents = index, index.contents
        self._new: dict[tuple[str, str], str] = {}

    def id_for(self, decision: Decision) -> str:
        name = decision.entry
        if name is None or name in self.contents.entries:
            return NOT_COVERED if name is None else str(name)
        if isinstance(name, int):
            return edits.find(self.contents, name).id
        found = self._named.get(plain(name), [])
        if decision.question:  # a new entry may have another's answer
            asked = plain(decision.question)
            found = [each for each in found if asked in map(plain, each.wordings)]
        if len(found) > 1:
            raise Fault("ambiguous", f"{len(found)} entries have {shorten(name)}. Name one by number or id.")
        if found:
            return found[0].id
        near = [] if decision.question else difflib.get_close_matches(plain(name), self._named, 1, _SLIP)
        if near or not decision.may_be_new:
            hint = f", but one has {shorten(near[0])}" if near else ""
            message = f"No entry has {shorten(name)}{hint}. A new entry goes into 新问题 and 新答案."
            raise Fault("no_such_entry", message, name=shorten(name), near=near and shorten(near[0]))
        question = decision.question or question_from(name)
        if (own := (plain(question), plain(name))) not in self._new:
            entry = edits.with_random_id(FaqEntry((question,), name, {}))
            self.contents, self._new[own] = self.contents.with_entries([entry]), entry.id
        return self._new[own]

    @cached_property
    def _named(self) -> dict[str, list[FaqEntry]]:
        answers, wordings = defaultdict(list), defaultdict(list)
        for entry in self._index.contents.entries.values():
            answers[plain(entry.answer or "")].append(entry)
            for wording in dict.fromkeys(map(plain, entry.wordings)):
                wordings[wording].append(entry)
        return {name: entries for name, entries in (wordings | answers).items() if name}
