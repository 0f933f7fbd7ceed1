"""HowNet through the OpenHowNet library, converted once into a lexicon file of our own."""

import contextlib
import io
import logging
from collections.abc import Iterator
from pathlib import Path

from letdgl.errors import LetdglError, first_line
from letdgl.hownet.lexicon import Entry, Lexicon
from letdgl.storage.files import compact_json, write_bytes
from letdgl.storage.folders import locked
from letdgl.storage.home import OFFLINE_REMEDY

log = logging.getLogger(__name__)
_RESOURCES = ("sememe_all", "sememe_triples_taxonomy.txt", "HowNet_dict_complete")


def ensure_hownet_file(home: Path) -> Path:
    path = home / "hownet.jsonl"
    if not path.is_file():
        with locked(path, wait=True):
            if not path.is_file():
                entries = Lexicon.of(_library_entries()).entries()
                lines = (compact_json({"word": word, "senses": senses}) + b"\n" for word, senses in entries)
                write_bytes(path, b"".join(lines))
    return path


def _library_entries() -> Iterator[Entry]:
    try:
        import OpenHowNet
        from OpenHowNet import Download
    except ImportError as error:
        raise LetdglError(f"Cannot import OpenHowNet ({error}). Run `pip install OpenHowNet`.") from error

    resources = Path(Download.OPENHOWNET_RESOURCE_PATH) / "resources"
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            # With its files missing the library only prints, so look for them first.
            if not all((resources / name).is_file() for name in _RESOURCES):
                log.info("Downloading HowNet into %s (once).", resources)
                OpenHowNet.download()
            hownet = OpenHowNet.HowNetDict()
        words = hownet.get_zh_words()
    except Exception as error:  # the network, the archive and the pickles each raise their own
        raise LetdglError(
            f"Cannot get HowNet's data ({first_line(error)[:200]}). Download {Download.OPENHOWNET_DATA_URL} "
            f"and unzip it into {resources}, or give another --lexicon. {OFFLINE_REMEDY}"
        ) from error
    for word in filter(None, words):
        senses = hownet.get_sense(word, language="zh")
        yield word, [[sememe.zh for sememe in sense.get_sememe_list()] for sense in senses]
