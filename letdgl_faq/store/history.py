"""The steps that made an FAQ what it is. They hold the ids of decided messages, and not their texts."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from letdgl.storage.files import digest
from letdgl.tables.corrections import CorrectionRow
from letdgl_faq.faults import Fault
from letdgl_faq.sheets.entries import FaqEntry, question_from
from letdgl_faq.store.contents import ORDER, Change, Check, Contents, Entries, applied
from letdgl_faq.store.merging import merged

FORGET = "forget"
"""The source of a step that deletes the messages' texts."""
_BYTES_A_PART = 250_000
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "entries": TypeAdapter(FaqEntry | None).validate_python,
    "corrections": TypeAdapter(CorrectionRow | None).validate_python,
    "checks": TypeAdapter(tuple[Check, ...]).validate_python,
}


@dataclass(frozen=True)
class Step:
    source: str
    changes: Sequence[Change] = ()
    undoes: int | None = None
    sheet: str | None = None  # the sheet that it imported, and how that differed from the time before
    rows: Sequence[Change] = ()
    time: str = ""  # the first step of an earlier format has none


@dataclass(frozen=True)
class History:
    """A step is a line of JSON, and is numbered from 1. Adding one parses none, and rewrites one part."""

    parts: tuple[bytes, ...] = ()

    def with_step(self, step: Step) -> "History":
        line = as_json(step) + b"\n"
        if self.parts and len(self.parts[-1]) < _BYTES_A_PART:
            return History((*self.parts[:-1], self.parts[-1] + line))
        return History((*self.parts, line))

    def __len__(self) -> int:
        return sum(part.count(b"\n") for part in self.parts)

    @cached_property
    def steps(self) -> dict[int, Step]:
        return dict(enumerate(map(_parsed, self._lines), 1))

    @cached_property
    def versions(self) -> list[str]:
        """Names the state before the first step, and that after each. No other index's steps give these."""
        # A step's time names it, as its line may hold a message that is forgotten later.
        times = (line.rpartition(b'"time": "')[2].rstrip(b'"}') or line for line in self._lines)
        return [digest(each)[:10] for each in (b"", *times)]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Maps each version to its step. Sheets that earlier releases wrote name a step by its line."""
        lines = [digest(line)[:10] for line in (b"", *self._lines)]
        return {version: at for names in (lines, self.versions) for at, version in enumerate(names)}

    @cached_property
    def forgotten_at(self) -> int:
        """Gives the latest step that deleted the messages, or 0."""
        start = as_json({"source": FORGET})[:-1]
        return max((at for at, line in enumerate(self._lines, 1) if line.startswith(start)), default=0)

    def without_wordings(self, texts: Collection[str]) -> "History":
        if not texts:
            return self

        def cleared(entry: Any) -> Any:
            if not isinstance(entry, FaqEntry):
                return entry
            left = tuple(each for each in entry.wordings if each not in texts)
            return replace(entry, wordings=left or (question_from(entry.answer or entry.id),))

        def rewritten(changes: Sequence[Change]) -> list[Change]:
            return [each._replace(before=cleared(each.before), after=cleared(each.after)) for each in changes]

        history = History()
        for step in self.steps.values():
            history = history.with_step(
                replace(step, changes=rewritten(step.changes), rows=rewritten(step.rows))
            )
        return history

    @cached_property
    def undone(self) -> set[int]:
        found: set[int] = set()
        for number, step in reversed(self.steps.items()):
            if step.undoes and number not in found:
                found.add(step.undoes)
        return found

    def to_undo(self, number: int | None) -> int:
        """Without a `number` it walks back, past the undos and what they have undone."""
        if number is None:
            own = (at for at, step in self.steps.items() if step.changes and not step.undoes)
            number = max(set(own) - self.undone, default=None)
        if number is None or number not in self.steps:
            raise Fault("no_step", "There is no such step to undo. `letdgl faq history` lists the steps.")
        if number in self.undone:
            raise Fault("no_step", f"Step {number} is undone already.")
        return number

    def undoing(self, number: int, contents: Contents) -> tuple[Contents, dict[int, list[Change]]]:
        """Takes back what a step changed. It also gives the later changes that are lost by that, by step."""
        back, lost = [], set()
        for change in self.steps[number].changes:
            wanted, current = change.before, change.value_in(contents)
            clashes = change.part != ORDER and current not in (change.before, change.after)
            if change.part == "entries":
                wanted, clashes = merged(change.after, change.before, current, wins=True)
            back.append(change._replace(after=wanted))
            lost |= {change[:2]} if clashes else set()
        undone = applied(contents, back)
        gone = contents.entries.keys() - undone.entries.keys()
        lost |= {("decisions", key) for key, entry in undone.decisions.items() if entry in gone}
        later = {at: step.changes for at, step in self.steps.items() if at > number and at not in self.undone}
        found = {at: [each for each in changes if each[:2] in lost] for at, changes in later.items()}
        return undone, {at: changes for at, changes in found.items() if changes}

    def base_of(self, sheet: str, contents: Contents) -> Entries:
        """Gives a sheet's rows as they were when it was last imported, or else when it was written."""
        version, base = sheet.partition("-")[0], Contents()
        if version in self.numbers:
            base = contents
            for number in range(len(self), self.numbers[version], -1):
                own = (each for each in self.steps[number].changes if each.part in ("entries", ORDER))
                base = applied(base, [each.inverse() for each in own])
        for number, step in self.steps.items():
            if step.sheet == sheet and number not in self.undone:
                base = applied(base, step.rows)
        return base.entries

    def last_seen(self) -> Entries:
        """Gives every entry that there has been, as it last was."""
        changes = (each for step in self.steps.values() for each in step.changes if each.part == "entries")
        return {str(each.key): each.after or each.before for each in changes}

    @cached_property
    def _lines(self) -> list[bytes]:
        return [line for part in self.parts for line in part.splitlines()]


def as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, default=vars).encode(errors="surrogatepass")


def _parsed(line: bytes) -> Step:
    stored = json.loads(line)
    return Step(**stored | {name: [_change(*each) for each in stored[name]] for name in ("changes", "rows")})


def _change(part: str, key: str | None, before: Any, after: Any, position: int) -> Change:
    parse = _PARSERS.get(part, lambda value: value)
    return Change(part, key, parse(before), parse(after), position)
