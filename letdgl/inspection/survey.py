"""What is known of each of a cache's pairs and words. Nothing is read until it is asked for."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from letdgl.cache import repeats
from letdgl.cache.folder import Cache
from letdgl.cache.summary import Summary, add_tally, summarise, tally, text_figures
from letdgl.inspection.lattices import CachedLattices, read_lattices
from letdgl.tables.pairs import Pair
from letdgl.text.segmenters import USER, source_bit

PAIR_COLUMNS = (
    "truncated",
    "duplicate",
    "duplicate_of",
    "conflict",
    "length",
    "coverage",
    "disagreement",
    "shared_characters",
)
OVERLAP_COLUMNS = ("overlap", "overlap_with", "overlap_label")


class Survey:
    """Each of the columns above is an attribute: an array with an item for each pair.

    `other` is the cache in which `overlap` looks for the same pairs.
    """

    def __init__(self, cache: Cache, other: Cache | None = None) -> None:
        self.cache = cache
        self.other = other
        self.added: dict[str, np.ndarray] = {}
        """Columns that are computed elsewhere and on request, such as a review's `suspicion`."""

    def __reduce__(self) -> tuple[type["Survey"], tuple[Cache, Cache | None]]:
        return Survey, (self.cache, self.other)

    def against(self, other: Cache | None) -> "Survey":
        """Gives a survey with another `overlap` and no added columns, which shares this one's lattices."""
        survey = Survey(self.cache, other)
        survey.lattices = self.lattices
        return survey

    def summary(self, *, reads_shards: bool = False) -> Summary:
        """An earlier release stored fewer figures. The texts give some of them, and the shards the rest."""
        stored = self.cache.manifest.summary
        if stored.words:
            return stored
        if not reads_shards:
            return stored.model_copy(
                update=text_figures(self.pairs, self.cache.recipe.normalise, self.cache.task)
            )
        total: dict[str, Counter[str]] = {}
        for shard in range(self.cache.n_shards):
            add_tally(total, tally(self.cache.table(shard), self.cache.recipe))
        return summarise(total, self.pairs, self.cache.recipe, self.cache.task)

    @cached_property
    def pairs(self) -> list[Pair]:
        return list(self.cache.pairs())

    @cached_property
    def lattices(self) -> CachedLattices:
        return read_lattices(self.cache)

    @cached_property
    def labels(self) -> np.ndarray:
        return repeats.labels_of(self.pairs, self.cache.task)

    @cached_property
    def first_occurrence(self) -> np.ndarray:
        return repeats.first_with_key(self._keys, self._keys)

    @cached_property
    def duplicate(self) -> np.ndarray:
        return self.first_occurrence != np.arange(len(self.cache))

    @cached_property
    def duplicate_of(self) -> np.ndarray:
        return np.ma.masked_array(self.first_occurrence, ~self.duplicate)

    @cached_property
    def conflict(self) -> np.ndarray:
        return repeats.is_in_conflict(self._keys, self.labels)

    @cached_property
    def other_pairs(self) -> list[Pair]:
        assert self.other
        return list(self.other.pairs())

    @cached_property
    def overlap_label(self) -> np.ndarray:
        assert self.other
        targets = (None if at is None else self.other_pairs[at].target for at in self.overlap_with.tolist())
        return np.array(list(map(self.other.task.as_written, targets)), object)

    @cached_property
    def overlap_with(self) -> np.ndarray:
        theirs = repeats.pair_keys(self.other_pairs, self.cache.recipe.normalise)
        return np.ma.masked_less(repeats.first_with_key(self._keys, theirs), 0)

    @cached_property
    def overlap(self) -> np.ndarray:
        return ~np.ma.getmaskarray(self.overlap_with)

    @cached_property
    def shared_characters(self) -> np.ndarray:
        return repeats.shared_characters(self.pairs)

    @cached_property
    def truncated(self) -> np.ndarray:
        return self.lattices.truncated

    @cached_property
    def length(self) -> np.ndarray:
        return self.lattices.length

    @cached_property
    def coverage(self) -> np.ndarray:
        return self.lattices.coverage

    @cached_property
    def disagreement(self) -> np.ndarray:
        return self.lattices.disagreement

    def column(self, name: str) -> np.ndarray:
        return self.added[name] if name in self.added else getattr(self, name)

    def pair_table(self, rows: np.ndarray, names: Sequence[str] | None = None) -> dict[str, list[Any]]:
        """Gives these pairs column by column, with those `names` or else with all that is known of them."""
        pairs = [self.pairs[row] for row in rows.tolist()]
        own = {
            "pair": rows.tolist(),
            "text_a": [pair.a for pair in pairs],
            "text_b": [pair.b for pair in pairs],
            "label": [self.cache.task.as_written(pair.target) for pair in pairs],
        }
        if names is None:
            names = (*PAIR_COLUMNS, *OVERLAP_COLUMNS * bool(self.other), *self.added)
        return own | {name: self.column(name)[rows].tolist() for name in names}

    def word_table(self) -> dict[str, Any]:
        """Gives each distinct word with its uses in all and by each source, and its senses."""
        lattices, recipe = self.lattices, self.cache.recipe
        lexicon, bits = recipe.lexicon, {name: recipe.bits_of([name]) for name in recipe.segmenters}
        bits = {"count": -1} | bits | ({USER: source_bit(USER)} if recipe.user_terms else {})
        uses = {
            name: np.bincount(lattices.word, lattices.uses * (lattices.sources & bit != 0)).astype(np.int64)
            for name, bit in bits.items()
        }
        words, senses = zip(*lattices.vocabulary, strict=True)
        return (
            {"word": words}
            | uses
            | {
                "n_senses": list(map(len, senses)),
                "senses": [[lexicon.sememes_of(sense) for sense in own] for own in senses],
            }
        )

    def word_sheet(self) -> dict[str, list[Any]]:
        """Gives `word_table` for a file: the commonest first, and each word's senses as one text."""
        table = self.word_table()
        table["senses"] = [" ".join(f"{{{','.join(sense)}}}" for sense in own) for own in table["senses"]]
        order = np.argsort(-table["count"], kind="stable")
        return {name: np.array(column, object)[order].tolist() for name, column in table.items()}

    @cached_property
    def _keys(self) -> np.ndarray:
        return repeats.pair_keys(self.pairs, self.cache.recipe.normalise)
