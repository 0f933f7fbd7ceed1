"""The public face of an FAQ. It checks a program's arguments, and hands the work to an `Index`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from letdgl.errors import LetdglError
from letdgl.storage.shared_runs import run_folder
from letdgl.tables.bad_rows import checked_text
from letdgl.tables.formats.reading import ReadOptions, as_source, is_frame
from letdgl_faq.building import Build, build_index
from letdgl_faq.index import Index
from letdgl_faq.learning.decisions import Decision, read_decisions
from letdgl_faq.learning.review import review
from letdgl_faq.learning.topics import topics
from letdgl_faq.limits import MAX_FAQ_RESULTS, MAX_REVIEWED
from letdgl_faq.measuring import measure
from letdgl_faq.results import Answer, ReviewItem, Topic
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.sheets.queries import read_queries

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = str | os.PathLike[str]
FileOrFrame: TypeAlias = "PathLike | DataFrame"
Wordings = str | Sequence[str]
Notes = Mapping[str, str] | None


class Faq:
    """An FAQ that answers a question, asks back or says no. Threads may share it.

    Make one with `Faq.build` or `Faq.load`. A change acts at once, and lasts when it is saved. Where a
    method takes an entry's `name`, that is its answer, one of its wordings, or its position.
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
        check: "FileOrFrame | None" = None,
        run: PathLike | None = None,
        words: "FileOrFrame | None" = None,
        precision_target: float | None = None,
        prefer_sheet: bool = False,
        lexicon: PathLike | Sequence[PathLike] | None = None,
        segmenters: Sequence[str] | None = None,
        encoder: PathLike | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        device: str = "auto",
        precision: str = "auto",
    ) -> "Faq":
        """Builds the index `out` from a sheet of questions and answers, or brings it up to date.

        The keywords are the flags of `letdgl faq build`, and `report` holds the JSON that it prints.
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
            check=as_source(check),
            precision_target=precision_target,
            prefer_sheet=prefer_sheet,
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
        """Opens an index. The corrections in `words` are tried in the place of its own, and never saved."""
        return cls(Index.load(Path(index).expanduser(), as_source(words), device, precision))

    @property
    def entries(self) -> list[FaqEntry]:
        """Each entry has its `wordings`, its `answer`, and its sheet's other columns as `extra`."""
        return self._index.contents.public_entries()

    @property
    def decisions(self) -> dict[str, int | None]:
        """Maps each decided message to its entry's position, or to None if the FAQ does not cover it."""
        return self._index.contents.decisions()

    @property
    def threshold(self) -> float:
        """An entry is the answer only if its score reaches this."""
        return self._index.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self._index.threshold = value

    def ask(self, query: str, top: int = 3, *, reasons: bool = True) -> Answer:
        """Gives the verdict on a query, with its `top` entries. Leaving out the `reasons` is quicker."""
        return self.ask_many([query], top, reasons=reasons)[0]

    def ask_many(self, queries: Sequence[str], top: int = 3, *, reasons: bool = True) -> list[Answer]:
        """Gives what `ask` would for each query, and is quicker than asking one by one."""
        if isinstance(queries, str):
            raise LetdglError("`queries` is a list of texts. For one text there is `ask`.")
        if not 1 <= top <= MAX_FAQ_RESULTS:
            raise LetdglError(f"`top` is from 1 to {MAX_FAQ_RESULTS}.")
        return self._index.ask([checked_text(query, "The query") for query in queries], top, reasons=reasons)

    def eval(self, queries: FileOrFrame, *, against: "Faq | None" = None) -> dict[str, Any]:
        """Measures the FAQ on queries with their right answers, and gives the keys of `faq eval --json`."""
        return measure(
            self._index, read_queries(as_source(queries)), against._index if against else None
        ).figures

    def add(self, wordings: Wordings, answer: str | None = None, extra: Notes = None) -> None:
        """Adds an entry, or adds to the one that has this answer or question. The latest answer counts."""
        texts, answer, notes = self._checked(() if wordings is None else wordings, answer, extra)
        self._index.edit(lambda contents: contents.added(texts, answer or None, notes or {}))

    def update(
        self,
        name: str | int,
        *,
        wordings: Wordings | None = None,
        answer: str | None = None,
        extra: Notes = None,
    ) -> None:
        """Replaces those parts of an entry that are given."""
        parts = self._checked(wordings, answer, extra)
        self._index.edit(lambda contents: contents.updated(contents.find(name), *parts))

    def remove(self, name: str | int) -> None:
        """Removes an entry, with all its wordings and decisions."""
        self._index.edit(lambda contents: contents.without_entry(contents.find(name)))

    def review(self, count: int | None = None) -> list[ReviewItem]:
        """Lists the logged messages whose decisions would teach the FAQ most."""
        return review(self._index.search, self._index.log(), _checked_count(count))

    def topics(self, count: int | None = None) -> list[Topic]:
        """Groups the logged messages that the FAQ does not cover by what they ask, largest group first."""
        return topics(self._index.log(), self._index.search, _checked_count(count))

    def learn(self, decisions: "Iterable[tuple[str, str | int | None]] | FileOrFrame") -> dict[str, Any]:
        """Takes a filled review, or pairs of a message and its entry's name, with None for "not covered"."""
        return self._index.learn(self._decisions(decisions))

    def unlearn(self, messages: "Iterable[str] | FileOrFrame") -> dict[str, Any]:
        """Takes back the decisions on these messages, or on those of a filled review."""
        texts: Any = [each.text for each in self._decisions(messages)] if _is_table(messages) else messages
        return self._index.unlearn(checked_text(text, "A message") for text in texts)

    def clear_log(self) -> None:
        """Deletes the logged messages and their graph. The decided messages stay."""
        self._index.clear_log()

    def save(self) -> None:
        """Writes all changes into the index, unless another writer has changed it since it was loaded."""
        self._index.save()

    @contextmanager
    def editing(self) -> Iterator["Faq"]:
        """Waits for other writers and yields the latest FAQ. Leaving the block saves its changes."""
        with self._index.editing() as draft:
            yield Faq(draft)

    def _decisions(self, given: Any) -> list[Decision]:
        if _is_table(given):
            return read_decisions(as_source(given), self._index.contents)
        return [Decision.checked(each) for each in given]

    def _checked(
        self, wordings: Wordings | None, answer: str | None, extra: Notes
    ) -> tuple[tuple[str, ...], str | None, Notes]:
        has_token = self._index.snapshot.encoder.model.has_token
        given = [wordings] if isinstance(wordings, str) else () if wordings is None else wordings
        texts = tuple(checked_text(each, "A wording", has_token).strip() for each in given)
        if (wordings is not None and not texts) or not isinstance(answer, str | None):
            raise LetdglError("An entry needs a wording, and its answer is a string or None.")
        return (
            texts,
            answer and answer.strip(),
            extra and {str(key): str(cell) for key, cell in extra.items()},
        )


def _checked_count(count: int | None) -> int | None:
    if count is not None and not 1 <= count <= MAX_REVIEWED:
        raise LetdglError(f"The count is from 1 to {MAX_REVIEWED:,}.")
    return count


def _is_table(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or is_frame(value)
