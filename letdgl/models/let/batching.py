"""Pairs as the paper's model reads them."""

from typing import NamedTuple

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import matches
from letdgl.graph.batching import (
    Array,
    EdgeLists,
    EncoderInput,
    LatticeBatch,
    edge_lists,
    encoder_input,
    lattice_batch,
    node_counts,
)
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Edges, Graphs
from letdgl.models.let.config import LetConfig
from letdgl.models.let.marks import token_marks


class TextBatch(NamedTuple):
    tokens: EncoderInput
    lattices: LatticeBatch | None  # None for the encoder alone
    annotations: dict[str, Array]
    marks: Array = None  # (tokens, marks), for a model that reads them


class LetBatch(NamedTuple):
    texts: TextBatch
    pairs: EdgeLists


def let_batch(texts: Graphs, recipe: Recipe, config: LetConfig) -> LetBatch:
    """`texts` lie side by side, and the encoder reads each two as one row."""
    template, marks = recipe.tokenizer.template, token_marks(texts, recipe) if config.marks else None
    tokens = encoder_input(texts.nodes[schema.TOKEN]["id"], texts.count(schema.TOKEN), template, paired=True)
    if config.encoder_alone:
        return LetBatch(TextBatch(tokens, None, {}, marks), {})
    default_sense = config.default_sense or not config.senses
    lattices = lattice_batch(
        texts, neighbours=config.neighbours, real_senses=config.senses, default_sense=default_sense
    )
    lattices.edges.update(edge_lists(texts.annotated_edges, node_counts(texts)))
    text_of_token = texts.owner(schema.TOKEN)
    edges: Edges = {
        schema.WORD_CONTAINS_TOKEN: texts.edges[schema.TOKEN_IN_WORD][::-1],
        schema.SAME_TEXT: matches(text_of_token, text_of_token, len(texts)),
        schema.OTHER_TEXT: matches(text_of_token, text_of_token ^ 1, len(texts)),
        schema.TOKEN_IN_TEXT: np.stack([np.arange(len(text_of_token)), text_of_token]),
    }
    return LetBatch(
        TextBatch(tokens, lattices, texts.annotations, marks), edge_lists(edges, node_counts(texts))
    )
