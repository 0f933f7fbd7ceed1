"""From what `letdgl counterfactuals` is given to its pairs."""

from collections.abc import Sequence
from pathlib import Path

from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import PairReader, open_data
from letdgl.config import Settings, TrainingConfig
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.models.registry import make_config
from letdgl.runtime.devices import Runtime
from letdgl.training.counterfactuals.fluency import load_fluency
from letdgl.training.counterfactuals.making import Counterfactual, counterfactuals


def counterfactuals_of(
    data: Path, settings: Sequence[Settings], reader: PairReader, *, count: int, seed: int, device: str
) -> list[Counterfactual]:
    """Gives the mix of kinds that `--robust` trains on. A cache's recipe holds, whichever encoder judges."""
    cache = Cache(data) if data.is_dir() else None
    config = make_config(*settings, inherited={"model": {"encoder": cache and cache.manifest.encoder}})
    encoder = config.model.encoder
    recipe = Recipe.of(config, cache.recipe if cache else None, keeps_tokenizer=cache is not None)
    if cache:
        cache.require_recipe(recipe, "the one that the flags ask for")
    else:
        cache = open_data(data, recipe, whose="", encoder=encoder, reader=reader, needs_labels=False)
    shares = TrainingConfig(robust=True).counterfactual_shares()
    non_matches = round(count * shares[0] / sum(shares))
    fluency = load_fluency(encoder, recipe.normalise, Runtime.choose(device).device)
    made = counterfactuals(
        Corpus.of([cache]), recipe, (non_matches, count - non_matches), fluency=fluency, seed=seed
    )
    if not made:
        raise LetdglError(f"No text of {data} has a word that could be edited. Give more texts, in Chinese.")
    return made
