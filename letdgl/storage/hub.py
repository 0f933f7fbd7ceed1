"""An encoder's files in Hugging Face's cache. The hub is asked only for what the cache lacks."""

import logging
import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from enum import IntEnum
from pathlib import Path

from letdgl.errors import LetdglError, cause_of
from letdgl.storage.files import write_text
from letdgl.storage.home import offline_remedy

log = logging.getLogger(__name__)
MODULES = "modules.json"
_PROMPTS = "config_sentence_transformers.json"
_SECONDS_TO_ANSWER = 20
_VOCABULARIES = (
    *("tokenizer.json", "vocab.txt", "vocab.json"),
    *("sentencepiece.bpe.model", "spiece.model", "spm.model"),
)
_WEIGHTS = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)
# At the top, or in the folder of a sentence-transformers module, such as 1_Pooling.
_SMALL_FILE = re.compile(r"(\d+_\w+/)?[\w.-]+\.(json|txt|model|codes)")
_WEIGHTS_FILE = re.compile(r"(\d+_\w+/)?(pytorch_)?model(-\d+-of-\d+)?\.(safetensors|bin)(\.index\.json)?")


class Need(IntEnum):
    """How much of an encoder is used. Each holds those before it."""

    TOKENIZER = 1
    WEIGHTS = 2
    POOLING = 3


def hub_folder(name: str, need: Need) -> Path:
    from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

    try:
        cached = _cached(name, need)
    except HFValidationError as error:
        raise _unknown(name) from error
    if cached and (need < Need.POOLING or (_is_known(cached, MODULES) and _knows_its_prompts(cached))):
        return cached
    try:
        return _download(name, need)
    except Exception as error:  # the hub, the network and the disk each raise their own
        if cached and (cached / MODULES).is_file():
            log.warning("Cannot ask the hub whether %s has a prompt, so it is read without one.", name)
            return cached
        if isinstance(error, GatedRepoError):
            raise gated(name) from error
        if isinstance(error, RepositoryNotFoundError):
            raise _unknown(name) from error
        raise _unreachable(name, cause_of(error), cached) from error


def is_encoder_file(name: str) -> bool:
    return bool(_SMALL_FILE.fullmatch(name) or _WEIGHTS_FILE.fullmatch(name))


def cached_revisions(name: str) -> list[Path]:
    """Gives the cache's folders of a repository, that of its main branch first and then the newest."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from huggingface_hub.utils import validate_repo_id

    validate_repo_id(name)
    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    main = branch.read_text() if (branch := repository / "refs" / "main").is_file() else None
    folders = repository.glob("snapshots/*")
    return sorted(folders, key=lambda folder: (folder.name != main, -folder.stat().st_mtime_ns))


def download_revision(name: str, revision: str, files: Sequence[str]) -> Path:
    """Downloads files of one commit. Only when all are here does the cache's main branch move to it."""
    from huggingface_hub import hf_hub_download

    for file in files:
        folder = Path(hf_hub_download(name, file, revision=revision)).parents[file.count("/")]
    branch = folder.parents[1] / "refs" / "main"
    if not branch.is_file() or branch.read_text() != revision:
        write_text(branch, revision)
    return folder


def _cached(name: str, need: Need) -> Path | None:
    """Downloads end with the vocabulary and then the weights, so these vouch for the rest."""
    groups = [("config.json",), _VOCABULARIES, *[_WEIGHTS] * (need >= Need.WEIGHTS)]
    for folder in cached_revisions(name):
        if all(any((folder / file).is_file() for file in group) for group in groups):
            return folder
    return None


def _knows_its_prompts(folder: Path) -> bool:
    return not (folder / MODULES).is_file() or _is_known(folder, _PROMPTS)


def _is_known(folder: Path, file: str) -> bool:
    """Another program may have filled the cache, and never have asked for this file."""
    return (folder / file).is_file() or _absence_mark(folder, file).is_file()


def _absence_mark(folder: Path, file: str) -> Path:
    """Where the cache notes that a model has no such file. Mirrors' answers often leave no note."""
    return folder.parents[1] / ".no_exist" / folder.name / file


def _download(name: str, need: Need) -> Path:
    revision, listed = listing(name)
    files = [file for file in listed if _SMALL_FILE.fullmatch(file) and not _WEIGHTS_FILE.fullmatch(file)]
    if need >= Need.WEIGHTS:
        unused = "pytorch_model" if not {*_WEIGHTS[:2]}.isdisjoint(listed) else "model"
        files += [file for file in listed if _WEIGHTS_FILE.fullmatch(file) and not file.startswith(unused)]
    log.info("Downloading the %s %s (once).", "encoder" if need >= Need.WEIGHTS else "tokenizer of", name)
    last = (*_VOCABULARIES, *_WEIGHTS)
    files.sort(key=lambda file: last.index(file) if file in last else -1)
    folder = download_revision(name, revision, files)
    for file in {MODULES, _PROMPTS}.difference(listed):
        mark = _absence_mark(folder, file)
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
    return folder


def listing(name: str) -> tuple[str, list[str]]:
    """Gives the latest commit and its files.

    It asks in a thread, as a socket's timeout starts anew for each address and each byte.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info

    answer: Future[tuple[str, list[str]]] = Future()

    def ask() -> None:
        try:
            info = model_info(name, timeout=seconds)
            files = [each.rfilename for each in info.siblings or ()]
            if not (small := list(filter(_SMALL_FILE.fullmatch, files))):
                raise ValueError("it has none of a text encoder's files")
            # Files may come from another server than their list.
            get_hf_file_metadata(hf_hub_url(name, small[0]), timeout=seconds)
            answer.set_result((str(info.sha), files))
        except Exception as error:
            answer.set_exception(error)

    seconds = 2 * _SECONDS_TO_ANSWER
    threading.Thread(target=ask, daemon=True).start()
    if wait([answer], _SECONDS_TO_ANSWER).not_done:
        raise TimeoutError(f"no answer in {_SECONDS_TO_ANSWER} seconds")
    return answer.result()


def server_name() -> str:
    from huggingface_hub.constants import ENDPOINT

    return re.sub("//[^/]*@", "//", ENDPOINT)  # without a password


def gated(name: str) -> LetdglError:
    return LetdglError(
        f"{name} is a gated repository. Ask for access at {server_name()}, and run `hf auth login`."
    )


def _unknown(name: str) -> LetdglError:
    return LetdglError(
        f"There is no folder {name}, and no public model of that name on the hub. "
        "--encoder takes a Hugging Face name, a model's folder or bilstm."
    )


def _unreachable(name: str, cause: str, cached: Path | None) -> LetdglError:
    server = server_name()
    remedy = (
        "Set HF_ENDPOINT to a mirror that you can reach, or give --encoder a local folder with the model."
    )
    if cached:
        return LetdglError(
            f"The cached copy of {name} does not say how it pools, and {server} cannot be asked ({cause}). "
            f"{remedy} To take the mean of its tokens, give --encoder {cached}."
        )
    return LetdglError(
        f"Cannot download {name} from {server} ({cause}). {remedy} {offline_remedy('--encoder', name)}"
    )
