"""Where an encoder's files are: in the user's folder, in a fetched copy, or in Hugging Face's cache."""

from functools import cache
from pathlib import Path

from letdgl.config import BILSTM, DEFAULT_ENCODER
from letdgl.errors import LetdglError
from letdgl.storage.files import compact_json, digest, file_digest
from letdgl.storage.home import home
from letdgl.storage.hub import Need, hub_folder, is_encoder_file

_LOCAL = "local:"


def pretrained_name(encoder: str) -> str:
    """The BiLSTM has no files of its own: it reads the default encoder's tokens."""
    return DEFAULT_ENCODER if encoder == BILSTM else encoder


def fetched_encoder(folder: Path, encoder: str) -> Path:
    return folder / "encoders" / pretrained_name(encoder).replace("/", "--")


def is_fetched(folder: Path, encoder: str) -> bool:
    """A fetch for the BiLSTM leaves only a tokenizer, which does not serve the whole encoder."""
    return (
        fetched_encoder(folder, encoder) / ("tokenizer.json" if encoder == BILSTM else "config.json")
    ).is_file()


def encoder_folder(encoder: str, need: Need) -> Path:
    """Downloads what is missing. Libraries that are handed the folder ask no hub."""
    if encoder.startswith(_LOCAL):
        raise LetdglError(
            f"The run's encoder came from a folder named {encoder.removeprefix(_LOCAL)}, and a run keeps "
            "no paths. Give that folder as --encoder."
        )
    return _own_folder(encoder) or hub_folder(pretrained_name(encoder), need)


def shared_name(encoder: str) -> str:
    """Gives the name that a run stores, in which a folder has no path."""
    return _LOCAL + folder.resolve().name if (folder := _users_folder(encoder)) else encoder


def encoder_digest(encoder: str) -> str | None:
    """Identifies an encoder in a folder by its content. One that is known by a name has no digest."""
    folder = _users_folder(encoder)
    return _content_digest(folder.resolve(), repr(encoder_stamp(encoder))) if folder else None


@cache
def _content_digest(folder: Path, stamp: str) -> str:
    names = (path.relative_to(folder).as_posix() for path in _files(folder))
    return digest(compact_json({name: file_digest(folder / name) for name in filter(is_encoder_file, names)}))


def encoder_stamp(encoder: str) -> object:
    """What changes when the encoder's files do."""
    folder = encoder_folder(encoder, Need.POOLING)
    stats = {str(path.relative_to(folder)): path.stat() for path in _files(folder)}
    return {name: [each.st_size, each.st_mtime_ns, each.st_ctime_ns] for name, each in stats.items()}


def _files(folder: Path) -> list[Path]:
    return [path for pattern in ("[!.]*", "[!.]*/*") for path in folder.glob(pattern) if path.is_file()]


def _users_folder(encoder: str) -> Path | None:
    folder = Path(encoder).expanduser()
    return folder if encoder != BILSTM and folder.is_dir() else None


def _own_folder(encoder: str) -> Path | None:
    if (folder := Path(pretrained_name(encoder)).expanduser()).is_dir():
        return folder
    return fetched_encoder(home(), encoder) if is_fetched(home(), encoder) else None
