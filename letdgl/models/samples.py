"""Model-written pairs of everyday questions, on which an encoder is tried."""

from pathlib import Path

import numpy as np

from letdgl.graph.batching import EncoderInput, encoder_input
from letdgl.graph.recipe import Recipe

_FILE = Path(__file__).parents[1] / "demo" / "dev.tsv"
_PAIRS_IN_A_BATCH = 24


def sample_tokens(recipe: Recipe, most: int, n_pairs: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Gives the ids of each pair's two texts in turn, at `most` so many a text, and each text's count."""
    rows = _FILE.read_text(encoding="utf-8").splitlines()[1:][:n_pairs]
    texts = (recipe.normalise(text) for row in rows for text in row.split("\t")[:2])
    tokens = [recipe.tokenizer.tokenize(text)[:most] for text in texts]
    return np.array([token.id for each in tokens for token in each]), np.array(list(map(len, tokens)))


def sample_input(recipe: Recipe, *, paired: bool) -> EncoderInput:
    """Gives one batch for the recipe's encoder."""
    template = recipe.tokenizer.template
    tokens = sample_tokens(recipe, (recipe.max_tokens - template.size) // 2, _PAIRS_IN_A_BATCH)
    return encoder_input(*tokens, template, paired=paired)
