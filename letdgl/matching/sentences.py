"""How far apart a sentence encoder puts the texts of each pair, which a review can weigh."""

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.config import Settings
from letdgl.lexicon.sources import NONE
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.progress import progress
from letdgl.runtime.saved import load_scorer, open_saved
from letdgl.runtime.untrained import untrained_export
from letdgl.text.segmenters import CHARS

_PAIRS_AT_A_TIME = 1000


def sentence_distances(cache: Cache, *, encoder: str | None) -> np.ndarray:
    """Gives one less the cosine of each pair's sentence vectors. None is the default encoder."""
    plain: Settings = {"model": {"encoder": encoder}, "recipe": {"lexicon": [NONE], "segmenters": [CHARS]}}
    model = load_scorer(open_saved(untrained_export(make_config(plain, UNTRAINED))))
    assert isinstance(model, BiEncoder)
    pairs, distances = list(cache.pairs()), []
    with progress("Encoding", len(pairs)) as advance:
        for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
            texts = [text for pair in pairs[start : start + _PAIRS_AT_A_TIME] for text in pair[:2]]
            vectors = model.unit_vectors(list(map(model.recipe.normalise, texts)), model.recipe.max_tokens)
            distances.append(1 - (vectors[::2] * vectors[1::2]).sum(axis=1))
            advance(len(distances[-1]))
    return np.concatenate(distances)
