"""Putting a pair together as the paper's model reads it: both texts at once, cut to fit the encoder."""

from dataclasses import replace

import numpy as np

from letdgl.graph import schema
from letdgl.graph.annotations import carried
from letdgl.graph.assembly import graphs_of
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Graphs, TextGraphs
from letdgl.text.lattice import Lattice, cut_lattice
from letdgl.text.tokenizer import Token
from letdgl.text.words.values import exact_key


def side_by_side(pairs: PairTable, recipe: Recipe) -> TextGraphs:
    """Text 2i is side a of pair i, and text 2i + 1 its side b."""
    texts, kept = pairs.graphs.take(pairs.members.ravel()), _kept_tokens(pairs, recipe).ravel()
    rows = np.flatnonzero(kept < texts.count(schema.TOKEN))
    if not len(rows):
        return texts
    cut = graphs_of([_cut(texts.take([i]), kept[i], recipe) for i in rows.tolist()], recipe.lexicon)
    return texts.with_rows(rows, carried(texts.take(rows), cut, recipe.annotators))


def is_truncated(pairs: PairTable, recipe: Recipe) -> np.ndarray:
    is_cut = _kept_tokens(pairs, recipe) < pairs.graphs.lengths[pairs.members]
    return (is_cut | pairs.graphs.truncated[pairs.members]).any(axis=1)


def differs_past_the_cut(pairs: PairTable, recipe: Recipe) -> np.ndarray:
    """Tells for each pair whether its texts differ, but are the same as far as they are read."""
    found, kept = np.zeros(len(pairs), bool), _kept_tokens(pairs, recipe)
    for row in np.flatnonzero(is_truncated(pairs, recipe)):
        a, b = (pairs.graphs.take([text]) for text in pairs.members[row])
        ours, theirs = (each.nodes[schema.TOKEN]["id"][:n] for each, n in zip((a, b), kept[row], strict=True))
        # An odd number of tokens gives one text one more. Any more than that is a difference that is read.
        read = max(len(ours), len(theirs)) - (len(ours) != len(theirs))
        is_other = exact_key(recipe.normalise(a.texts[0])) != exact_key(recipe.normalise(b.texts[0]))
        found[row] = is_other and np.array_equal(ours[:read], theirs[:read])
    return found


def merged(texts: TextGraphs) -> Graphs:
    """Gives a graph a pair, from texts that lie side by side. Tokens and words know their `side`."""
    owner = {kind: texts.owner(kind) for kind in (schema.TOKEN, schema.WORD)}
    graphs = texts.regrouped(owner[schema.TOKEN] // 2, owner[schema.WORD] // 2, len(texts) // 2)
    sided = {kind: texts.nodes[kind] | {"side": (owner[kind] % 2).astype(np.int8)} for kind in owner}
    return replace(graphs, nodes=graphs.nodes | sided)


def _kept_tokens(pairs: PairTable, recipe: Recipe) -> np.ndarray:
    """When a pair is too long, its longer text gives way first."""
    budget = recipe.max_tokens - recipe.tokenizer.template.size
    length_a, length_b = pairs.graphs.lengths[pairs.members].T
    keep_a = np.minimum(length_a, np.maximum(budget - length_b, (budget + 1) // 2))
    return np.stack([keep_a, budget - keep_a], axis=1)


def _cut(text: TextGraphs, keep: int, recipe: Recipe) -> Lattice:
    (tokens,), (words,) = text.nodes_by_graph(schema.TOKEN), text.nodes_by_graph(schema.WORD)
    return cut_lattice(
        text.texts[0],
        recipe.normalise(text.texts[0]),
        list(map(Token._make, tokens)),
        words,
        keep=keep,
        length=text.lengths[0],
    )
