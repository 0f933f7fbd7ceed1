"""What is served, loaded again in the background when its files change."""

import logging
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from letdgl.errors import LetdglError
from letdgl.matching.matcher import Matcher
from letdgl.runtime.memory import release_free_memory
from letdgl.runtime.saved import corrections_of, open_saved

log = logging.getLogger(__name__)

Loaded = TypeVar("Loaded")
_SECONDS_BETWEEN_LOOKS = 0.5


class Watched(Generic[Loaded]):
    """Holds what `load` gives, and calls it again with the old value whenever one of the files changes."""

    def __init__(self, load: Callable[[Loaded | None], Loaded], files: Sequence[Path | None]) -> None:
        self._load, self._files = load, [path for path in files if path]
        self.lock = threading.Lock()
        self._stamps = list(map(_stamp, self._files))
        self.current = load(None)
        self.reloads, self.is_stale = 0, False

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            self.refresh()
            release_free_memory()

    def refresh(self) -> None:
        """Requests use the old value until the new one has loaded. If that fails, `is_stale` says so."""
        with self.lock:
            if (stamps := list(map(_stamp, self._files))) == self._stamps:
                return
            self._stamps, earlier = stamps, self.current
            try:
                self.current, self.is_stale = self._load(earlier), False
            except (LetdglError, OSError) as error:
                self.is_stale = True
                log.warning("The change is not in use, and the service goes on as it was. %s", error)
            if self.current is not earlier:
                self.reloads += 1
                log.info("Picked up a change.")


def watched_run(folder: Path, *, words: Path | None, device: str, precision: str) -> Watched[Matcher]:
    """Loads a run or an export once, and its corrections whenever they change."""
    saved = open_saved(folder)
    saved.index.model.task.require_matches("The service")
    model, threshold = saved.scorer(device, precision), saved.index.threshold
    return Watched(
        lambda _: Matcher(model.with_corrections(corrections_of(saved, words)), threshold), [words]
    )


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
