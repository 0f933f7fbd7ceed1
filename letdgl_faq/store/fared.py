"""How the test questions fared at each step. Asking them takes seconds, so it is noted after the step."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from letdgl_faq.store.history import as_json

log = logging.getLogger("letdgl.faq")
_FILE = "checks.jsonl"


def note_fared(folder: Path, version: str, checks: dict[str, Any] | None) -> None:
    """One appended line needs no lock, and a line that a kill has torn spoils no other."""
    try:
        if checks:
            with (folder / _FILE).open("ab", buffering=0) as file:
                file.write(b"\n" + as_json({version: checks}))
    except OSError as error:
        log.warning("The change is saved, but not how the test questions fared: %s.", error.strerror)


def read_fared(folder: Path) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for line in (folder / _FILE).read_bytes().splitlines() if (folder / _FILE).exists() else ():
        with suppress(ValueError):
            found |= json.loads(line)
    return found
