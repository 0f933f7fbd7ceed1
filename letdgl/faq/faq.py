"""An FAQ that answers, or says that it cannot."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from letdgl.errors import LetdglError
from letdgl.faq.answers import Answer, answers
from letdgl.faq.editing import with_entry, without_entry
from letdgl.faq.encoding import TextEncoder
from letdgl.faq.index import FaqIndex, only_wordings, stocked
from letdgl.faq.store import folder as store
from letdgl.faq.store.folder import INDEX_FORMAT, Contents, Manifest
from letdgl.limits import MAX_FAQ_RESULTS
from letdgl.matching.matcher import Matcher
from letdgl.matching.texts import checked_text
from letdgl.runtime.saved import Words, open_saved
from letdgl.runtime.threads import one_blas_thread
from letdgl.storage.folders import locked, staging
from letdgl.tables.corrections import read_corrections
from letdgl.tables.faq import FaqEntry
from letdgl.tables.formats.reading import ReadOptions, as_source

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = str | os.PathLike[str]
_MOST_PARTS = 64


class Faq:
    """Make one with `Faq.build` or `Faq.load`. It may be shared between threads."""

    def __init__(self, folder: Path, manifest: Manifest, contents: Contents, encoder: TextEncoder) -> None:
        self._folder, self._manifest, self._contents, self._encoder = (
            folder.resolve(),
            manifest,
            contents,
            encoder,
        )
        self._n_saved = len(contents.encoded)
        self._sheet: FaqIndex | None = None
        self._lock = threading.RLock()
        self.threshold = manifest.calibration.threshold
        """The score from which an entry is the answer."""
        self.report: dict[str, Any] | None = None
        """What `Faq.build` found."""

    @classmethod
    def build(
        cls,
        faq: "PathLike | DataFrame",
        out: PathLike,
        *,
        run: PathLike | None = None,
        words: Words = None,
        learn: bool = True,
        precision_target: float = 0.9,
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
            learn=learn,
            precision_target=precision_target,
            device=device,
            precision=precision,
        )
        *parts, report = build_index(job)
        built = cls(job.out, *parts)  # type: ignore[arg-type]
        built.report = report
        return built

    @classmethod
    def load(
        cls, index: PathLike, *, words: Words = None, device: str = "auto", precision: str = "auto"
    ) -> "Faq":
        """`words` takes the place of the corrections that the index was built with."""
        return load_faq(Path(index).expanduser(), words=words, device=device, precision=precision)

    @property
    def entries(self) -> list[FaqEntry]:
        return list(self._contents.entries)

    def ask(self, query: str, top: int = 3) -> Answer:
        """The keys of `faq ask --json`."""
        return self.ask_many([query], top)[0]

    def ask_many(self, queries: Sequence[str], top: int = 3) -> list[Answer]:
        """Several times quicker than asking one by one."""
        if isinstance(queries, str):
            raise LetdglError("`queries` is a list of texts. For one text there is `ask`.")
        if not 1 <= top <= MAX_FAQ_RESULTS:
            raise LetdglError(f"`top` is from 1 to {MAX_FAQ_RESULTS}.")
        texts = [checked_text(query, "The query", None) for query in queries]
        weights = self._manifest.calibration.weights
        with one_blas_thread():
            return answers(self._current(), texts, weights=weights, threshold=self.threshold, top=top)

    def eval(self, queries: "PathLike | DataFrame", *, against: "Faq | None" = None) -> dict[str, Any]:
        """The keys of `faq eval --json`."""
        from letdgl.faq.evaluation import measure
        from letdgl.tables.queries import read_queries

        return measure(self, read_queries(as_source(queries)), against).figures

    def add(
        self, wordings: str | Sequence[str], answer: str | None = None, extra: Mapping[str, str] | None = None
    ) -> None:
        """Add an entry. Its wordings join one that has this answer or, without one, this first wording."""
        tokenizer = self._encoder.tokenizer
        given = [wordings] if isinstance(wordings, str) else list(wordings)
        texts = [checked_text(wording, "A wording", tokenizer).strip() for wording in given]
        if not texts or not isinstance(answer, str | None):
            raise LetdglError("An entry needs a wording, and its answer is a string or None.")
        notes = {str(name): str(value) for name, value in (extra or {}).items()}
        with self._lock:
            self._edit(with_entry(self._contents.entries, texts, (answer or "").strip() or None, notes))

    def remove(self, name: str) -> None:
        """Remove the whole entry that has this answer or this wording."""
        with self._lock:
            self._edit(without_entry(self._contents.entries, checked_text(name, "The name", None).strip()))

    def save(self) -> None:
        """Write the changes into the index, all or none of them."""
        with self._lock, locked(self._folder, wait=False), staging(self._folder) as stage:
            if INDEX_FORMAT.read_index(self._folder, Manifest) != self._manifest:
                raise LetdglError(
                    f"{self._folder} was changed after it was loaded. Load it, and edit it again."
                )
            n_wordings, contents = len(self._current().wordings), self._contents
            kept, n_kept = self._manifest.texts, self._n_saved
            if len(kept) >= _MOST_PARTS or len(contents.encoded) > 2 * n_wordings:
                contents = replace(
                    contents, encoded=only_wordings(contents.encoded, contents.entries, self._encoder)
                )
                kept, n_kept = [], 0
            calibration = self._manifest.calibration.model_copy(update={"threshold": float(self.threshold)})
            manifest = store.write_parts(
                stage, contents, calibration, model=self._manifest.model, kept=kept, n_kept=n_kept
            )
            store.commit(stage, self._folder, manifest)
            self._manifest, self._contents, self._n_saved = manifest, contents, len(contents.encoded)

    def _edit(self, entries: list[FaqEntry]) -> None:
        self._contents, self._sheet = replace(self._contents, entries=entries), None

    def _current(self) -> FaqIndex:
        """Made when it is first needed, so that a run of edits is read together."""
        with self._lock:
            if self._sheet is None:
                contents, learns = self._contents, self._manifest.calibration.learns
                encoded = stocked(contents.encoded, contents.entries, self._encoder)
                self._contents = replace(contents, encoded=encoded)
                self._sheet = FaqIndex(
                    contents.entries, encoded, contents.centre, self._encoder, learns=learns
                )
            return self._sheet


def load_faq(folder: Path, *, words: Words, device: str, precision: str, earlier: Faq | None = None) -> Faq:
    """An `earlier` load of this index lends its model, if that is still the same."""
    corrections = None if words is None else read_corrections(as_source(words))

    def opened(manifest: Manifest) -> Faq:
        contents = store.read_contents(folder, manifest)
        if corrections is not None:
            contents = replace(contents, corrections=corrections)
        if earlier and earlier._manifest.model == manifest.model:
            model = earlier._encoder.model
        else:
            model = open_saved(folder / manifest.model).scorer(str(device), precision)  # type: ignore[assignment]
        encoder = TextEncoder(model.with_corrections(model.recipe.corrections(contents.corrections)))
        return Faq(folder, manifest, contents, encoder)

    return store.opened_whole(folder, opened)


def matcher_inside(faq: Faq) -> Matcher:
    """The index's own model, with the index's corrections."""
    return Matcher(faq._encoder.model, open_saved(faq._folder / faq._manifest.model).index.threshold)
