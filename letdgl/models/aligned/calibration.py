"""The scale of an encoder's cosines, which differs so much that no constants suit two encoders."""

import numpy as np

from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.samples import sample_texts

_DEFAULT_DISTANCE = 0.1964
"""About what the default encoder gives for the sample."""
_LEAST_DISTANCE = 1e-6
_RELATED_SHARE = 0.85
"""How far apart unrelated texts lie says little of where an encoder's threshold is."""


def scale_factor(model: BiEncoder) -> float:
    """What makes its distances over the sample's pairs those of the default encoder. It reads no label.

    The mean is geometric, so that pairs near the threshold count as much as those far from it.
    """
    recipe = model.recipe
    most = recipe.max_tokens - recipe.tokenizer.template.size
    tokens = [recipe.tokenizer.tokenize(recipe.normalise(text))[:most] for text in sample_texts()]
    ids = np.array([token.id for each in tokens for token in each])
    vectors = np.stack([each.vector for each in model.encode_apart(ids, np.array(list(map(len, tokens))))])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    distances = 1 - (vectors[::2] * vectors[1::2]).sum(axis=1)
    related = np.sort(distances)[: round(_RELATED_SHARE * len(distances))]
    return float(_DEFAULT_DISTANCE / np.exp(np.log(related.clip(_LEAST_DISTANCE)).mean()))
