"""What is served, loaded again in the background when its index or its corrections change."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.faq.faq import Faq, load_faq, matcher_inside
from letdgl.faq.store.folder import INDEX_FORMAT
from letdgl.matching.matcher import Matcher
from letdgl.models.scorer import Scorer
from letdgl.runtime.memory import release_free_memory
from letdgl.runtime.saved import Saved, corrections_of, open_saved

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LOOKS = 0.5


@dataclass(frozen=True)
class Served:
    matcher: Matcher
    faq: Faq | None


class Source:
    def __init__(self, folder: Path, *, words: Path | None, device: str, precision: str) -> None:
        self.folder, self.words, self._device, self._precision = folder, words, device, precision
        self._is_index = INDEX_FORMAT.holds(folder)
        self._changing = threading.Lock()
        self._stamp = self._stamps()
        self.current = self._load(None)
        self.reloads = 0
        self.is_stale = False
        """Whether the latest change could not be loaded."""

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            self.refresh()
            release_free_memory()

    def refresh(self) -> None:
        """Requests go on with the old one until the new one is whole."""
        with self._changing:
            if (stamp := self._stamps()) == self._stamp:
                return
            faq, has_same_words, self._stamp = self.current.faq, stamp[1:] == self._stamp[1:], stamp
            try:
                if faq and has_same_words and not self.is_stale and faq.is_latest():  # the edit was our own
                    return
                self.current, self.is_stale = self._load(faq), False
            except (LetdglError, OSError) as error:
                self.is_stale = True
                log.warning("The change is not in use, and the service goes on as it was. %s", error)
            else:
                self.reloads += 1
                log.info("Picked up a change.")

    @contextmanager
    def editing(self) -> Iterator[Faq]:
        """Yields the latest FAQ, to its only writer. Leaving the block saves it, and puts it in use."""
        with self._changing:
            faq = self.current.faq
            assert faq is not None
            with faq.editing() as draft:
                yield draft
            self.current = Served(matcher_inside(faq), faq)

    def _load(self, earlier: Faq | None) -> Served:
        if self._is_index:
            faq = load_faq(
                self.folder,
                words=self.words,
                device=self._device,
                precision=self._precision,
                earlier=earlier,
            )
            faq.ask(faq.entries[0].wordings[0])  # so that no request waits for what the first one sets up
            return Served(matcher_inside(faq), faq)
        corrections = corrections_of(self._run, self.words)
        return Served(Matcher(self._model.with_corrections(corrections), self._run.index.threshold), None)

    @cached_property
    def _run(self) -> Saved:
        return open_saved(self.folder)

    @cached_property
    def _model(self) -> Scorer:
        return self._run.scorer(self._device, self._precision)

    def _stamps(self) -> list[tuple[int, int, int] | None]:
        return [_stamp(path) for path in (self.folder / INDEX_FORMAT.index_name, self.words) if path]


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
