"""Loading the OpenHowNet library's dictionary, whose files are fetched when missing or damaged."""

import contextlib
import io
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from letdgl.errors import LetdglError, cause_of, first_line
from letdgl.lexicon.hownet.download import download_files
from letdgl.lexicon.hownet.pickles import CodeInPickle, check_pickle
from letdgl.storage.home import offline_remedy

if TYPE_CHECKING:
    from OpenHowNet import HowNetDict

log = logging.getLogger(__name__)
_PICKLES = ("sememe_all", "HowNet_dict_complete")
_RESOURCES = (*_PICKLES, "sememe_triples_taxonomy.txt")
_WITHOUT = "To go on without HowNet's senses, give --lexicon none."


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
    except CodeInPickle as error:
        raise LetdglError(
            f"The files in {resources} are not HowNet's: reading them would run code ({error}). "
            f"Nothing was run. Delete them, and take them from {url}. {_WITHOUT}"
        ) from error
    except Exception as error:  # the network, the archive and the pickles each raise their own
        raise LetdglError(
            f"Cannot get HowNet's data ({cause_of(error)}). {_WITHOUT} Or download {url} "
            f"and unzip it into {resources}. {offline_remedy()}"
        ) from error


def _load_if_whole(resources: Path) -> "HowNetDict | None":
    # With its files missing the library only prints, so look for them first.
    if not all((resources / name).is_file() for name in _RESOURCES):
        return None
    try:
        return _load(resources)
    except (MemoryError, CodeInPickle):
        raise  # neither is mended by fetching the files again
    except Exception as error:  # a damaged pickle can raise anything
        log.warning("HowNet's files in %s cannot be read (%s).", resources, first_line(error)[:200])
        return None


def _load(resources: Path) -> "HowNetDict":
    from OpenHowNet import HowNetDict

    log.info("Loading HowNet from %s (once).", resources)
    for name in _PICKLES:  # the library unpickles them unchecked
        check_pickle(resources / name)
    with contextlib.redirect_stdout(io.StringIO()):
        return HowNetDict()
