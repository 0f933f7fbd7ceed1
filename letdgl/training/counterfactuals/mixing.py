"""The counterfactuals that a training mixes in, kept as a cache beside those of its pair files."""

import logging
from collections.abc import Collection
from pathlib import Path

import torch

from letdgl.cache.building import build_cache
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import CACHE_FORMAT, Cache
from letdgl.config import Config
from letdgl.graph.recipe import Recipe
from letdgl.storage.files import digest
from letdgl.storage.folders import locked
from letdgl.tables.pairs import Pair
from letdgl.training.counterfactuals.fluency import load_fluency
from letdgl.training.counterfactuals.making import VERSION, counterfactuals

log = logging.getLogger(__name__)


def counterfactual_corpus(
    train: Corpus,
    config: Config,
    recipe: Recipe,
    device: torch.device,
    *,
    parent: Path,
    identity: str,
    judge: str,
    avoided: Collection[str],
) -> Corpus:
    """`identity` tells `train` from other pairs, and `judge` the encoder from others.

    No normalised text in `avoided` is made.
    """
    counts = [round(share * len(train)) for share in config.training.counterfactual_shares()]
    if not any(counts):
        return Corpus.of([])
    encoder, is_filtered = config.model.encoder, config.training.robust
    key = digest(repr((VERSION, identity, recipe.digest, counts, is_filtered and judge)).encode())
    folder = parent / f"counterfactuals-{key[:10]}"
    # Judging takes minutes, and its rounding depends on the device. So all ranks and seeds share one result.
    with locked(folder.with_suffix(".making"), wait=True):
        if CACHE_FORMAT.holds(folder):
            Cache(folder).verify()
        else:
            fluency = load_fluency(encoder, recipe.normalise, device) if is_filtered else None
            made = counterfactuals(train, recipe, counts, fluency=fluency, seed=0)
            # Half are turned round, or the edited text would always come second.
            pairs = [
                Pair(b, a, label) if number % 2 else Pair(a, b, label)
                for number, (a, b, label, _) in enumerate(made)
                if recipe.normalise(b) not in avoided
            ]
            if not pairs:
                log.warning("The training texts give no counterfactuals, so none are mixed in.")
                return Corpus.of([])
            build_cache(pairs, recipe, name=folder.name, encoder=encoder, out=folder)
    cache = Cache(folder)
    log.info("Mixing in %d counterfactuals, made from the training texts: %s", len(cache), folder)
    return Corpus.of([cache])
