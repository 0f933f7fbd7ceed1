"""An FAQ that answers, asks back or says no, and that its keeper edits and teaches."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from letdgl.errors import LetdglError
from letdgl.faq.answers import Answer, answers
from letdgl.faq.checks import compared, outcomes
from letdgl.faq.encoding import EncodedTexts
from letdgl.faq.index import FaqIndex
from letdgl.faq.learning.decisions import Decided, read_decisions, with_decisions
from letdgl.faq.learning.log import Log, is_message, stored_log
from letdgl.faq.learning.review import default_count, review
from letdgl.faq.store import folder as store
from letdgl.faq.store.contents import Contents, Texts
from letdgl.faq.store.migrations import read_manifest
from letdgl.faq.store.sheet import write_sheet
from letdgl.faq.store.state import State, read_state
from letdgl.limits import MAX_FAQ_RESULTS, MAX_REVIEWED
from letdgl.matching.matcher import Matcher
from letdgl.matching.texts import checked_text
from letdgl.runtime.saved import Words, open_saved
from letdgl.runtime.threads import one_blas_thread
from letdgl.tables.corrections import CorrectionRow, read_corrections
from letdgl.tables.faq import FaqEntry
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, as_source, is_frame

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = str | os.PathLike[str]
Corrections = tuple[CorrectionRow, ...]


class Faq:
    """Make one with `Faq.build` or `Faq.load`. It may be shared between threads."""

    def __init__(self, folder: Path, state: State, trial: Corrections | None = None) -> None:
        """`trial` corrections are used in the place of the stored ones, and are never saved."""
        self._folder, self._trial, self._lock = folder.resolve(), trial, threading.RLock()
        self.report: dict[str, Any] | None = None
        """What `Faq.build` found."""
        self._state: State
        self._index: FaqIndex | None
        self._corrections: Corrections
        self._is_edited: bool
        self._read_ahead: tuple[str, EncodedTexts] = "", {}
        """Further messages, and what they were read by."""
        self._adopt(state)

    @classmethod
    def build(
        cls,
        faq: "PathLike | DataFrame",
        out: PathLike,
        *,
        log: "PathLike | DataFrame | None" = None,
        log_column: str | None = None,
        check: "PathLike | DataFrame | None" = None,
        run: PathLike | None = None,
        words: Words = None,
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
        """The keywords are the flags of `letdgl faq build`."""
        from letdgl.faq.building import Build, build_index

        lexicons = [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon
        recipe = {"lexicon": lexicons and [os.fspath(each) for each in lexicons], "segmenters": segmenters}
        job = Build(
            faq=as_source(faq),
            out=Path(out).expanduser(),
            settings=[{"recipe": recipe, "model": {"encoder": encoder and os.fspath(encoder)}}],
            options=ReadOptions(encoding=encoding, columns=columns, sheet=sheet),
            run=Path(run).expanduser() if run else None,
            words=words,
            log=None if log is None else as_source(log),
            log_column=log_column,
            check=None if check is None else as_source(check),
            precision_target=precision_target,
            prefer_sheet=prefer_sheet,
            device=str(device),
            precision=precision,
        )
        state, index, report = build_index(job)
        built = cls(job.out, state)
        built._index, built.report = index, report
        return built

    @classmethod
    def load(
        cls, index: PathLike, *, words: Words = None, device: str = "auto", precision: str = "auto"
    ) -> "Faq":
        """`words` is tried in the place of the stored corrections, which stay as they are."""
        return load_faq(Path(index).expanduser(), words=words, device=device, precision=precision)

    @property
    def entries(self) -> list[FaqEntry]:
        return [entry.public() for entry in self._state.contents.entries]

    @property
    def decisions(self) -> dict[str, int | None]:
        """Each decided message with its entry's position, or with None if it is not covered."""
        return self._state.contents.decisions()

    @property
    def corrections(self) -> list[CorrectionRow]:
        """The stored ones."""
        return list(self._corrections)

    @property
    def replies(self) -> dict[str, str]:
        """By verdict, the words that the keeper has set for the service's chat route."""
        return dict(self._state.contents.replies)

    @property
    def has_log(self) -> bool:
        """Whether the index holds messages, or the graph that was made of them."""
        return bool(self._state.manifest.log or self._state.manifest.graph)

    def ask(self, query: str, top: int = 3, *, reasons: bool = True) -> Answer:
        """The keys of `faq ask --json`. Without `reasons`, the results lack the words' terms."""
        return self.ask_many([query], top, reasons=reasons)[0]

    def ask_many(self, queries: Sequence[str], top: int = 3, *, reasons: bool = True) -> list[Answer]:
        """Quicker than asking one by one."""
        if isinstance(queries, str):
            raise LetdglError("`queries` is a list of texts. For one text there is `ask`.")
        if not 1 <= top <= MAX_FAQ_RESULTS:
            raise LetdglError(f"`top` is from 1 to {MAX_FAQ_RESULTS}.")
        texts = [checked_text(query, "The query", None) for query in queries]
        with one_blas_thread():
            return answers(self._current(), texts, threshold=self.threshold, top=top, reasons=reasons)

    def eval(self, queries: "PathLike | DataFrame", *, against: "Faq | None" = None) -> dict[str, Any]:
        """The keys of `faq eval --json`."""
        from letdgl.faq.evaluation import measure
        from letdgl.tables.queries import read_queries

        return measure(self, read_queries(as_source(queries)), against).figures

    def checked(self) -> dict[str, Any] | None:
        """How the stored test questions fare, or None if there are none."""
        return compared(self._outcomes())

    def add(
        self, wordings: str | Sequence[str], answer: str | None = None, extra: Mapping[str, str] | None = None
    ) -> None:
        """Add an entry, or add to the one that has this answer or this question. The latest answer counts."""
        texts = self._checked_wordings(wordings)
        if not texts or not isinstance(answer, str | None):
            raise LetdglError("An entry needs a wording, and its answer is a string or None.")
        with self._lock:
            self._edit(
                self._state.contents.added(texts, (answer or "").strip() or None, _as_notes(extra or {}))
            )

    def update(
        self,
        name: str | int,
        *,
        wordings: str | Sequence[str] | None = None,
        answer: str | None = None,
        extra: Mapping[str, str] | None = None,
    ) -> None:
        """Replace what is given, of the entry that has this answer, wording or position."""
        texts = () if wordings is None else self._checked_wordings(wordings)
        if (wordings is not None and not texts) or not isinstance(answer, str | None):
            raise LetdglError("An entry needs a wording, and its answer is a string.")
        with self._lock:
            self._edit(
                self._state.contents.updated(
                    self._find(name),
                    wordings=texts,
                    answer=answer and answer.strip(),
                    extra=extra and _as_notes(extra),
                )
            )

    def remove(self, name: str | int) -> None:
        """Remove the whole entry that has this answer, wording or position, with its decisions."""
        with self._lock:
            self._edit(self._state.contents.without_entry(self._find(name)))

    def set_corrections(self, words: "PathLike | DataFrame | Iterable[CorrectionRow]") -> None:
        """Replace the stored corrections, and end any trial of others."""
        given: Any = words
        rows = tuple(read_corrections(as_source(given)) if _is_table(given) else given)
        with self._lock:
            self._edit(replace(self._state.contents, corrections=rows))
            self._corrections, self._trial = rows, None

    def set_reply(self, verdict: str, reply: str | None) -> None:
        """None restores the default."""
        with self._lock:
            replies = {name: text for name, text in (self.replies | {verdict: reply}).items() if text}
            self._edit(replace(self._state.contents, replies=replies))

    def read_ahead(self, messages: Sequence[str], count: int) -> int:
        """Encode `count` more of these for a review, and forget any others. Gives the number left."""
        state, texts = self._state, dict.fromkeys(map(str.strip, messages))
        known = self._known_messages(state)
        new = sorted((text for text in texts if text not in known and is_message(text)), key=len)
        encoded = state.encoder.encode([*(text for text in texts if text in known), *new[:count]], known)
        self._read_ahead = state.read_by, encoded
        return len(new[count:])

    def review(
        self, count: int | None = None, *, messages: Sequence[str] | None = None
    ) -> list[dict[str, Any]]:
        """The messages that are most worth a decision, of the index's log and any further `messages`."""
        index = self._current()
        return review(index, self._log(count, messages), count or min(default_count(index), MAX_REVIEWED))

    def topics(
        self, count: int | None = None, *, messages: Sequence[str] | None = None
    ) -> list[dict[str, Any]]:
        """What customers ask that the FAQ does not cover, in the index's log and any further `messages`."""
        from letdgl.faq.learning.topics import topics

        index = self._current()
        return topics(self._log(count, messages).encoded_by(index.encoder), count, index)

    def learn(
        self,
        decisions: "Iterable[tuple[str, str | int | None]] | PathLike | DataFrame",
        options: ReadOptions = DEFAULT_OPTIONS,
    ) -> dict[str, Any]:
        """Take a filled review, or pairs of a message and its entry's answer. None is "not covered"."""
        with self._lock:
            decided, before = self._decided(decisions, options), self._outcomes()
            contents, report = with_decisions(self._state.contents, decided, self._state.encoder.key)
            self._edit(contents)
            return report | {"checks": compared(self._outcomes(), before)}

    def unlearn(
        self, messages: "Iterable[str] | PathLike | DataFrame", options: ReadOptions = DEFAULT_OPTIONS
    ) -> dict[str, Any]:
        """Undo the decisions on these messages, or those of a filled review."""
        with self._lock:
            contents, key, before = self._state.contents, self._state.encoder.key, self._outcomes()
            texts = (
                (each.text for each in self._decided(messages, options)) if _is_table(messages) else messages
            )
            keys = {key(checked_text(text, "A message", None)) for text in texts}  # type: ignore[union-attr]
            self._edit(contents.undecided(lambda text: key(text) in keys).without_unused_answers())
            undone = len(contents.decisions()) - len(self.decisions)
            return {"undone": undone, "checks": compared(self._outcomes(), before)}

    def clear_log(self) -> None:
        """Delete the logged messages and their graph. The decided ones stay."""
        with self._lock:
            manifest = self._state.manifest.model_copy(update={"log": None, "graph": None})
            self._state = replace(self._state, manifest=manifest, graph=None)
            self._edit(self._state.contents)

    def write_sheet(self, path: PathLike) -> None:
        """Write the whole FAQ, with its edits and decisions, as a sheet that builds it again."""
        write_sheet(Path(path).expanduser(), self._state.contents)

    def is_latest(self) -> bool:
        """Whether the folder still holds what was loaded or last saved."""
        return read_manifest(self._folder) == self._saved

    def save(self) -> None:
        """Write the changes into the index, all or none of them."""
        with self._lock, store.writing(self._folder, wait=False) as stage:
            if not self.is_latest():
                raise LetdglError(
                    f"{self._folder} was changed after it was loaded. Load it, and edit it again."
                )
            self._commit(stage)

    @contextmanager
    def editing(self) -> Iterator["Faq"]:
        """Yields the latest FAQ, once no one else is writing. Leaving saves it, and makes it ours."""
        if self._is_edited:
            raise LetdglError("This FAQ has changes that are not saved. Call `save()` first.")
        with store.writing(self._folder, wait=True) as stage:
            draft = load_faq(self._folder, earlier=self)
            yield draft
            draft._commit(stage)
            index = draft._current()
            with self._lock:
                self._adopt(draft._state)
                self._index = index if self._trial is None else None

    def _adopt(self, stored: State) -> None:
        self._saved, self._corrections = stored.manifest, stored.contents.corrections
        trial = self._trial
        self._state = (
            stored if trial is None else stored.with_contents(replace(stored.contents, corrections=trial))
        )
        self._index, self._is_edited = None, False
        self.threshold = stored.manifest.threshold
        """The score from which an entry is the answer."""

    def _commit(self, stage: Path) -> None:
        self._state = self._state.whole()
        stored = self._state.with_contents(
            replace(self._state.contents, corrections=self._corrections)
        ).whole()
        own = {"threshold": float(self.threshold), "exported_from": None}
        self._saved = stored.staged(stage).manifest.model_copy(update=own)
        store.commit(stage, self._saved)
        self._state, self._is_edited = replace(self._state, manifest=self._saved), False

    def _edit(self, contents: Contents) -> None:
        self._state, self._index, self._is_edited = self._state.with_contents(contents), None, True

    def _current(self) -> FaqIndex:
        """Made when it is first needed, so that a run of edits is read together."""
        with self._lock:
            if self._index is None:
                self._state = self._state.whole()
                self._index = FaqIndex(self._state)
            return self._index

    def _outcomes(self) -> list[Any]:
        checks = self._state.contents.checks
        with one_blas_thread():
            return outcomes(self._current(), checks, self.threshold) if checks else []

    def _find(self, name: str | int) -> int:
        return self._state.contents.find(
            name if isinstance(name, int) else checked_text(name, "The name", None).strip()
        )

    def _checked_wordings(self, wordings: str | Sequence[str]) -> Texts:
        given, tokenizer = (
            [wordings] if isinstance(wordings, str) else wordings,
            self._state.encoder.recipe.tokenizer,
        )
        return tuple(checked_text(wording, "A wording", tokenizer).strip() for wording in given)

    def _decided(self, decisions: Any, options: ReadOptions) -> list[Decided]:
        if _is_table(decisions):
            return read_decisions(as_source(decisions), self._state.contents, options)
        return [Decided.checked(each) for each in decisions]

    def _log(self, count: int | None, messages: Sequence[str] | None) -> Log:
        if count is not None and not 1 <= count <= MAX_REVIEWED:
            raise LetdglError(f"The count is from 1 to {MAX_REVIEWED:,}.")
        part = self._state.manifest.log
        if part is None and messages is None:
            raise LetdglError(
                f"{self._folder} has no log of messages. Give it one with `letdgl faq build --log`."
            )
        if part and not (self._folder / part).exists():  # a later build has replaced it
            part = read_manifest(self._folder).log
        log = stored_log(self._folder, part).with_messages(messages or ())
        return replace(log, encoded={**self._known_messages(self._state), **log.encoded})

    def _known_messages(self, state: State) -> EncodedTexts:
        reader, encoded = self._read_ahead
        return encoded if reader == state.read_by else {}


def load_faq(
    folder: Path,
    *,
    words: Words = None,
    device: str = "auto",
    precision: str = "auto",
    earlier: Faq | None = None,
) -> Faq:
    """An `earlier` load of this index lends its model and its graph, if those are still the same."""
    trial = None if words is None else tuple(read_corrections(as_source(words)))
    state = read_state(
        folder, device=str(device), precision=precision, earlier=earlier._state if earlier else None
    )
    faq = Faq(folder, state, trial)
    if earlier:
        faq._read_ahead = earlier._read_ahead
    return faq


def matcher_inside(faq: Faq) -> Matcher:
    """The index's own model, with the index's corrections."""
    return Matcher(faq._state.encoder.model, open_saved(faq._folder / faq._saved.model).index.threshold)


def _is_table(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or is_frame(value)


def _as_notes(extra: Mapping[str, str]) -> dict[str, str]:
    return {str(name): str(value) for name, value in extra.items()}
