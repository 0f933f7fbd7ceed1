"""The keeper's changes, each applied to the latest FAQ.

A change says what its author saw. It merges with what others did meanwhile, and is refused where it would
undo that, so nobody's work is lost unnoticed.
"""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from letdgl.errors import LetdglError
from letdgl.limits import MAX_WORD_CHARACTERS
from letdgl.serving.service import BoundedList, checked, whole_characters
from letdgl.tables.corrections import CorrectionRow, Relation
from letdgl_faq.faults import Conflict, Fault
from letdgl_faq.index.descriptions import asking, described
from letdgl_faq.index.open_index import Index
from letdgl_faq.learning.decisions import Decision, decide, undecide
from letdgl_faq.learning.topics import FROM_A_TOPIC
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.store.contents import Change
from letdgl_faq.store.edits import with_random_id
from letdgl_faq.store.merging import merged
from letdgl_faq.web.replies import DEFAULT_REPLIES, ReplyName, check_reply

Text = Annotated[str, AfterValidator(lambda text: checked(text).strip())]
Report = dict[str, Any]
Replacing = Annotated[bool, Field(description="Whether it may replace what others have decided or changed.")]


class EntryName(BaseModel):
    """Names an entry by its id, or else by a wording and, if several have that, by its answer."""

    id: str | None = None
    question: Text | None = None
    answer: str | None = None

    def entry(self, index: Index) -> FaqEntry:
        entries = index.contents.entries
        if self.id in entries:
            return entries[self.id]
        found = [each for each in entries.values() if not self.id and self.question in each.wordings]
        found = [each for each in found if each.answer == self.answer] or found
        if len(found) > 1:
            raise Conflict("ambiguous", "Several entries have this question. Name one by its `id`.")
        if not found:
            raise Conflict("entry_gone", "Someone has removed this entry meanwhile.")
        return found[0]


class OfMessages(BaseModel):
    """A change that stores the texts of messages, which must not return once they are deleted."""

    forgotten_at: int | None = Field(None, description="That of /keeper/faq, when the messages were read.")
    replace: Replacing = False

    def decided(self, index: Index, decisions: list[Decision]) -> Report:
        if decisions and self.forgotten_at not in (None, index.saved.history.forgotten_at):
            raise Conflict("messages_deleted", "The messages were deleted after they were read.")
        return decide(index, decisions, yes=self.replace)


class EntryForm(BaseModel):
    id: str | None = None
    wordings: Annotated[list[Text], Field(fail_fast=True)]
    answer: Annotated[str, AfterValidator(lambda text: whole_characters(text).strip())] | None = None

    def over(self, entry: FaqEntry) -> FaqEntry:
        return replace(
            entry, wordings=tuple(dict.fromkeys(filter(None, self.wordings))), answer=self.answer or None
        )


class EntryChange(OfMessages):
    before: EntryForm | None = Field(None, description="The entry as it was seen. Leave it out to add one.")
    after: EntryForm | None = Field(None, description="Leave it out to remove the entry.")
    messages: BoundedList[Text] = Field([], description="Messages to decide for this entry.")

    def apply(self, index: Index) -> Report:
        if not (self.before or self.after):
            raise Fault("invalid", "Give `before`, `after` or both.")
        if self.after and not any(self.after.wordings):
            raise Fault("no_wording", "An entry needs a question.")
        entry, current = self._merged(index)
        if entry is None:
            entries = {key: each for key, each in index.contents.entries.items() if each is not current}
            index.change(replace(index.contents, entries=entries))
            return {}
        index.change(index.contents.with_entries([entry]), yes=self.replace)
        own = set(map(index.draft.key, entry.wordings))
        decisions = [Decision(text, entry.id) for text in self.messages if index.draft.key(text) not in own]
        return {"id": entry.id} | (self.decided(index, decisions) if decisions else {})

    def _merged(self, index: Index) -> tuple[FaqEntry | None, FaqEntry | None]:
        if self.before is None:
            return with_random_id(self.after.over(FaqEntry((), None, {}))) if self.after else None, None
        question = next(iter(self.before.wordings), None)
        current = EntryName(id=self.before.id, question=question, answer=self.before.answer).entry(index)
        wanted = self.after.over(current) if self.after else None
        entry, clashes = merged(self.before.over(current), wanted, current, wins=False)
        if clashes:
            held = {"id": current.id, "wordings": list(current.wordings), "answer": current.answer}
            raise Conflict("entry_changed", "Someone has changed this entry meanwhile.", current=held)
        return entry, current


class DecisionForm(BaseModel):
    text: Text
    entry: EntryName | None = Field(description="null for a message that the FAQ does not cover.")


class Decisions(OfMessages):
    decisions: BoundedList[DecisionForm]
    is_for_topic: bool = Field(False, description="Whether not covering these closes their topic.")

    def apply(self, index: Index) -> Report:
        if self.is_for_topic:
            index.step = replace(index.step, source=FROM_A_TOPIC)
        decisions = [
            Decision(each.text, each.entry.entry(index).id if each.entry else None) for each in self.decisions
        ]
        return self.decided(index, decisions)


class Undoing(BaseModel):
    step: int | None = Field(None, description="The step of the history to take back.")
    messages: BoundedList[Text] = Field([], description="Or else the texts or ids of those to undecide.")
    seen: str | None = Field(None, description="The id that they were seen to have, or empty if not covered.")
    replace: Replacing = False

    def apply(self, index: Index) -> Report:
        if self.step is not None:
            index.undo(self.step, yes=self.replace)
            return {}
        draft = index.draft
        keys = {draft.message_id(each) for each in self.messages}
        held = (Change("decisions", key, None, draft.decisions[key]) for key in draft.decisions.keys() & keys)
        others = [each for each in held if self.seen not in (None, each.after)]
        if others and not self.replace:
            raise asking("later_work", "Someone has decided that otherwise since.", described(draft, others))
        return undecide(index, self.messages, yes=self.replace)


class Correction(BaseModel):
    word: Text
    relation: Relation
    other: Text | None = None

    def row(self) -> CorrectionRow:
        other = None if self.relation == "term" else self.other or ""
        for word in (self.word, other):
            if word is not None and (not 0 < len(word) <= MAX_WORD_CHARACTERS or "\n" in word):
                message = f"A word is one line of 1 to {MAX_WORD_CHARACTERS} characters."
                raise Fault("bad_word", message, limit=MAX_WORD_CHARACTERS)
        return CorrectionRow(self.word, self.relation, other, "the new correction")


class CorrectionChange(BaseModel):
    before: Correction | None = Field(None, description="The one to remove or replace.")
    after: Correction | None = Field(None, description="The one to add.")

    def apply(self, index: Index) -> Report:
        old, new = (each and each.row() for each in (self.before, self.after))
        rows = [row for row in index.contents.corrections.values() if not old or row[:3] != old[:3]]
        try:
            index.change(index.contents.with_corrections([*rows, new] if new else rows))
        except LetdglError as error:
            raise Conflict("contradiction", str(error)) from error
        return {}


class ReplyChange(BaseModel):
    verdict: ReplyName
    before: Text
    after: Text = Field(description="Empty for the default.")

    def apply(self, index: Index) -> Report:
        held = index.contents.replies
        check_reply(self.verdict, self.after or DEFAULT_REPLIES[self.verdict])
        if (current := (DEFAULT_REPLIES | held)[self.verdict]) not in (self.before, self.after):
            raise Conflict("reply_changed", "Someone has changed this reply meanwhile.", current=current)
        replies = {name: text for name, text in (held | {self.verdict: self.after}).items() if text}
        index.change(replace(index.contents, replies=replies))
        return {}


FORMS = {
    "entries": EntryChange,
    "decisions": Decisions,
    "undo": Undoing,
    "corrections": CorrectionChange,
    "replies": ReplyChange,
}
