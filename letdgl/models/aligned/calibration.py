"""The scale of an encoder's cosines, which differs so much that no constants suit two encoders."""

import numpy as np

from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.samples import sample_tokens

_DEFAULT_DISTANCE = 0.1964  # `python -m benchmarks.words` prints it, for an untrained run in fp32
_LEAST_DISTANCE = 1e-6
_RELATED_SHARE = 0.85
"""How far apart unrelated texts lie says little of where an encoder's threshold is."""


def scale_factor(model: BiEncoder) -> float:
    """Gives the factor that brings the model's `sample_distance` to that of the default encoder."""
    return _DEFAULT_DISTANCE / sample_distance(model)


def sample_distance(model: BiEncoder) -> float:
    """Gives the geometric mean of the sample pairs' distances, in which near pairs count as far ones do."""
    recipe = model.recipe
    states = model.encode_apart(*sample_tokens(recipe, recipe.max_tokens - recipe.tokenizer.template.size))
    vectors = np.stack([each.vector for each in states])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    distances = 1 - (vectors[::2] * vectors[1::2]).sum(axis=1)
    related = np.sort(distances)[: round(_RELATED_SHARE * len(distances))]
    return float(np.exp(np.log(related.clip(_LEAST_DISTANCE)).mean()))
