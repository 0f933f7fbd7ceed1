"""Model-written pairs of everyday questions, on which an encoder is tried."""

from pathlib import Path

import numpy as np

from letdgl.graph.batching import EncoderInput, encoder_input
from letdgl.graph.recipe import Recipe

_FILE = Path(__file__).parents[1] / "demo" / "dev.tsv"
_PAIRS_IN_A_BATCH = 24


def sample_texts() -> list[str]:
    """The two texts of each pair, one after the other."""
    rows = _FILE.read_text(encoding="utf-8").splitlines()[1:]
    return [text for row in rows for text in row.split("\t")[:2]]


def sample_input(recipe: Recipe, *, paired: bool) -> EncoderInput:
    """One batch for the recipe's encoder."""
    tokenizer = recipe.tokenizer
    most = (recipe.max_tokens - tokenizer.template.size) // 2
    texts = sample_texts()[: 2 * _PAIRS_IN_A_BATCH]
    tokens = [tokenizer.tokenize(recipe.normalise(text))[:most] for text in texts]
    ids = np.array([token.id for each in tokens for token in each])
    return encoder_input(ids, np.array(list(map(len, tokens))), tokenizer.template, paired=paired)
