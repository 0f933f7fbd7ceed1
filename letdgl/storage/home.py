"""Where downloads are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from letdgl.config import BILSTM, DEFAULT_ENCODER

OFFLINE_REMEDY = (
    "Without a network, run `letdgl fetch DIR` on a machine that has one, copy DIR here "
    "and set LETDGL_HOME to it."
)


def home() -> Path:
    return Path(os.environ.get("LETDGL_HOME") or user_cache_path("letdgl")).expanduser()


def pretrained_name(encoder: str) -> str:
    """The BiLSTM has no files of its own: it reads the default encoder's tokens."""
    return DEFAULT_ENCODER if encoder == BILSTM else encoder


def fetched_encoder(folder: Path, encoder: str) -> Path:
    return folder / "encoders" / pretrained_name(encoder).replace("/", "--")


def locate_encoder(encoder: str) -> str:
    """What to hand to `from_pretrained`: the user's folder, a fetched copy, or the hub name."""
    name = pretrained_name(encoder)
    if Path(name).expanduser().is_dir():
        return str(Path(name).expanduser())
    if is_fetched(home(), encoder):
        return str(fetched_encoder(home(), encoder))
    return name


def encoder_stamp(encoder: str) -> object:
    """What changes when the encoder's files do, found without a network. None if it is not here yet."""
    folder = Path(locate_encoder(encoder))
    if folder.is_dir():
        files = (path for pattern in ("[!.]*", "[!.]*/*") for path in folder.glob(pattern) if path.is_file())
        stats = {str(path.relative_to(folder)): path.stat() for path in files}
        return {name: [each.st_size, each.st_mtime_ns, each.st_ctime_ns] for name, each in stats.items()}
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(pretrained_name(encoder), "config.json")
    except ValueError:  # not a name that the hub could have
        return None
    return Path(config).parent.name if isinstance(config, str) else None


def is_fetched(folder: Path, encoder: str) -> bool:
    """A fetch for the BiLSTM leaves only a tokenizer, which does not serve the whole encoder."""
    return (
        fetched_encoder(folder, encoder) / ("tokenizer.json" if encoder == BILSTM else "config.json")
    ).is_file()
