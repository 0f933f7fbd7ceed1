"""An index that is open: asking it, changing it by steps, and saving it beside other writers."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError
from letdgl.tables.corrections import read_corrections
from letdgl.tables.formats.reading import Source
from letdgl_faq.evaluation.checks import compared
from letdgl_faq.index.descriptions import Described, asking, described, steps_of
from letdgl_faq.index.parts import read_snapshot, staged
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.store import edits
from letdgl_faq.store import folder as store
from letdgl_faq.store.contents import Contents, changes_between
from letdgl_faq.store.fared import keep_counts, note_fared, read_fared
from letdgl_faq.store.history import FORGET, Step
from letdgl_faq.store.log import Log, stored_log
from letdgl_faq.store.message_log import Message
from letdgl_faq.store.migrations import read_manifest

Measure = Callable[[Path, Snapshot, Snapshot], object]


def measure_step(folder: Path, before: Snapshot, after: Snapshot) -> None:
    """Asks the test questions before and after the latest step, and notes how they fared."""
    if after.contents.checks:
        note_fared(folder, after.history.versions[-1], checks_between(before, after))


def checks_between(before: Snapshot, after: Snapshot) -> dict[str, Any] | None:
    is_comparable = after.contents.checks and before.contents.entries
    asked = before.changed(contents=replace(before.contents, checks=after.contents.checks))
    return compared(after.outcomes, asked.outcomes if is_comparable else ())


class Index:
    """Changes act at once on `draft`, and `saved` is what the folder held. Threads may share it.

    All that changes between two saves is one step of the history.
    """

    saved: Snapshot
    draft: Snapshot
    step: Step  # all of the coming step but its changes
    _tried: tuple[Snapshot | None, Snapshot]

    def __init__(self, folder: Path, saved: Snapshot, trial: Contents | None = None) -> None:
        """The corrections of `trial` are used in the place of the stored ones, and are never saved."""
        self.folder, self.trial, self.lock = folder.resolve(), trial, threading.RLock()
        self.stage: Path | None = None  # while it is being written, the place for its new parts
        self._adopt(saved)

    @classmethod
    def load(
        cls,
        folder: Path,
        words: "Source | None" = None,
        device: str = "auto",
        precision: str = "auto",
        earlier: "Index | None" = None,
    ) -> "Index":
        """Opens the folder. An `earlier` load of it lends the parts that have not changed."""
        rows = None if words is None else read_corrections(words)
        saved = read_snapshot(folder, str(device), precision, earlier.saved if earlier else None)
        saved.encoder.model.with_corrections(rows or ())  # names the lines that contradict each other
        return cls(folder, saved, None if rows is None else Contents().with_corrections(rows))

    @property
    def contents(self) -> Contents:
        return self.draft.contents

    @property
    def snapshot(self) -> Snapshot:
        """Gives what answers: the draft, under any trial corrections."""
        with self.lock:
            if self.trial is not None and self._tried[0] is not self.draft:
                contents = replace(self.contents, corrections=self.trial.corrections)
                self._tried = self.draft, self.draft.changed(contents=contents)
            return self.draft if self.trial is None else self._tried[1]

    @property
    def search(self) -> SearchIndex:
        return self.snapshot.search

    def log(self, more: Sequence[Message] | None = None) -> Log:
        """Gives the messages that the index was built with, followed by any `more` of its service."""
        part = self.draft.manifest.log
        if part is None and more is None:
            raise LetdglError(f"{self.folder} has no log of messages. `letdgl faq build --log` adds one.")
        if part and not (self.folder / part).exists():  # a later build has replaced it
            part = read_manifest(self.folder).log
        return stored_log(self.folder, part).with_served(more or ())

    def history(self, count: int | None = None) -> list[Described]:
        return steps_of(self.saved, read_fared(self.folder, self.saved.history), count)

    def change(
        self,
        contents: Contents,
        messages: Mapping[str, str] | None = None,
        *,
        may_share: bool = False,
        yes: bool = False,
    ) -> None:
        """Makes these the contents, or refuses them. Every change of an FAQ passes through here.

        Args:
            contents: The FAQ as it is to be.
            messages: The texts of the messages that are decided for the first time, by their ids.
            may_share: Whether an entry may gain another's wording, as the branches in a sheet do.
            yes: Whether it may remove more than a few entries, or make one stop answering.
        """
        with self.lock:
            old, changes = self.draft, changes_between(self.contents, contents)
            for each in changes:
                if each.part == "entries" and each.after:
                    edits.check_entry(each.after, old.encoder.is_readable)
            gained = edits.new_wordings(changes, old.key) if old.contents.entries or old.decisions else {}
            clashes = dict(edits.clashes(contents, gained, old.key))
            if clashes and not may_share:
                raise next(iter(clashes.values()))
            texts = {**old.messages, **messages} if messages else old.messages
            if not yes:
                edits.check_removals(old.contents, changes)
            if not yes and self.step.undoes is None:
                edits.check_answers(old.contents, changes, clashes, texts, old.key)
            if gained and self.step.undoes is None:
                # A decided message outranks a wording, so an older decision must give way to a new wording.
                held = {old.message_like(each): owner for each, (owner, _) in gained.items()}
                kept = {at: entry for at, entry in contents.decisions.items() if held.get(at, entry) == entry}
                contents = replace(contents, decisions=kept)
            self.draft = old.changed(contents=contents, **({"messages": texts} if messages else {}))

    def undo(self, number: int | None, *, yes: bool) -> None:
        """Takes back a step, or the latest. Call it on an index that has no other change."""
        history = self.saved.history
        number = history.to_undo(number)
        contents, lost = history.undoing(number, self.contents)
        gained = edits.new_wordings(changes_between(self.contents, contents), self.draft.key)
        rivals = {entry for entry, _ in edits.clashes(contents, gained, self.draft.key)}
        for at in range(number + 1, len(history) + 1) if rivals else ():
            later = [each for each in history.steps[at].changes if each.key in rivals]
            added = edits.new_wordings(later, self.draft.key)
            for key in gained.keys() & added.keys():
                lost[at] = later
                contents = edits.without_wording(contents, added[key][0], key, self.draft.key)
        if lost and not yes:
            shown = [each | {"step": at} for at, own in lost.items() for each in described(self.draft, own)]
            raise asking("later_work", f"Undoing step {number} would also undo later work.", shown)
        self.step = replace(self.step, undoes=number)
        self.change(contents, may_share=True, yes=yes)

    def is_latest(self) -> bool:
        return read_manifest(self.folder) == self.saved.manifest

    def save(self) -> None:
        with self.lock, store.writing(self.folder, wait=False) as self.stage:
            if not self.is_latest():
                raise LetdglError(f"{self.folder} was changed after it was loaded. Load and edit it again.")
            self.commit()

    @contextmanager
    def editing(self, source: str = "python", measure: Measure = measure_step) -> Iterator["Index"]:
        """Yields the latest index, once no one else is writing. Leaving saves it, and makes it ours."""
        if self.draft is not self.saved:
            raise LetdglError("This FAQ has changes that are not saved. Call `save()` first.")
        with store.writing(self.folder, wait=True) as stage:
            latest = Index.load(self.folder, earlier=self)
            latest.stage, latest.step = stage, Step(source)
            yield latest
            latest.commit(measure)
            latest.saved.search  # noqa: B018 - it is made now, so that no question waits for it
            with self.lock:
                self._adopt(latest.saved)

    def commit(self, measure: Measure = measure_step) -> None:
        """Puts the draft in use, as one step. The caller holds the folder's lock."""
        assert self.stage
        before, draft = self.saved, self.draft
        step = replace(
            self.step,
            changes=changes_between(before.contents, draft.contents),
            time=datetime.now(UTC).isoformat(),
        )
        is_a_step = bool(step.changes or step.rows or step.undoes or step.source == FORGET)
        history = draft.history.with_step(step) if is_a_step else draft.history
        is_changed = is_a_step or draft.manifest != before.manifest
        manifest = draft.manifest.model_copy(update={"exported_from": None} if is_changed else {})
        after = staged(self.stage, draft.changed(manifest=manifest, history=history), before)
        store.commit(self.stage, after.manifest)
        self._adopt(after)
        if step.source == FORGET:
            keep_counts(self.folder, before.history)
        elif is_a_step:
            measure(self.folder, before, after)

    def _adopt(self, saved: Snapshot) -> None:
        self.saved = self.draft = saved
        self.step = Step("python")
        self._tried = None, saved
