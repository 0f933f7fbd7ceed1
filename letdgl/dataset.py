"""A cache as a DGL dataset, for other people's models."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, overload

import numpy as np
import torch

from letdgl.cache.folder import Cache
from letdgl.graph.backend import DGLDataset, DGLGraph, dgl
from letdgl.graph.heterographs import pair_graph
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.inspection.search import view_pairs
from letdgl.inspection.survey import Survey
from letdgl.report.pages.figure import Figure
from letdgl.tasks.base import Task

if TYPE_CHECKING:
    from pandas import DataFrame

Item = tuple[DGLGraph, int | float]

# About 400 MB, which holds all of LCQMC: shuffled access then reads each shard once.
_SHARDS_IN_MEMORY = 128


class GraphDataset(DGLDataset):
    """A DGL dataset over the folder that `letdgl build` wrote.

    Item i is `(graph, label)` for the input's pair i. The graph holds both texts' tokens, word lattices,
    senses and sememes, which are the paper's inputs. The label is 0 or 1, or -1 for an unlabelled pair.
    For a task of grades it is the grade, and for one of classes an index into `task.classes`.
    As in DGL, `transform` changes each graph as it is taken.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, transform: Callable[[DGLGraph], DGLGraph] | None = None
    ) -> None:
        self._cache = Cache(Path(path))
        self._table = lru_cache(_SHARDS_IN_MEMORY)(self._read_table)
        self._survey = Survey(self._cache)
        super().__init__(name=Path(path).name, raw_dir=str(path), save_dir=str(path), transform=transform)

    def process(self) -> None:
        """DGL calls this on opening. `letdgl build` has done the work, so it is only checked."""
        self._cache.verify()

    @property
    def sememes(self) -> list[str]:
        """Gives the names that sememe nodes' `id` indexes."""
        return self._cache.recipe.lexicon.sememes

    @property
    def vocabulary_size(self) -> int:
        """Gives one past the greatest `id` that a token node can have."""
        return self._cache.recipe.tokenizer.vocabulary_size

    def texts(self, index: int) -> tuple[str, str]:
        """Gives the pair as typed, which the nodes' `start` and `end` slice."""
        shard, row = self._locate(index)
        return self._cache.shard_pairs(shard)[row][:2]

    @property
    def recipe(self) -> Recipe:
        """Its `annotators` has each one's `values`."""
        return self._cache.recipe

    @property
    def encoder(self) -> str:
        """Gives the encoder that the cache was built for."""
        return self._cache.manifest.encoder

    @property
    def task(self) -> Task:
        """It has a `name`, and a task of classes has their names as `classes`."""
        return self._cache.task

    @property
    def labels(self) -> np.ndarray:
        """Gives each pair's label, as its item has it."""
        return self._survey.labels.copy()

    def pairs(self, overlap: "GraphDataset | str | os.PathLike[str] | None" = None) -> "DataFrame":
        """Gives a row for each pair, with the columns of `inspect --out`. `overlap` is another cache."""
        from pandas import DataFrame

        survey = self._survey
        if overlap is not None:
            survey = survey.against(
                overlap._cache if isinstance(overlap, GraphDataset) else Cache(Path(overlap))
            )
        frame = DataFrame(survey.pair_table(np.arange(len(self)))).set_index("pair")
        numbered = ["duplicate_of", "overlap_with", *["label"] * self.task.tells_matches]
        return frame.astype({name: "Int64" for name in numbered if name in frame})

    def words(self) -> "DataFrame":
        """Gives a row for each distinct word, the commonest first, with who gave it and its senses."""
        from pandas import DataFrame

        frame = DataFrame(self._survey.word_table())
        return frame.sort_values(["count", "word"], ascending=[False, True], ignore_index=True)

    def show(self, index: int) -> Figure:
        """Gives the pair's two lattices as a figure, which a notebook draws."""
        (view,) = view_pairs(self._cache, [range(len(self))[index]])
        return Figure(view, self.task)

    def __len__(self) -> int:
        return len(self._cache)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        shard, row = self._locate(index)
        table = self._table(shard).take([row])
        graph = pair_graph(table, self._cache.recipe)
        return self._transform(graph) if self._transform else graph, self._cache.task.labels(
            table.targets
        ).item()

    def __reduce__(self) -> tuple[Callable[[Path], Self], tuple[Path]]:
        """Spawned loader workers reopen the cache, instead of being sent its shards."""
        return partial(type(self), transform=self._transform), (self._cache.folder,)

    def _locate(self, index: int) -> tuple[int, int]:
        return self._cache.locate(range(len(self))[index])

    def _read_table(self, shard: int) -> PairTable:
        return self._cache.table(shard)


def collate(items: Sequence[Item]) -> tuple[DGLGraph, torch.Tensor]:
    """Joins a dataset's items into one batched heterograph, with float labels of shape (items,)."""
    graphs, labels = zip(*items, strict=True)
    return dgl.batch(graphs), torch.tensor(labels, dtype=torch.float32)
