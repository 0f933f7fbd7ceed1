"""Loading the OpenHowNet library's dictionary, whose files are fetched when missing or damaged."""

import contextlib
import io
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from letdgl.errors import LetdglError, first_line
from letdgl.lexicon.download import download_files
from letdgl.storage.home import OFFLINE_REMEDY

if TYPE_CHECKING:
    from OpenHowNet import HowNetDict

log = logging.getLogger(__name__)
_RESOURCES = ("sememe_all", "sememe_triples_taxonomy.txt", "HowNet_dict_complete")


def load_hownet() -> "HowNetDict":
    try:
        from OpenHowNet import Download
    except ImportError as error:
        raise LetdglError(f"Cannot import OpenHowNet ({error}). Run `pip install OpenHowNet`.") from error

    url, resources = Download.OPENHOWNET_DATA_URL, Path(Download.OPENHOWNET_RESOURCE_PATH) / "resources"
    try:
        if (hownet := _load_if_whole(resources)) is not None:
            return hownet
        log.info("Downloading HowNet into %s (once).", resources)
        download_files(url, _RESOURCES, resources)
        return _load(resources)
    except Exception as error:  # the network, the archive and the pickles each raise their own
        raise LetdglError(
            f"Cannot get HowNet's data ({first_line(error)[:200]}). Download {url} "
            f"and unzip it into {resources}, or give another --lexicon. {OFFLINE_REMEDY}"
        ) from error


def _load_if_whole(resources: Path) -> "HowNetDict | None":
    # With its files missing the library only prints, so look for them first.
    if not all((resources / name).is_file() for name in _RESOURCES):
        return None
    try:
        return _load(resources)
    except MemoryError:
        raise  # no fault of the files
    except Exception as error:  # a damaged pickle can raise anything
        log.warning("HowNet's files in %s cannot be read (%s).", resources, first_line(error)[:200])
        return None


def _load(resources: Path) -> "HowNetDict":
    from OpenHowNet import HowNetDict

    log.info("Loading HowNet from %s (once).", resources)
    with contextlib.redirect_stdout(io.StringIO()):
        return HowNetDict()
