"""What a keeper has told an FAQ, and the edits that change it. Nothing here is changed in place."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import checked_text
from letdgl.tables.corrections import CorrectionRow
from letdgl.tables.formats.cells import shorten
from letdgl_faq.sheets.entries import FaqEntry, says_nothing

Texts = tuple[str, ...]
_LONGEST_STAND_IN = 40


@dataclass(frozen=True)
class Fingerprint:
    """An entry as the last sheet had it. It holds digests, so that a removed text is gone."""

    wordings: Texts
    answer: str
    extra: dict[str, str] = field(default_factory=dict)
    messages: Texts = ()


@dataclass(frozen=True)
class Entry:
    wordings: Texts  # The keeper's own, which replies may show. The first is the entry's question.
    answer: str | None
    extra: dict[str, str] = field(default_factory=dict)
    messages: Texts = ()  # the customers' messages that were decided for it, which no reply shows
    is_learnt: bool = False  # whether it was made for a decision, and so goes when its decisions are undone
    origin: Fingerprint | None = None  # None for an entry that no sheet has had

    def public(self) -> FaqEntry:
        return FaqEntry(self.wordings, self.answer, dict(self.extra))

    def fingerprint(self) -> Fingerprint:
        extra = {name: digest_of(value) for name, value in self.extra.items()}
        wordings, messages = (tuple(map(digest_of, each)) for each in (self.wordings, self.messages))
        return Fingerprint(wordings, digest_of(self.answer), extra, messages)


@dataclass(frozen=True)
class Check:
    """One of the keeper's test questions."""

    text: str
    names: Texts
    """The digests of its right entry's answer and wordings, so that it outlasts a change to either.
    A question that should get no answer has none."""


@dataclass(frozen=True)
class Contents:
    entries: tuple[Entry, ...]
    not_covered: Texts = ()  # the customers' messages that were decided to have no entry
    checks: tuple[Check, ...] = ()
    removed: tuple[Fingerprint, ...] = ()  # the entries of the last sheet that the keeper has removed
    corrections: tuple[CorrectionRow, ...] = ()
    replies: dict[str, str] = field(default_factory=dict)  # by verdict, the keeper's own words for a chat

    def texts(self) -> list[str]:
        """Gives every wording and decided message."""
        return [*(text for each in self.entries for text in each.wordings + each.messages), *self.not_covered]

    def public_entries(self) -> list[FaqEntry]:
        return [entry.public() for entry in self.entries]

    def decisions(self) -> dict[str, int | None]:
        """Gives each decided message with its entry's position, or with None if it is not covered."""
        decided = {text: index for index, entry in enumerate(self.entries) for text in entry.messages}
        return {**decided, **dict.fromkeys(self.not_covered)}

    def find(self, name: str | int) -> int:
        """Gives the position of the one entry that has this position, answer or wording."""
        name = name if isinstance(name, int) else checked_text(name, "The name").strip()
        if isinstance(name, int) and not 0 <= name < len(self.entries):
            raise LetdglError(f"There is no entry {name}: the FAQ has entries 0 to {len(self.entries) - 1}.")
        found = [name] if isinstance(name, int) else self.named(name)
        if not found:
            raise LetdglError(f"No entry has {shorten(str(name))} as its answer or as a wording.")
        if len(found) > 1:
            questions = ", ".join(shorten(self.entries[index].wordings[0]) for index in found[:3])
            raise LetdglError(
                f"{len(found)} entries have {shorten(str(name))} ({questions}). Name one by what only it has."
            )
        return found[0]

    def named(self, name: str) -> list[int]:
        by_answer = [index for index, entry in enumerate(self.entries) if entry.answer == name]
        return by_answer or [index for index, entry in enumerate(self.entries) if name in entry.wordings]

    def added(self, wordings: Texts, answer: str | None, extra: Mapping[str, str]) -> "Contents":
        """A wording has one answer, the latest, so it leaves any other entry that has it."""
        index = self._joined_by(wordings, answer, extra)
        if index is None:
            grown = replace(self, entries=(*self.entries, Entry(wordings, answer)))
            return grown.updated(len(self.entries), wordings=wordings, extra=extra)
        entry = self.entries[index]
        return self.updated(index, entry.wordings + wordings, answer, entry.extra | dict(extra))

    def updated(
        self, index: int, wordings: Texts, answer: str | None = None, extra: Mapping[str, str] | None = None
    ) -> "Contents":
        """What is not given stays as it is. An empty answer is no answer."""
        old = self.entries[index]
        new = replace(
            old,
            wordings=distinct(wordings) or old.wordings,
            answer=old.answer if answer is None else answer or None,
            extra=old.extra if extra is None else dict(extra),
            is_learnt=False,
        )
        taken, gone = set(wordings), set(old.wordings) - set(new.wordings)
        entries = [
            each if taken.isdisjoint(each.wordings) else replace(each, wordings=without(each.wordings, taken))
            for each in self.entries
        ]
        entries[index] = new
        return self._with_entries(entries).undecided(taken.__contains__)._without_traces(gone)

    def without_entry(self, index: int) -> "Contents":
        if len(self.entries) == 1:
            raise LetdglError("That is the last entry, and an FAQ needs one. Add another first.")
        entries = list(self.entries)
        entries[index] = replace(entries[index], wordings=())
        return self._with_entries(entries)._without_traces(set(self.entries[index].wordings))

    def with_answer(self, answer: str, question: str | None) -> "Contents":
        """Adds an entry at the end. A customer's message may not be its question, so its answer stands in."""
        stand_in = answer.splitlines()[0][:_LONGEST_STAND_IN]
        return replace(self, entries=(*self.entries, Entry((question or stand_in,), answer, is_learnt=True)))

    def decided(self, decisions: Mapping[str, int | None]) -> "Contents":
        """Adds decisions on messages that have none so far."""
        by_entry: dict[int | None, list[str]] = {}
        for text, index in decisions.items():
            by_entry.setdefault(index, []).append(text)
        entries = (
            replace(each, messages=(*each.messages, *by_entry[index])) if index in by_entry else each
            for index, each in enumerate(self.entries)
        )
        return replace(self, entries=tuple(entries), not_covered=(*self.not_covered, *by_entry.get(None, ())))

    def undecided(self, is_undone: Callable[[str], bool]) -> "Contents":
        undone = set(filter(is_undone, self.decisions()))
        entries = (
            replace(each, messages=without(each.messages, undone)) if each.messages else each
            for each in self.entries
        )
        return replace(self, entries=tuple(entries), not_covered=without(self.not_covered, undone))

    def without_unused_answers(self) -> "Contents":
        kept = tuple(each for each in self.entries if each.messages or not each.is_learnt)
        return replace(self, entries=kept or self.entries)

    def _without_traces(self, removed: set[str]) -> "Contents":
        checks = tuple(check for check in self.checks if check.text not in removed)
        return replace(self.undecided(removed.__contains__), checks=checks)

    def _joined_by(self, wordings: Texts, answer: str | None, extra: Mapping[str, str]) -> int | None:
        entries = list(enumerate(self.entries))
        if answer is None:
            return next((index for index, entry in entries if wordings[0] in entry.wordings), None)
        asked_so = [index for index, entry in entries if entry.wordings[0] in wordings]
        answered_so = [index for index, entry in entries if entry.answer == answer]
        sharing = [
            index for index in answered_so if not set(wordings).isdisjoint(self.entries[index].wordings)
        ]
        # As in a sheet, 可以 does not make two questions one, nor does an answer beside other notes.
        alike = [
            index
            for index in answered_so
            if not says_nothing(answer)
            and all(self.entries[index].extra.get(name) in (None, "", value) for name, value in extra.items())
        ]
        return next(iter(sharing or asked_so or alike), None)

    def _with_entries(self, entries: Sequence[Entry]) -> "Contents":
        """An entry that has lost all its wordings is removed."""
        removed = [each.origin for each in entries if not each.wordings and each.origin]
        kept = tuple(each for each in entries if each.wordings)
        return replace(self, entries=kept, removed=(*self.removed, *removed))


def digest_of(text: str | None) -> str:
    return hashlib.blake2b((text or "").encode(errors="surrogatepass"), digest_size=8).hexdigest()


def distinct(texts: Iterable[str]) -> Texts:
    return tuple(dict.fromkeys(texts))


def without(texts: Texts, unwanted: Collection[str]) -> Texts:
    return tuple(text for text in texts if text not in unwanted)
