"""Model-written pairs of everyday questions, on which an encoder is tried."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from letdgl.graph.assembly import Assembler
from letdgl.graph.batching import EncoderInput
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import WORD, WORD_PRECEDES_WORD
from letdgl.models.scorer import Scorer
from letdgl.tables.pairs import Pair
from letdgl.text.segmenters import CHARS

_FILE = Path(__file__).parents[1] / "demo" / "dev.tsv"
_PAIRS_IN_A_BATCH = 24


def sample_tokens(recipe: Recipe, most: int, n_pairs: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Gives the ids of each pair's two texts in turn, at `most` so many a text, and each text's count."""
    rows = _FILE.read_text(encoding="utf-8").splitlines()[1:][:n_pairs]
    texts = (recipe.normalise(text) for row in rows for text in row.split("\t")[:2])
    tokens = [recipe.tokenizer.tokenize(text)[:most] for text in texts]
    return np.array([token.id for each in tokens for token in each]), np.array(list(map(len, tokens)))


def sample_input(model: Scorer) -> EncoderInput:
    """Gives one batch for the model's encoder."""
    most = (model.recipe.max_tokens - model.recipe.tokenizer.template.size) // 2
    return model.encoder_rows(*sample_tokens(model.recipe, most, _PAIRS_IN_A_BATCH))


def example_pairs(recipe: Recipe, n_pairs: int) -> PairTable:
    """Gives pairs to trace a model on, in which no relation is empty by chance. It needs no plug-in."""
    senses = recipe.lexicon.words
    words = sorted(senses, key=lambda word: -len(senses[word]))[: n_pairs + 3]
    words += list("一二三四五六")[len(words) : n_pairs + 3]
    pairs = [Pair("".join(words[i : i + 3]), "".join(words[i + 1 :])) for i in range(n_pairs)]
    plain = replace(recipe, segmenters={CHARS: ""}, user_terms=tuple(words), annotators={})
    table = Assembler(plain).table(pairs)
    features, edges = {}, {}
    for name, annotator in recipe.annotators.items():
        if annotator.edges:
            edges[WORD, name, WORD] = table.graphs.edges[WORD_PRECEDES_WORD]
        else:
            features[name] = np.ones(
                table.graphs.size(WORD), np.float32 if annotator.values is None else np.int32
            )
    return replace(table, graphs=table.graphs.annotated(features, edges))
