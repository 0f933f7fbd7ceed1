"""What the paper's model derives from a batch of pairs' graphs. An export does the same, without DGL."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from letdgl.config import BILSTM
from letdgl.errors import LetdglError
from letdgl.graph import schema
from letdgl.graph.arrays import matches
from letdgl.graph.batching import (
    Array,
    EdgeLists,
    EncoderInput,
    SenseInput,
    edge_lists,
    encoder_input,
    lattice_batch,
)
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Edges, Graphs
from letdgl.models.let.config import LetConfig
from letdgl.models.let.marks import token_marks


class EncoderBatch(NamedTuple):
    """What stage 1 reads."""

    rows: EncoderInput
    marks: Array  # (tokens, marks), or None for a model that reads none
    n_copies: int  # how often the batch repeats the pairs of these rows


class LayersBatch(NamedTuple):
    """What stages 2 to 5 read."""

    edges: EdgeLists
    senses: SenseInput
    annotations: dict[str, Array]


def encoder_batch(
    pairs: Graphs,
    texts: Sequence[Sequence[str]] | None,
    recipe: Recipe,
    config: LetConfig,
    *,
    may_share: bool,
) -> EncoderBatch:
    """With `may_share`, a batch that repeats one pair, as an explanation's variants do, is encoded once."""
    ids, text_of_token = pairs.nodes[schema.TOKEN]["id"], text_of(pairs, schema.TOKEN)
    counts, marks, n_copies = np.bincount(text_of_token), None, 1
    if config.marks:
        if texts is None or 2 * len(texts) != len(counts):
            raise LetdglError(
                "A model with marks reads the graph's `texts`, which this batch has lost. Batch with "
                "letdgl.collate, and give any transform to GraphDataset."
            )
        marks = token_marks(pairs, text_of_token, text_of(pairs, schema.WORD), texts, recipe)
    n_first = counts[:2].sum()
    if (
        may_share
        and _repeats(counts, 2)
        and _repeats(ids, n_first)
        and (marks is None or _repeats(marks, n_first))
    ):
        n_copies, ids, counts = len(counts) // 2, ids[:n_first], counts[:2]
        marks = None if marks is None else marks[:n_first]
    return EncoderBatch(encoder_rows(ids, counts, recipe, config), marks, n_copies)


def encoder_rows(ids: np.ndarray, counts: np.ndarray, recipe: Recipe, config: LetConfig) -> EncoderInput:
    """Each two texts are one row. A BiLSTM that reads them apart takes a row for each, with nothing added."""
    template = recipe.tokenizer.template
    if config.encoder == BILSTM and config.bilstm_apart:
        return encoder_input(ids, counts, replace(template, before=[], after=[]), paired=False)
    return encoder_input(ids, counts, template, paired=True)


def layers_batch(pairs: Graphs, config: LetConfig) -> LayersBatch:
    """Its edges are those of the graphs, as they are now, and all that are derived from them."""
    senses, edges = lattice_batch(
        pairs, neighbours=config.neighbours, real_senses=config.senses, default_sense=config.has_default_sense
    )
    text_of_token = text_of(pairs, schema.TOKEN)
    n_texts = int(text_of_token[-1]) + 1
    more: Edges = {kind: ends for kind, ends in pairs.edges.items() if kind not in edges} | {
        schema.WORD_CONTAINS_TOKEN: pairs.edges[schema.TOKEN_IN_WORD][::-1],
        schema.SAME_TEXT: matches(text_of_token, text_of_token, n_texts),
        schema.OTHER_TEXT: matches(text_of_token, text_of_token ^ 1, n_texts),
        schema.TOKEN_IN_TEXT: np.stack([np.arange(len(text_of_token)), text_of_token]),
    }
    if not config.senses:
        more |= {kind: ends[:, :0] for kind, ends in more.items() if schema.SENSE in kind[::2]}
    sizes = {kind: pairs.size(kind) for kind in pairs.nodes}
    sizes |= {schema.SENSE: len(senses.sets), schema.TEXT: n_texts}
    return LayersBatch(edges | edge_lists(more, sizes), senses, pairs.annotations)


def text_of(pairs: Graphs, node_type: str) -> np.ndarray:
    """Gives each node's text. One begins wherever `side` changes, so a batch needs no sizes of its own."""
    return np.cumsum(np.diff(pairs.nodes[node_type]["side"], prepend=0) != 0)


def _repeats(values: np.ndarray, period: int) -> bool:
    return np.array_equal(values[period:], values[:-period])
