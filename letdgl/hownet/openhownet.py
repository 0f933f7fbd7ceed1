"""HowNet through the OpenHowNet library, converted once into a lexicon file of our own."""

import logging
import os
from pathlib import Path

from letdgl.errors import LetdglError, first_line
from letdgl.hownet.conversion import hownet_entries
from letdgl.hownet.lexicon import Lexicon
from letdgl.hownet.library import load_hownet
from letdgl.storage.files import compact_json, write_bytes
from letdgl.storage.folders import locked

log = logging.getLogger(__name__)
# A change to what the conversion gives needs a new name.
_CURRENT_FILE = "hownet-2.jsonl"
_EARLIER_FILE = "hownet.jsonl"


def ensure_hownet_file(home: Path) -> Path:
    """The current conversion, or an earlier release's where that is all that can be had."""
    earlier = home / _EARLIER_FILE
    if not _is_whole(earlier):
        return ensure_current_hownet_file(home)
    try:
        return ensure_current_hownet_file(home, wait_for_network=False)
    except LetdglError as error:
        log.warning(
            "Using %s, from an earlier letdgl: it lacks HowNet's English words and some sememes. "
            "The corrected file could not be made (%s). Run `letdgl fetch DIR` again on a machine with a "
            "network, and copy DIR/%s into %s.",
            earlier,
            first_line(error.__cause__ or error)[:200],
            _CURRENT_FILE,
            home,
        )
        return earlier


def ensure_current_hownet_file(home: Path, *, wait_for_network: bool = True) -> Path:
    path = home / _CURRENT_FILE
    if not _is_whole(path):
        with locked(path, wait=True):
            if not _is_whole(path):
                if path.exists():
                    log.warning("%s is cut short, so it is made again.", path)
                hownet = load_hownet(wait_for_network=wait_for_network)
                entries = Lexicon.of(hownet_entries(hownet)).entries()
                lines = (compact_json({"word": word, "senses": senses}) + b"\n" for word, senses in entries)
                write_bytes(path, b"".join(lines))
    return path


def _is_whole(path: Path) -> bool:
    """We write it in one step, but a copy to another machine can stop inside a line."""
    if not path.is_file() or not path.stat().st_size:
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
