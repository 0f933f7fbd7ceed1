"""The public face of an FAQ. It checks a program's arguments, and hands the work to an `Index`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from letdgl.errors import LetdglError
from letdgl.storage.shared_runs import run_folder
from letdgl.tables.bad_rows import checked_text
from letdgl.tables.formats.reading import ReadOptions, as_source, is_frame
from letdgl_faq.index.open_index import Index, checks_between
from letdgl_faq.jobs.building import Build, build_index
from letdgl_faq.jobs.evaluating import measure
from letdgl_faq.jobs.forgetting import forget_in_index
from letdgl_faq.learning.decisions import Decision, decide, undecide
from letdgl_faq.learning.review import review
from letdgl_faq.learning.review_sheet import read_decisions
from letdgl_faq.learning.topics import topics
from letdgl_faq.limits import MAX_FAQ_RESULTS, MAX_REVIEWED
from letdgl_faq.results import Answer, ReviewItem, Topic
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.sheets.queries import read_queries
from letdgl_faq.store import edits

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = str | os.PathLike[str]
FileOrFrame: TypeAlias = "PathLike | DataFrame"
Wordings = str | Sequence[str]
Notes = Mapping[str, str] | None


class Faq:
    """An FAQ that answers a question, asks back or says no.

    Make one with `Faq.build` or `Faq.load`. A change acts at once, and lasts when it is saved. Threads
    may share an FAQ.
    """

    def __init__(self, index: Index, report: dict[str, Any] | None = None) -> None:
        self._index, self.report = index, report

    @classmethod
    def build(
        cls,
        faq: FileOrFrame,
        out: PathLike,
        *,
        log: "FileOrFrame | None" = None,
        log_column: str | None = None,
        log_staff: str | Sequence[str] = (),
        check: "FileOrFrame | None" = None,
        run: PathLike | None = None,
        words: "FileOrFrame | None" = None,
        precision_target: float | None = None,
        prefer_sheet: bool = False,
        yes: bool = False,
        lexicon: PathLike | Sequence[PathLike] | None = None,
        segmenters: Sequence[str] | None = None,
        encoder: PathLike | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        device: str = "auto",
        precision: str = "auto",
    ) -> "Faq":
        """Builds an index from a sheet of questions and answers, or brings one up to date.

        The result's `report` holds what `letdgl faq build --json` prints.

        Args:
            faq: The sheet, as a file or a DataFrame.
            out: The folder of the index.
            log: A file or a DataFrame of customers' messages to learn from.
            log_column: The log's column of messages, by name or by position from 1.
            log_staff: Your own accounts in the log, whose messages are left out.
            check: A file or a DataFrame of test questions, which are asked after each change.
            run: An aligned run that reads the texts. By default it is an untrained one.
            words: A file or a DataFrame of corrections.
            precision_target: The share of answers that should be right. A new index takes 0.9.
            prefer_sheet: Whether the sheet wins where it contradicts an edit that was made in the index.
            yes: Whether to go on where the command would ask first.
            lexicon: Where senses come from: openhownet, sample, none or a file, or a list of these.
            segmenters: The segmenters' names. By default it is jieba alone.
            encoder: A Hugging Face name or a folder.
            columns: The sheet's columns, as "QUESTION,ANSWER".
            encoding: The encoding of a text file, which is detected by default.
            sheet: The sheet of a workbook to read.
            device: Where the model runs: auto, cpu, cuda, cuda:N or mps.
            precision: The encoder's precision: auto, fp32, bf16 or int8.
        """
        recipe = {"lexicon": lexicon, "segmenters": segmenters}
        job = Build(
            faq=as_source(faq),
            out=Path(out).expanduser(),
            settings=[{"recipe": recipe, "model": {"encoder": encoder and os.fspath(encoder)}}],
            options=ReadOptions(encoding=encoding, columns=columns, sheet=sheet),
            run=run_folder(run) if run else None,
            words=as_source(words),
            log=as_source(log),
            log_column=log_column,
            log_staff=[log_staff] if isinstance(log_staff, str) else log_staff,
            check=as_source(check),
            precision_target=precision_target,
            prefer_sheet=prefer_sheet,
            yes=yes,
            device=str(device),
            precision=precision,
        )
        return cls(*build_index(job))

    @classmethod
    def load(
        cls,
        index: PathLike,
        *,
        words: "FileOrFrame | None" = None,
        device: str = "auto",
        precision: str = "auto",
    ) -> "Faq":
        """Opens an index.

        Args:
            index: The folder of the index.
            words: Corrections that are tried in the place of the index's own, and never saved.
            device: As for `build`.
            precision: As for `build`.
        """
        return cls(Index.load(Path(index).expanduser(), as_source(words), device, precision))

    @property
    def entries(self) -> list[FaqEntry]:
        """Each entry has its `id`, its `wordings`, its `answer`, and its sheet's other columns as `extra`."""
        return [replace(each, extra=dict(each.extra)) for each in self._index.contents.entries.values()]

    @property
    def decisions(self) -> dict[str, int | None]:
        """Maps each decided message to its entry's position, or to None if the FAQ does not cover it."""
        draft = self._index.draft
        positions = {key: position for position, key in enumerate(draft.contents.entries)}
        return {
            text: positions.get(draft.decisions[key])
            for key, text in draft.messages.items()
            if key in draft.decisions
        }

    @property
    def threshold(self) -> float:
        """An entry is the answer only if its score reaches this."""
        return self._index.contents.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        with self._index.lock:
            self._index.change(replace(self._index.contents, threshold=float(value)))

    def ask(self, query: str, top: int = 3, *, reasons: bool = True) -> Answer:
        """Answers a query, with the keys of `letdgl faq ask --json`.

        Args:
            query: The customer's message.
            top: How many entries to list as `results`, up to 100.
            reasons: If false, it is quicker and leaves out `logit`, `base`, `check`, `words` and `behind_on`.
        """
        return self.ask_many([query], top, reasons=reasons)[0]

    def ask_many(self, queries: Sequence[str], top: int = 3, *, reasons: bool = True) -> list[Answer]:
        """Answers each of the `queries` as `ask` would, and is quicker than asking one by one."""
        if isinstance(queries, str):
            raise LetdglError("`queries` must be a list of texts. For one text, call `ask`.")
        if not 1 <= top <= MAX_FAQ_RESULTS:
            raise LetdglError(f"`top` must be from 1 to {MAX_FAQ_RESULTS}.")
        return self._index.snapshot.ask([checked_text(query, "The query") for query in queries], top, reasons)

    def eval(self, queries: FileOrFrame, *, against: "Faq | None" = None) -> dict[str, Any]:
        """Measures the FAQ, and gives the keys of `letdgl faq eval --json`.

        Args:
            queries: A file or a DataFrame of queries with their right answers.
            against: Another FAQ to compare with.
        """
        other = against._index if against else None
        return measure(self._index, read_queries(as_source(queries)), other).figures

    def add(self, wordings: Wordings, answer: str | None = None, extra: Notes = None) -> None:
        """Adds an entry, or adds to the one that has this answer or this question.

        Args:
            wordings: One or more ways to ask. Each leaves any other entry, unless it is that entry's only
                wording, which is an error.
            answer: The entry's answer, which replaces an earlier one.
            extra: The entry's other columns, by name.
        """
        texts, answer, notes = self._checked(() if wordings is None else wordings, answer, extra)
        with self._index.lock:
            new = FaqEntry(tuple(dict.fromkeys(texts)), answer or None, dict(notes or {}))
            self._put(edits.joined(self._index.contents, edits.with_random_id(new), self._index.draft.key))

    def update(
        self,
        name: str | int,
        *,
        wordings: Wordings | None = None,
        answer: str | None = None,
        extra: Notes = None,
        yes: bool = False,
    ) -> None:
        """Replaces those parts of an entry that are given.

        Args:
            name: The entry's id, its answer, one of its wordings, or its position.
            wordings: All of its new wordings.
            answer: Its new answer.
            extra: Its other columns, by name.
            yes: It must be true to empty an answer.
        """
        texts, answer, notes = self._checked(wordings, answer, extra)
        with self._index.lock:
            old = self._find(name)
            answer = old.answer if answer is None else answer or None
            cells = old.extra if notes is None else dict(notes)
            self._put(FaqEntry(tuple(dict.fromkeys(texts)) or old.wordings, answer, cells, old.id), yes=yes)

    def remove(self, name: str | int) -> None:
        """Removes the entry that `name` names, as in `update`. An undo brings it back with its decisions."""
        with self._index.lock:
            entries = dict(self._index.contents.entries)
            del entries[self._find(name).id]
            self._index.change(replace(self._index.contents, entries=entries))

    def review(self, count: int | None = None) -> list[ReviewItem]:
        """Lists the `count` logged messages whose decisions would teach the FAQ most."""
        return review(self._index.search, self._index.log(), _checked_count(count))

    def topics(self, count: int | None = None) -> list[Topic]:
        """Groups the logged messages that the FAQ does not cover into `count` topics, the largest first."""
        return topics(self._index.log(), self._index.snapshot, _checked_count(count))

    def learn(
        self, decisions: "Iterable[tuple[str, str | int | None]] | FileOrFrame", *, yes: bool = False
    ) -> dict[str, Any]:
        """Teaches the FAQ which entry answers each of some messages.

        Args:
            decisions: A filled review, or pairs of a message and its entry, named as in `update`. None in
                the entry's place means that the FAQ does not cover the message.
            yes: It must be true for a review to replace a decision that was made since it was written.
        """
        before, (read, is_review) = self._index.snapshot, self._decisions(decisions)
        report = decide(self._index, read, yes=yes, are_latest=not is_review)
        return report | {"checks": checks_between(before, self._index.snapshot)}

    def unlearn(self, messages: "Iterable[str] | FileOrFrame", *, yes: bool = False) -> dict[str, Any]:
        """Takes back decisions.

        Args:
            messages: The messages' texts, or a review that holds them.
            yes: It must be true to remove an entry that was written for one of them.
        """
        texts: Any = [each.text for each in self._decisions(messages)[0]] if _is_table(messages) else messages
        before = self._index.snapshot
        report = undecide(self._index, [checked_text(each, "A message") for each in texts], yes=yes)
        return report | {"checks": checks_between(before, self._index.snapshot)}

    def history(self) -> list[dict[str, Any]]:
        """Gives the saved steps with the keys of `faq history --json`, the latest first."""
        return self._index.history()

    def undo(self, step: int | None = None, *, yes: bool = False) -> dict[str, Any]:
        """Takes back a saved step, and saves that as a new one.

        Args:
            step: The step's number. By default it is the latest that still holds.
            yes: It must be true if that would undo someone's later change.
        """
        with self._index.editing() as latest:
            latest.undo(step, yes=yes)
        return self._index.history(1)[0]

    def clear_log(self) -> None:
        """Deletes the index's log and the text of each decided message. What was learnt stays, as vectors."""
        forget_in_index(self._index)

    def save(self) -> None:
        """Writes all changes as one step, unless another writer has changed the index since it was loaded."""
        self._index.save()

    @contextmanager
    def editing(self) -> Iterator["Faq"]:
        """Waits for other writers and yields the latest FAQ. Leaving the block saves its changes."""
        with self._index.editing() as draft:
            yield Faq(draft)

    def _decisions(self, given: Any) -> tuple[list[Decision], bool]:
        if _is_table(given):
            return read_decisions(as_source(given), self._index.draft)
        return [Decision.checked(each) for each in given], False

    def _find(self, name: str | int) -> FaqEntry:
        name = name if isinstance(name, int) else checked_text(name, "The name").strip()
        return edits.find(self._index.contents, name)

    def _put(self, entry: FaqEntry, *, yes: bool = False) -> None:
        contents = edits.with_wordings_moved(self._index.contents, entry, self._index.draft.key)
        self._index.change(contents, yes=yes)

    def _checked(
        self, wordings: Wordings | None, answer: str | None, extra: Notes
    ) -> tuple[tuple[str, ...], str | None, Notes]:
        has_token = self._index.snapshot.encoder.model.has_token
        given = [wordings] if isinstance(wordings, str) else () if wordings is None else wordings
        texts = tuple(checked_text(each, "A wording", has_token).strip() for each in given)
        if (wordings is not None and not texts) or not isinstance(answer, str | None):
            raise LetdglError("An entry needs a wording, and its answer must be text or None.")
        notes = extra and {str(key): str(cell) for key, cell in extra.items()}
        return texts, answer and answer.strip(), notes


def _checked_count(count: int | None) -> int | None:
    if count is not None and not 1 <= count <= MAX_REVIEWED:
        raise LetdglError(f"The count must be from 1 to {MAX_REVIEWED:,}.")
    return count


def _is_table(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or is_frame(value)
