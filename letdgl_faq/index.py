"""An index that is open: asking it, editing it, and saving it beside other writers."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError
from letdgl.resources import one_blas_thread
from letdgl.tables.corrections import CorrectionRow, read_corrections
from letdgl.tables.formats.reading import Source
from letdgl_faq.evaluation.checks import Outcome, compared, outcomes
from letdgl_faq.learning.decisions import Decision, with_decisions
from letdgl_faq.results import Answer
from letdgl_faq.scoring.answers import answers
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.snapshot import Snapshot, read_snapshot
from letdgl_faq.store import folder as store
from letdgl_faq.store.contents import Contents
from letdgl_faq.store.log import Log, stored_log
from letdgl_faq.store.migrations import read_manifest

Corrections = tuple[CorrectionRow, ...]


class Index:
    """Edits act at once on `snapshot`, and `saved` is what the folder held. Threads may share it."""

    snapshot: Snapshot
    _search: SearchIndex | None

    def __init__(
        self,
        folder: Path,
        saved: Snapshot,
        trial: Corrections | None = None,
        search: SearchIndex | None = None,
    ) -> None:
        """`trial` corrections are used in the place of the stored ones, and are never saved."""
        self.folder, self.trial, self._lock = folder.resolve(), trial, threading.RLock()
        self._adopt(saved, search)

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
        trial = None if words is None else tuple(read_corrections(words))
        return cls(
            folder,
            read_snapshot(folder, str(device), precision, earlier.snapshot if earlier else None),
            trial,
        )

    @property
    def contents(self) -> Contents:
        return self.snapshot.contents

    @property
    def search(self) -> SearchIndex:
        """It is made when it is first needed, so that the texts of several edits are encoded together."""
        with self._lock:
            if self._search is None:
                self.snapshot = self.snapshot.fully_encoded()
                self._search = self.snapshot.search_index()
            return self._search

    def ask(self, queries: Sequence[str], top: int, *, reasons: bool = True) -> list[Answer]:
        with one_blas_thread():
            return answers(self.search, queries, threshold=self.threshold, top=top, reasons=reasons)

    def outcomes(self) -> list[Outcome]:
        """Asks the keeper's test questions."""
        with one_blas_thread():
            return outcomes(self.search, self.contents.checks, self.threshold) if self.contents.checks else []

    def log(self, more: Sequence[str] | None = None) -> Log:
        """Gives the messages that the index was built with, followed by any `more`."""
        part = self.snapshot.manifest.log
        if part is None and more is None:
            raise LetdglError(
                f"{self.folder} has no log of messages. Give it one with `letdgl faq build --log`."
            )
        if part and not (self.folder / part).exists():  # a later build has replaced it
            part = read_manifest(self.folder).log
        return stored_log(self.folder, part).with_messages(more or ())

    def edit(self, change: Callable[[Contents], Contents]) -> None:
        with self._lock:
            self.snapshot = self.snapshot.with_contents(change(self.contents))
            self._search, self._is_edited = None, True

    def learn(self, decisions: Iterable[Decision]) -> dict[str, Any]:
        """Applies all the decisions or none of them, and reports what changed."""
        with self._lock:
            learnt, report = with_decisions(self.contents, decisions, self.snapshot.encoder.key)
            return report | self._checked_edit(learnt)

    def unlearn(self, messages: Iterable[str]) -> dict[str, Any]:
        with self._lock:
            key, before = self.snapshot.encoder.key, self.contents
            keys = set(map(key, messages))
            after = before.undecided(lambda text: key(text) in keys).without_unused_answers()
            return {"undone": len(before.decisions()) - len(after.decisions())} | self._checked_edit(after)

    @property
    def has_log(self) -> bool:
        return bool(self.snapshot.manifest.log or self.snapshot.manifest.graph)

    def clear_log(self) -> None:
        with self._lock:
            manifest = self.snapshot.manifest.model_copy(update={"log": None, "graph": None})
            self.snapshot = replace(self.snapshot, manifest=manifest, graph=None)
            self.edit(lambda contents: contents)

    def is_latest(self) -> bool:
        return read_manifest(self.folder) == self.saved.manifest

    def save(self) -> None:
        with self._lock, store.writing(self.folder, wait=False) as stage:
            if not self.is_latest():
                raise LetdglError(
                    f"{self.folder} was changed after it was loaded. Load it, and edit it again."
                )
            self._commit(stage)

    @contextmanager
    def editing(self) -> Iterator["Index"]:
        """Yields the latest index, once no one else is writing. Leaving saves it, and makes it ours."""
        if self._is_edited:
            raise LetdglError("This FAQ has changes that are not saved. Call `save()` first.")
        with store.writing(self.folder, wait=True) as stage:
            draft = Index.load(self.folder, earlier=self)
            yield draft
            draft._commit(stage)
            search = draft.search if self.trial is None else None
            with self._lock:
                self._adopt(draft.saved, search)

    def _checked_edit(self, contents: Contents) -> dict[str, Any]:
        before = self.outcomes()
        self.edit(lambda _: contents)
        return {"checks": compared(self.outcomes(), before)}

    def _adopt(self, saved: Snapshot, search: SearchIndex | None) -> None:
        self.snapshot = saved if self.trial is None else saved.with_corrections(self.trial)
        self.saved, self.threshold = saved, saved.manifest.threshold
        self._search, self._is_edited = search, False

    def _commit(self, stage: Path) -> None:
        edited = self.snapshot = self.snapshot.fully_encoded()
        if self.trial is not None:
            edited = edited.with_corrections(self.saved.contents.corrections).fully_encoded()
        own = {"threshold": float(self.threshold), "exported_from": None}
        manifest = edited.staged(stage).manifest.model_copy(update=own)
        store.commit(stage, manifest)
        self.saved, self.snapshot = (replace(each, manifest=manifest) for each in (edited, self.snapshot))
        self._is_edited = False
