"""The word lattices of many pairs, as flat arrays over one list of distinct words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.word_counts import word_forms
from letdgl.graph import schema
from letdgl.graph.arrays import owners, starts_of
from letdgl.graph.pairing import merged, side_by_side
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs, is_disputed
from letdgl.text.words.differences import Difference, differences, wording
from letdgl.text.words.values import values

Senses = tuple[int, ...]
"""Indices into the lexicon's `sememe_sets`."""


@dataclass(frozen=True)
class CachedLattices:
    """A text is kept once, as the paper's model reads it. One that is cut in two ways is kept twice."""

    vocabulary: list[tuple[str, Senses]]  # each distinct word, normalised, with its senses
    texts: list[str]
    # These have an item for each text.
    n_words: np.ndarray
    n_tokens: np.ndarray
    is_cut: np.ndarray
    # These have an item for each word, text after text.
    word: np.ndarray  # an index into `vocabulary`
    start: np.ndarray
    end: np.ndarray
    sources: np.ndarray
    next_start: np.ndarray  # where the words that it precedes start, or 0 if there are none
    # These have an item for each pair.
    members: np.ndarray  # shape (pairs, 2): indices into `texts`
    n_nodes: np.ndarray

    recipe: Recipe
    features: dict[str, np.ndarray]  # by annotator, with an item for each word
    edges: dict[str, np.ndarray]  # by annotator: senders and receivers, as indices of words

    @cached_property
    def owner(self) -> np.ndarray:
        """Gives the text of each word."""
        return owners(self.n_words)

    @cached_property
    def uses(self) -> np.ndarray:
        """Gives, for each word, how many sides of pairs have its text."""
        return np.bincount(self.members.ravel(), minlength=len(self.texts))[self.owner]

    @property
    def truncated(self) -> np.ndarray:
        return self.is_cut[self.members].any(axis=1)

    @property
    def length(self) -> np.ndarray:
        return self.n_tokens[self.members].sum(axis=1)

    @property
    def coverage(self) -> np.ndarray:
        return self._share_of_words(np.array([bool(senses) for _, senses in self.vocabulary])[self.word])

    @property
    def disagreement(self) -> np.ndarray:
        return self._share_of_words(
            is_disputed(self.sources, self.recipe.bits_of(self.recipe.rival_segmenters))
        )

    def words_of(self, text: int) -> slice:
        return slice(self._first_word[text], self._first_word[text] + self.n_words[text])

    def differences(self, pair: int) -> list[Difference]:
        """Gives the stretches of whole words in which a pair's texts differ."""
        sides = []
        for text in self.members[pair].tolist():
            columns = (each[self.words_of(text)].tolist() for each in (self.start, self.end, self.sources))
            words = list(zip(*columns, strict=True))
            read = self.recipe.normalise(self.texts[text][: max(end for _, end, _ in words)])
            sides.append(wording(read, words, values(read)))
        return differences(*sides)

    def _share_of_words(self, is_marked: np.ndarray) -> np.ndarray:
        """Gives each pair's share of marked words."""
        marked = np.bincount(self.owner, is_marked, len(self.texts))
        return marked[self.members].sum(axis=1) / self.n_words[self.members].sum(axis=1)

    @cached_property
    def _first_word(self) -> np.ndarray:
        return starts_of(self.n_words)


def read_lattices(cache: Cache, pairs: np.ndarray | None = None) -> CachedLattices:
    """Reads all pairs, or those whose numbers are given in rising order."""
    corpus = Corpus.of([cache]) if pairs is None else Corpus.of([cache]).take(pairs)
    vocabulary: dict[tuple[str, Senses], int] = {}
    known: dict[tuple[str, int], int] = {}
    parts, edges, n_words = [], defaultdict(list), 0
    for table in corpus.tables(at_most_shards=1) if len(corpus) else [cache.table(0).take([])]:
        sides, n_known = side_by_side(table, cache.recipe), len(known)
        keys = zip(sides.texts, sides.count(schema.TOKEN).tolist(), strict=True)
        members = np.array([known.setdefault(key, len(known)) for key in keys], np.int32)
        numbers, first = np.unique(members, return_index=True)
        new = sides.take(first[numbers >= n_known])
        words = zip(word_forms(new, cache.recipe), _senses(new), strict=True)
        for (_, name, _), ends in new.annotated_edges.items():
            edges[name].append(ends + n_words)
        n_words += new.size(schema.WORD)
        parts.append(
            {
                f"own {name}" if name in new.annotations else name: each
                for name, each in new.nodes[schema.WORD].items()
            }
            | {
                "n_words": new.count(schema.WORD),
                "n_tokens": new.count(schema.TOKEN),
                "is_cut": new.truncated,
                "word": np.array([vocabulary.setdefault(each, len(vocabulary)) for each in words], np.int32),
                "next_start": _next_starts(new),
                "members": members.reshape(-1, 2),
                "n_nodes": merged(sides).counts[:, : len(schema.NODE_FEATURES)].sum(axis=1),
            }
        )
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    features = {name: arrays.pop(f"own {name}") for name in cache.recipe.annotators if name not in edges}
    joined = {name: np.hstack(each) for name, each in edges.items()}
    return CachedLattices(
        list(vocabulary),
        [text for text, _ in known],
        **arrays,
        recipe=cache.recipe,
        features=features,
        edges=joined,
    )


def _senses(texts: TextGraphs) -> Iterator[Senses]:
    sets, counts = texts.nodes[schema.SENSE]["set"].tolist(), texts.senses_per_word()
    for start, count in zip(starts_of(counts).tolist(), counts.tolist(), strict=True):
        yield tuple(sets[start : start + count])


def _next_starts(texts: TextGraphs) -> np.ndarray:
    starts, (earlier, later) = texts.nodes[schema.WORD]["start"], texts.edges[schema.WORD_PRECEDES_WORD]
    found = np.zeros_like(starts)
    found[earlier] = starts[later]
    return found
