"""Pairs of texts into graphs: lattices, with each word's senses and their sememes."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from letdgl.errors import LetdglError
from letdgl.graph import schema
from letdgl.graph.recipe import Recipe
from letdgl.graph.table import GraphTable, owners, ranges, starts_of
from letdgl.tables.pairs import Pair
from letdgl.text.lattice import Lattice, LatticeBuilder
from letdgl.text.segmenters import CHARS, load_segmenter, model_digest
from letdgl.text.user_terms import TermFinder

# Lattices are many small objects. Few at a time keeps them in the CPU's cache and out of the collector.
_PAIRS_AT_A_TIME = 100


class Assembler:
    """Loads the recipe's segmenters."""

    def __init__(self, recipe: Recipe) -> None:
        for name, expected in recipe.segmenters.items():
            if model_digest(name) != expected:
                raise LetdglError(
                    f"The installed {name} has another model than the one in this recipe, so it would split "
                    f"texts differently. Install the version of {name} that the recipe was made with."
                )
        self._lattices = LatticeBuilder(
            tokenizer=recipe.tokenizer,
            segmenters={name: load_segmenter(name) for name in recipe.segmenters if name != CHARS},
            chars=CHARS in recipe.segmenters,
            user_terms=TermFinder(recipe.user_terms),
            max_tokens=recipe.max_tokens,
        )
        lexicon = recipe.lexicon
        self._senses_of = lexicon.words
        self._n_sememes = max(len(lexicon.sememes), 1)
        self._set_sizes = _lengths(lexicon.sememe_sets)
        self._set_starts = starts_of(self._set_sizes)
        self._set_members = _flat(lexicon.sememe_sets)

    def table(self, pairs: Sequence[Pair]) -> GraphTable:
        starts = range(0, len(pairs), _PAIRS_AT_A_TIME)
        return GraphTable.join([self._table(pairs[start : start + _PAIRS_AT_A_TIME]) for start in starts])

    def _table(self, pairs: Sequence[Pair]) -> GraphTable:
        lattices = [lattice for pair in pairs for lattice in self._lattices.pair(pair.a, pair.b)]
        sizes = {
            schema.TOKEN: _lengths([lattice.tokens for lattice in lattices]),
            schema.WORD: _lengths([lattice.words for lattice in lattices]),
        }
        text_of = {kind: owners(size) for kind, size in sizes.items()}
        token_ids, token_starts, token_ends = _columns([lattice.tokens for lattice in lattices], 3)
        forms, word_starts, word_ends, sources = zip(*chain(*(each.words for each in lattices)), strict=True)

        senses = [self._senses_of.get(form, ()) for form in forms]
        sets, word_of_sense = _flat(senses), owners(_lengths(senses))
        pair_of_sense = text_of[schema.WORD][word_of_sense] // 2
        members = self._set_members[ranges(self._set_starts[sets], self._set_sizes[sets])]
        sense_of_member = owners(self._set_sizes[sets])
        # A pair has one node for each distinct sememe, which its senses share.
        keys = pair_of_sense[sense_of_member] * self._n_sememes + members
        distinct_keys, sememe_of_member = np.unique(keys, return_inverse=True)
        pair_of_sememe, sememe_ids = np.divmod(distinct_keys, self._n_sememes)

        features = {
            schema.TOKEN: (token_ids, text_of[schema.TOKEN] % 2, token_starts, token_ends),
            schema.WORD: (text_of[schema.WORD] % 2, word_starts, word_ends, sources),
            schema.SENSE: (sets,),
            schema.SEMEME: (sememe_ids,),
        }
        edges = _lattice_edges(lattices, sizes) | {
            schema.SENSE_OF_WORD: np.stack([np.arange(len(sets)), word_of_sense]),
            schema.SEMEME_IN_SENSE: np.stack([sememe_of_member, sense_of_member]),
        }
        pair_of_node = {kind: texts // 2 for kind, texts in text_of.items()}
        pair_of_node |= {schema.SENSE: pair_of_sense, schema.SEMEME: pair_of_sememe}
        pair_of = [pair_of_node[kind] for kind in schema.NODE_FEATURES]
        pair_of += [pair_of_node[kind[0]][edges[kind][0]] for kind in schema.EDGE_TYPES]
        is_truncated = np.array([lattice.truncated for lattice in lattices])
        return GraphTable(
            nodes={
                kind: {
                    name: np.asarray(values, dtype)
                    for (name, dtype), values in zip(dtypes.items(), features[kind], strict=True)
                }
                for kind, dtypes in schema.NODE_FEATURES.items()
            },
            edges={kind: values.astype(np.int32) for kind, values in edges.items()},
            counts=np.stack([np.bincount(each, minlength=len(pairs)) for each in pair_of], 1).astype("int32"),
            labels=np.array([schema.NO_LABEL if p.label is None else p.label for p in pairs], np.int8),
            truncated=is_truncated[0::2] | is_truncated[1::2],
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
