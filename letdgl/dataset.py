"""A cache as a DGL dataset, for other people's models."""

import operator
import os
from collections import UserList
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import torch

from letdgl.cache.folder import Cache
from letdgl.cache.random_access import RandomAccess
from letdgl.graph.backend import DGLDataset, DGLGraph, dgl
from letdgl.graph.heterographs import pair_graph
from letdgl.graph.pairing import side_by_side
from letdgl.graph.recipe import Recipe
from letdgl.inspection.search import view_pairs
from letdgl.inspection.survey import Survey
from letdgl.report.pages.figure import Figure
from letdgl.tasks.base import Task

if TYPE_CHECKING:
    from pandas import DataFrame

Item = tuple[DGLGraph, int | float]


class GraphDataset(DGLDataset):
    """Opens a cache as a DGL dataset.

    Item i is `(graph, label)` for the input's pair i. The graph holds both texts' tokens, word lattices,
    senses and sememes, which are the paper's inputs. The label is 0 or 1, or -1 for an unlabelled pair.
    For a task of grades it is the grade, and for one of classes an index into `task.classes`.
    A slice gives a list of items, and a list of indices or a mask gives a dataset of those pairs.

    Args:
        path: The folder that `letdgl build` wrote.
        transform: A function that changes each graph as it is taken, such as `dgl.DropEdge()`.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, transform: Callable[[DGLGraph], DGLGraph] | None = None
    ) -> None:
        self._cache = Cache(Path(path))
        self._reader = RandomAccess(self._cache)
        self._rows = np.arange(len(self._cache))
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
        """Gives the two texts of pair `index` as typed, which the nodes' `start` and `end` slice."""
        return self._survey.pairs[self._rows[index]][:2]

    @property
    def recipe(self) -> Recipe:
        """Gives the cache's recipe, whose `annotators` has each annotator's `values`."""
        return self._cache.recipe

    @property
    def encoder(self) -> str:
        """Gives the encoder that the cache was built for."""
        return self._cache.manifest.encoder

    @property
    def task(self) -> Task:
        """Gives the task, which has a `name`. A task of classes has their names as `classes`."""
        return self._cache.task

    @property
    def labels(self) -> np.ndarray:
        """Gives each pair's label, as its item has it."""
        return self._survey.labels[self._rows]

    def pairs(
        self, overlap: "GraphDataset | str | os.PathLike[str] | None" = None, *, suspicion: bool = False
    ) -> "DataFrame":
        """Gives a DataFrame with a row for each pair, and the columns of `letdgl inspect --out`.

        Args:
            overlap: Another cache or dataset, in which each pair is looked for.
            suspicion: Whether to judge the labels as `letdgl review` does, which adds the columns
                `suspicion`, `suggested` and `reason`.
        """
        from pandas import DataFrame

        other = (
            overlap._cache if isinstance(overlap, GraphDataset) else Cache(Path(overlap)) if overlap else None
        )
        survey = self._survey if other is None and not suspicion else self._survey.against(other)
        if suspicion:
            from letdgl.review.suspects import find_suspects

            survey.added = find_suspects(survey).columns()
        frame = DataFrame(survey.pair_table(self._rows)).set_index("pair")
        numbered = [
            "duplicate_of",
            "overlap_with",
            *["label", "suggested", "overlap_label"] * self.task.tells_matches,
        ]
        return frame.astype({name: "Int64" for name in numbered if name in frame})

    def words(self) -> "DataFrame":
        """Gives a DataFrame of the whole cache's words, the commonest first, with sources and senses."""
        from pandas import DataFrame

        frame = DataFrame(self._survey.word_table())
        return frame.sort_values(["count", "word"], ascending=[False, True], ignore_index=True)

    def show(self, index: int) -> Figure:
        """Gives the lattices of pair `index` as a figure, which a notebook draws. Its `svg` is the source."""
        (view,) = view_pairs(self._cache, [int(self._rows[index])])
        return Figure(view, self.task)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    @overload
    def __getitem__(self, index: Sequence[int] | np.ndarray) -> Self: ...
    def __getitem__(self, index: Any) -> Item | list[Item] | Self:
        """Gives an item, a list of items for a slice, or a dataset for a list of indices or a mask."""
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if np.ndim(index):
            subset = copy(self)
            subset._rows = self._rows[np.asarray(index)] if len(index) else self._rows[:0]
            return subset
        graph, (label,) = self._batch(self._rows[[operator.index(index)]])
        if self._transform:
            texts, graph = graph.texts, self._transform(graph)
            graph.texts = texts
        return graph, label

    def __getitems__(self, indices: Sequence[int]) -> Sequence[Item]:
        """torch's `DataLoader` asks for a whole batch through this."""
        if self._transform or type(self).__getitem__ is not GraphDataset.__getitem__:
            return [self[index] for index in indices]
        return _UnreadItems(source=self[indices])

    def _batch(self, rows: np.ndarray) -> tuple[DGLGraph, list[int | float]]:
        pairs = self._reader.take(rows)
        labels = self.task.labels(pairs.targets).tolist()
        graph = pair_graph(side_by_side(pairs, self.recipe))
        return graph, list(map(ClassIndex, labels)) if self.task.n_outputs > 1 else labels


class ClassIndex(int):
    """The label of a task of classes, which `collate` keeps an integer."""


class _UnreadItems(UserList[Item]):
    """A list that makes its items only when it is read, so that `collate` can make one graph instead."""

    def __init__(self, items: Sequence[Item] | None = None, *, source: GraphDataset | None = None) -> None:
        self.source = source
        if source is None:
            super().__init__(items)

    @cached_property
    def data(self) -> list[Item]:  # type: ignore[override]
        source, self.source = self.source, None
        return source[:] if source else []


def collate(items: Sequence[Item]) -> tuple[DGLGraph, torch.Tensor]:
    """Joins a dataset's items into one batch. Give it to a `DataLoader` as `collate_fn`.

    Args:
        items: Items of a `GraphDataset`.

    Returns:
        One batched heterograph, whose `texts` has each pair as typed, and labels of shape (items,). They are
        floats, as `binary_cross_entropy_with_logits` takes them, or integers for a task of classes.
    """
    if isinstance(items, _UnreadItems) and items.source is not None:
        graph, labels = items.source._batch(items.source._rows)
    else:
        graphs, labels = map(list, zip(*items, strict=True))
        graph = dgl.batch(graphs)
        graph.texts = [pair for each in graphs for pair in getattr(each, "texts", ())]
    return graph, torch.tensor(
        labels, dtype=torch.int64 if isinstance(labels[0], ClassIndex) else torch.float32
    )
