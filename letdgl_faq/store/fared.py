"""How the test questions fared at each step. Asking them takes seconds, so it is noted after the step."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from letdgl.storage.files import write_bytes
from letdgl_faq.store.history import History, as_json

log = logging.getLogger("letdgl.faq")
_FILE = "checks.jsonl"
_NO_LISTS = {"fixed": (), "broken": ()}


def note_fared(folder: Path, version: str, checks: dict[str, Any] | None) -> None:
    """One appended line needs no lock, and a line that a kill has torn spoils no other."""
    try:
        if checks:
            with (folder / _FILE).open("ab", buffering=0) as file:
                file.write(b"\n" + as_json({version: checks}))
    except OSError as error:
        log.warning("The change is saved, but saving the test questions' results failed: %s.", error.strerror)


def keep_counts(folder: Path, history: History) -> None:
    """Drops the lists of fixed and broken questions, which quote entries as they were."""
    if fared := read_fared(folder, history):
        kept = {history.versions[at]: {**each, **_NO_LISTS} for at, each in fared.items()}
        write_bytes(folder / _FILE, as_json(kept))


def read_fared(folder: Path, history: History) -> dict[int, dict[str, Any]]:
    """Gives the notes by the numbers of their steps."""
    found: dict[str, dict[str, Any]] = {}
    for line in (folder / _FILE).read_bytes().splitlines() if (folder / _FILE).exists() else ():
        with suppress(ValueError):
            found |= json.loads(line)
    return {history.numbers[version]: each for version, each in found.items() if version in history.numbers}
