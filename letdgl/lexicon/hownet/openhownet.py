"""HowNet through the OpenHowNet library, converted once into a lexicon file of our own."""

import logging
import os
from pathlib import Path

from letdgl.lexicon.hownet.conversion import hownet_entries
from letdgl.lexicon.hownet.library import load_hownet
from letdgl.lexicon.lexicon import Lexicon
from letdgl.storage.files import compact_json, write_bytes
from letdgl.storage.folders import locked

log = logging.getLogger(__name__)
# A change to what the conversion gives needs a new name.
_FILE = "hownet-2.jsonl"


def has_hownet_file(home: Path) -> bool:
    return _is_whole(home / _FILE)


def ensure_hownet_file(home: Path) -> Path:
    path = home / _FILE
    if not _is_whole(path):
        with locked(path, wait=True):
            if not _is_whole(path):
                if path.exists():
                    log.warning("%s is cut short, so it is made again.", path)
                hownet = load_hownet()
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
