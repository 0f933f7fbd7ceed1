"""The counterfactuals that a training mixes in, kept as a cache beside those of its pair files."""

import logging
from collections.abc import Collection
from pathlib import Path

import torch

from letdgl.cache.corpus import Corpus
from letdgl.config import Config
from letdgl.graph.recipe import Recipe
from letdgl.storage.files import digest
from letdgl.tables.pairs import Pair
from letdgl.training.counterfactuals.fluency import load_fluency
from letdgl.training.counterfactuals.making import VERSION, counterfactuals
from letdgl.training.made import made_corpus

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

    def make() -> list[Pair]:
        fluency = load_fluency(encoder, recipe.normalise, device) if is_filtered else None
        edited = counterfactuals(train, recipe, counts, fluency=fluency, seed=0)
        # Half are turned round, or the edited text would always come second.
        return [
            Pair(b, a, label) if number % 2 else Pair(a, b, label)
            for number, (a, b, label, _) in enumerate(edited)
            if recipe.normalise(b) not in avoided
        ]

    made = made_corpus(folder, make, recipe, encoder=encoder, like=None)
    if len(made):
        log.info("Mixing in %d counterfactuals, made from the training texts: %s", len(made), folder)
    else:
        log.warning("The training texts give no counterfactuals, so none are mixed in.")
    return made
