"""Where an encoder's files are: in the user's folder, in a fetched copy, or in Hugging Face's cache."""

from pathlib import Path

from letdgl.config import BILSTM, DEFAULT_ENCODER
from letdgl.storage.home import home
from letdgl.storage.hub import Need, hub_folder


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
    return _own_folder(encoder) or hub_folder(pretrained_name(encoder), need)


def encoder_stamp(encoder: str) -> object:
    """What changes when the encoder's files do."""
    folder = encoder_folder(encoder, Need.POOLING)
    files = (path for pattern in ("[!.]*", "[!.]*/*") for path in folder.glob(pattern) if path.is_file())
    stats = {str(path.relative_to(folder)): path.stat() for path in files}
    return {name: [each.st_size, each.st_mtime_ns, each.st_ctime_ns] for name, each in stats.items()}


def _own_folder(encoder: str) -> Path | None:
    if (folder := Path(pretrained_name(encoder)).expanduser()).is_dir():
        return folder
    return fetched_encoder(home(), encoder) if is_fetched(home(), encoder) else None
