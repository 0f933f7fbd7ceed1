"""Gathering every download into one folder, for a machine without a network."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from letdgl import plugins
from letdgl.config import BILSTM, SEGMENTERS, Config
from letdgl.errors import LetdglError
from letdgl.lexicon.hownet.openhownet import ensure_hownet_file
from letdgl.lexicon.sources import OPENHOWNET
from letdgl.storage.encoders import encoder_folder, fetched_encoder, is_fetched
from letdgl.storage.hub import Need
from letdgl.text.pkuseg_model import ensure_pkuseg_model
from letdgl.text.pretrained import load_pretrained_tokenizer

log = logging.getLogger(__name__)


def fetch(folder: Path, config: Config) -> None:
    """Keeps what succeeds, and then raises for what failed. A rerun fetches only what is missing."""
    for name in set(config.recipe.segmenters) - set(SEGMENTERS):
        plugins.require("segmenter", name)  # a misspelt pkuseg must not pass for a plug-in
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
        tokenizer = load_pretrained_tokenizer(encoder)
        if encoder == BILSTM:
            tokenizer.save_pretrained(staged)
        else:
            shutil.copytree(encoder_folder(encoder, Need.POOLING), staged)
        shutil.rmtree(target, ignore_errors=True)
        staged.rename(target)
    return target
