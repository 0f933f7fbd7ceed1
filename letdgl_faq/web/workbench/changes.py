"""The keeper's changes, each applied to the latest FAQ.

A change says what its author saw. It merges with what others did meanwhile, and is refused where it would
undo that, so nobody's work is lost unnoticed.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from letdgl.errors import LetdglError
from letdgl.limits import MAX_WORD_CHARACTERS
from letdgl.serving.refusals import Refusal
from letdgl.serving.service import BoundedList, checked, whole_characters
from letdgl.tables.corrections import CorrectionRow, Relation
from letdgl_faq.index import Index
from letdgl_faq.learning.decisions import Decision
from letdgl_faq.store.contents import Entry
from letdgl_faq.web.replies import DEFAULT_REPLIES, REQUIRED_SLOT

Text = Annotated[str, AfterValidator(lambda text: checked(text).strip())]
Report = dict[str, Any]


class EntryName(BaseModel):
    """Names an entry by its question, since positions shift when someone removes an entry."""

    question: Text
    answer: str | None = None


class EntryForm(BaseModel):
    wordings: Annotated[list[Text], Field(fail_fast=True)]
    answer: Annotated[str, AfterValidator(lambda text: whole_characters(text).strip())] | None = None


class EntryChange(BaseModel):
    before: EntryForm | None = Field(None, description="The entry as it was seen. Leave it out to add one.")
    after: EntryForm | None = Field(None, description="Leave it out to remove the entry.")
    messages: BoundedList[Text] = Field([], description="Messages to decide for this entry.")
    replace: bool = Field(False, description="Whether other decisions on those messages may be replaced.")

    def apply(self, index: Index) -> Report:
        if self.after is None:
            return self._remove(index)
        wordings = [each for each in dict.fromkeys(self.after.wordings) if each]
        if not wordings or not all(any(map(str.isalnum, each)) for each in wordings):
            raise Refusal(422, "no_wording", "An entry needs a question, and each wording a letter or digit.")
        answer = self.after.answer or None
        if self.before is None:
            _refuse_taken(index, wordings, None)
            index.edit(lambda contents: contents.added(tuple(wordings), answer, {}))
        else:
            position = _position(index, self.before.wordings, self.before.answer)
            wordings, answer = _merged(self.before, index.contents.entries[position], wordings, answer)
            _refuse_taken(index, wordings, position)
            index.edit(lambda contents: contents.updated(position, tuple(wordings), answer or ""))
        name = EntryName.model_construct(question=wordings[0], answer=answer)
        decisions = [DecisionForm(text=text, entry=name) for text in self.messages]
        return Decisions(decisions=decisions, replace=self.replace).apply(index) if decisions else {}

    def _remove(self, index: Index) -> Report:
        if self.before is None:
            raise Refusal(422, "invalid", "Give `before`, `after` or both.")
        position = _position(index, self.before.wordings, self.before.answer)
        entry = index.contents.entries[position]
        if set(entry.wordings) - set(self.before.wordings) or entry.answer != (self.before.answer or None):
            raise _changed(entry)
        if len(index.contents.entries) == 1:
            raise Refusal(422, "last_entry", "That is the last entry, and an FAQ needs one.")
        index.edit(lambda contents: contents.without_entry(position))
        return {}


class DecisionForm(BaseModel):
    text: Text
    entry: EntryName | None = Field(description="null for a message that the FAQ does not cover.")

    def position(self, index: Index) -> int | None:
        return _position(index, [self.entry.question], self.entry.answer) if self.entry else None


class Decisions(BaseModel):
    decisions: BoundedList[DecisionForm]
    replace: bool = Field(False, description="Whether other decisions on these messages may be replaced.")

    def apply(self, index: Index) -> Report:
        if not all(any(map(str.isalnum, each.text)) for each in self.decisions):
            raise Refusal(422, "empty", "A message has no letter or digit.")
        report = index.learn(Decision(each.text, each.position(index)) for each in self.decisions)
        if report["changed"] and not self.replace:
            raise Refusal(409, "decided_otherwise", "A message has been decided otherwise. Send `replace`.")
        return report


class Undoing(BaseModel):
    messages: BoundedList[Text]

    def apply(self, index: Index) -> Report:
        return index.unlearn(self.messages)


class Correction(BaseModel):
    word: Text
    relation: Relation
    other: Text | None = None

    def row(self) -> CorrectionRow:
        other = None if self.relation == "term" else self.other or ""
        for word in (self.word, other):
            if word is not None and (not 0 < len(word) <= MAX_WORD_CHARACTERS or "\n" in word):
                message = f"A word is one line of 1 to {MAX_WORD_CHARACTERS} characters."
                raise Refusal(422, "bad_word", message, limit=MAX_WORD_CHARACTERS)
        return CorrectionRow(self.word, self.relation, other, "the new correction")


class CorrectionChange(BaseModel):
    before: Correction | None = Field(None, description="The one to remove or replace.")
    after: Correction | None = Field(None, description="The one to add.")

    def apply(self, index: Index) -> Report:
        old, new = (each and each.row() for each in (self.before, self.after))
        gone = [each[:3] for each in (old, new) if each]
        rows = [row for row in index.contents.corrections if row[:3] not in gone]
        try:
            index.edit(lambda contents: replace(contents, corrections=(*rows, new) if new else tuple(rows)))
        except LetdglError as error:
            raise Refusal(409, "contradiction", str(error)) from error
        return {}


class ReplyChange(BaseModel):
    verdict: Literal["answer", "suggest", "none"]
    before: Text
    after: Text = Field(description="Empty for the default.")

    def apply(self, index: Index) -> Report:
        held = index.contents.replies
        current, slot = (DEFAULT_REPLIES | held)[self.verdict], REQUIRED_SLOT.get(self.verdict, "")
        if self.after and slot not in self.after:
            raise Refusal(422, "no_slot", f"This reply must hold {slot}.", slot=slot)
        if current not in (self.before, self.after):
            raise Refusal(409, "reply_changed", "Someone has changed this reply meanwhile.", current=current)
        replies = {name: text for name, text in (held | {self.verdict: self.after}).items() if text}
        index.edit(lambda contents: replace(contents, replies=replies))
        return {}


FORMS = {
    "entries": EntryChange,
    "decisions": Decisions,
    "undo": Undoing,
    "corrections": CorrectionChange,
    "replies": ReplyChange,
}


def _position(index: Index, wordings: Sequence[str], answer: str | None) -> int:
    """Finds the entry that had these, though its wordings or its answer may have changed since."""
    entries, seen = index.contents.entries, set(wordings)
    fits = [(len(seen.intersection(each.wordings)), each.answer == answer) for each in entries]
    if (best := max(fits))[0] == 0:
        raise Refusal(409, "entry_gone", "Someone has removed this entry meanwhile, or rewritten it.")
    return fits.index(best)


def _merged(
    seen: EntryForm, current: Entry, wordings: list[str], answer: str | None
) -> tuple[list[str], str | None]:
    seen_answer = seen.answer or None
    if answer != seen_answer and current.answer not in (seen_answer, answer):
        raise _changed(current)
    before, now, ours = set(seen.wordings), set(current.wordings), set(wordings)
    merged = [each for each in wordings if each in now or each not in before]
    merged += [each for each in current.wordings if each not in before and each not in ours]
    if not merged:
        raise _changed(current)
    if wordings[0] == seen.wordings[0] and current.wordings[0] in merged:  # we chose no other question
        merged.sort(key=lambda each: each != current.wordings[0])
    return merged, current.answer if answer == seen_answer else answer


def _refuse_taken(index: Index, wordings: Sequence[str], own: int | None) -> None:
    """Refuses a wording of another entry, since that entry would lose it."""
    entries = index.contents.entries
    new = set(wordings) - set(() if own is None else entries[own].wordings)
    for entry in entries:
        if taken := new.intersection(entry.wordings):
            message = f"The entry {entry.wordings[0]} already has the wording {min(taken)}."
            raise Refusal(409, "wording_taken", message, wording=min(taken), question=entry.wordings[0])


def _changed(entry: Entry) -> Refusal:
    current = {"wordings": list(entry.wordings), "answer": entry.answer}
    return Refusal(409, "entry_changed", "Someone has changed this entry meanwhile.", current=current)
