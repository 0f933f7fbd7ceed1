"""Gathering every download into one folder, for a machine without a network."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from letdgl.config import BILSTM, Config
from letdgl.errors import LetdglError, first_line
from letdgl.lexicon.openhownet import ensure_hownet_file
from letdgl.lexicon.sources import OPENHOWNET
from letdgl.models.pooling import pooling_files
from letdgl.storage.files import write_bytes
from letdgl.storage.home import fetched_encoder, is_fetched, locate_encoder
from letdgl.text.pkuseg_model import ensure_pkuseg_model
from letdgl.text.tokenizer import load_pretrained_tokenizer

log = logging.getLogger(__name__)


def fetch(folder: Path, config: Config) -> None:
    """Keeps what succeeds, and then raises for what failed. A rerun fetches only what is missing."""
    parts: dict[str, Callable[[Path], Path]] = {
        "encoder": lambda into: _ensure_encoder(into, config.model.encoder)
    }
    if "pkuseg" in config.recipe.segmenters:
        parts["pkuseg"] = ensure_pkuseg_model
    if OPENHOWNET in config.recipe.lexicon:
        parts["HowNet"] = ensure_hownet_file
    failures = []
    for name, ensure in parts.items():
        try:
            log.info("%s: %s", name, ensure(folder))
        except (LetdglError, OSError) as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise LetdglError(
            "\n".join([f"{len(failures)} of {len(parts)} parts failed; the rest is kept.", *failures])
        )


def _ensure_encoder(folder: Path, encoder: str) -> Path:
    if Path(encoder).expanduser().is_dir():
        return Path(encoder)  # the user's own folder is no download
    target = fetched_encoder(folder, encoder)
    if is_fetched(folder, encoder):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        staged = Path(scratch) / "encoder"
        load_pretrained_tokenizer(encoder).save_pretrained(staged)
        if encoder != BILSTM:
            _save_weights(encoder, staged)
            for name, path in pooling_files(locate_encoder(encoder)).items():
                write_bytes(staged / name, path.read_bytes())
        shutil.rmtree(target, ignore_errors=True)
        staged.rename(target)
    return target


def _save_weights(encoder: str, folder: Path) -> None:
    from transformers import AutoModel

    try:
        AutoModel.from_pretrained(locate_encoder(encoder), trust_remote_code=False).save_pretrained(folder)
    except Exception as error:  # the hub, the network and the file formats each raise their own
        raise LetdglError(f"Cannot fetch the weights of {encoder}: {first_line(error)}") from error
