"""Texts into graphs: lattices, with each word's senses and their sememes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from letdgl import plugins
from letdgl.errors import LetdglError
from letdgl.graph import schema
from letdgl.graph.annotations import Annotator, annotate
from letdgl.graph.arrays import owners, starts_of
from letdgl.graph.pairs import PairTable, pair_tables
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Graphs, TextGraphs
from letdgl.lexicon.corrections import Corrections
from letdgl.lexicon.lexicon import Lexicon
from letdgl.tables.pairs import Pair
from letdgl.text.lattice import Lattice, LatticeBuilder
from letdgl.text.segmenters import CHARS, SOURCES, load_segmenter, model_digest

# Lattices are many small objects. Few at a time keeps them in the CPU's cache and out of the collector.
_TEXTS_AT_A_TIME = 200


class Assembler:
    """Loads the recipe's segmenters."""

    def __init__(self, recipe: Recipe, corrections: Corrections | None = None) -> None:
        self._corrections = corrections or recipe.corrections()
        own = {
            name: plugins.require("segmenter", name, version).code
            for name, version in recipe.segmenters.items()
            if name not in SOURCES
        }
        for name, annotator in recipe.annotators.items():
            if Annotator.registered(name, annotator.version) != annotator:
                raise LetdglError(f"The annotator {name} has changed its values, and so needs a new version.")
        plugins.require_unedited(recipe.code)
        for name, expected in recipe.segmenters.items():
            if name not in own and model_digest(name) != expected:
                raise LetdglError(
                    f"The installed {name} has another model than the one in this recipe, so it would split "
                    f"texts differently. Install the version of {name} that the recipe was made with."
                )
        self._lattices = LatticeBuilder(
            normalise=recipe.normalise,
            tokenizer=recipe.tokenizer,
            segmenters={name: load_segmenter(name) for name in recipe.rival_segmenters if name not in own},
            own_segmenters=own,
            chars=CHARS in recipe.segmenters,
            user_words=self._corrections.user_words,
            max_tokens=recipe.max_tokens,
        )
        self._recipe = recipe

    def lattice(self, text: str) -> Lattice:
        """Builds the lattice of the text as it is given, which needs no lexicon."""
        return self._lattices.lattice(text)

    def graphs(self, texts: Sequence[str]) -> TextGraphs:
        """The graphs hold their texts as the corrections respell them."""
        texts = list(map(self._corrections.respell, texts))
        parts = (texts[start : start + _TEXTS_AT_A_TIME] for start in range(0, len(texts), _TEXTS_AT_A_TIME))
        lattices, recipe = (list(map(self._lattices.lattice, each)) for each in parts), self._recipe
        return TextGraphs.join(
            [annotate(graphs_of(each, recipe.lexicon), each, recipe.annotators) for each in lattices]
        )

    def tables(self, parts: Sequence[Sequence[Pair]]) -> Iterator[PairTable]:
        return pair_tables(parts, lambda lists: map(self.graphs, lists))

    def table(self, pairs: Sequence[Pair]) -> PairTable:
        return next(self.tables([pairs]))

    def corrected(self, table: PairTable) -> PairTable:
        """Builds again those texts of a table that the corrections touch."""
        rows = np.flatnonzero(list(map(self._corrections.touches, table.graphs.texts)))
        if not len(rows):
            return table
        return replace(
            table, graphs=table.graphs.with_rows(rows, self.graphs(table.graphs.texts[rows].tolist()))
        )


def graphs_of(lattices: list[Lattice], lexicon: Lexicon) -> TextGraphs:
    sizes = {
        schema.TOKEN: _lengths([lattice.tokens for lattice in lattices]),
        schema.WORD: _lengths([lattice.words for lattice in lattices]),
    }
    forms, *word_features = zip(*chain(*(each.words for each in lattices)), strict=True)
    senses = [lexicon.words.get(form, ()) for form in forms]
    sets = _flat(senses)
    members = [lexicon.sememe_sets[each] for each in sets.tolist()]
    sememe_ids = _flat(members)
    features: dict[str, Any] = {
        schema.TOKEN: _columns([lattice.tokens for lattice in lattices], 3),
        schema.WORD: word_features,
        schema.SENSE: [sets],
        schema.SEMEME: [sememe_ids],
    }
    edges = _lattice_edges(lattices, sizes) | {
        schema.SENSE_OF_WORD: np.stack([np.arange(len(sets)), owners(_lengths(senses))]),
        schema.SEMEME_IN_SENSE: np.stack([np.arange(len(sememe_ids)), owners(_lengths(members))]),
    }
    ungrouped = Graphs(
        nodes={
            kind: {
                name: np.asarray(values, dtype)
                for (name, dtype), values in zip(dtypes.items(), features[kind], strict=True)
            }
            for kind, dtypes in schema.NODE_FEATURES.items()
        },
        edges={kind: values.astype(np.int32) for kind, values in edges.items()},
        counts=np.zeros(0),
    )
    return TextGraphs(
        **vars(ungrouped.regrouped(owners(sizes[schema.TOKEN]), owners(sizes[schema.WORD]), len(lattices))),
        texts=np.array([lattice.text for lattice in lattices], object),
        lengths=np.array([lattice.length for lattice in lattices], np.int32),
        truncated=np.array([lattice.truncated for lattice in lattices]),
    )


def _lattice_edges(
    lattices: list[Lattice], sizes: dict[str, np.ndarray]
) -> dict[schema.EdgeType, np.ndarray]:
    by_type = {
        schema.TOKEN_IN_WORD: [lattice.token_in_word for lattice in lattices],
        schema.WORD_PRECEDES_WORD: [lattice.precedes for lattice in lattices],
        schema.WORD_REACHES_WORD: [lattice.reaches for lattice in lattices],
    }
    edges = {}
    for kind, local in by_type.items():
        offsets = np.stack([starts_of(sizes[kind[0]]), starts_of(sizes[kind[2]])])
        edges[kind] = _columns(local, 2) + np.repeat(offsets, _lengths(local), axis=1)
    return edges


def _lengths(groups: Sequence[Sequence[object]]) -> np.ndarray:
    return np.fromiter(map(len, groups), np.int64, len(groups))


def _flat(groups: Sequence[Sequence[int]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(groups), np.int64)


def _columns(groups: Sequence[Sequence[Sequence[int]]], n_columns: int) -> np.ndarray:
    return _flat(list(chain.from_iterable(groups))).reshape(-1, n_columns).T
