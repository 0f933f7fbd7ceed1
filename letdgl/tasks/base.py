"""A task says what its labels mean, and how a model's logits are trained, read and judged."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from letdgl.errors import LetdglError
from letdgl.tasks.metrics import Figures, Resampled, paired_interval, resampled_interval

if TYPE_CHECKING:
    from torch import Tensor

NO_LABEL = -1
Label = int | float | str | None
"""A label as a user wrote it: 0 or 1, a grade, or a class's name."""


class MetricDifference(NamedTuple):
    value: float
    interval: tuple[float, float]  # 95%, by the paired bootstrap


class Task(BaseModel):
    """A pair's target is its label as a number: 0 or 1, the index of its class, or its grade. NaN is none."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    metrics: ClassVar[tuple[str, ...]]
    """Those that may choose an epoch. The first is the default."""
    tells_matches: ClassVar[bool] = False
    """Whether a score says that two texts mean the same, which a threshold then decides."""

    name: str

    def require_matches(self, what: str) -> None:
        if not self.tells_matches:
            raise LetdglError(f"{what} needs to tell which pairs match, and here the task is {self.name}.")

    def is_like(self, other: "Task") -> bool:
        """Tells whether the scores of two runs can be compared."""
        return self.name == other.name

    def joined(self, others: Sequence[Self]) -> Self:
        """Gives the task that has the labels of all of these."""
        return self

    def continued(self, theirs: Self) -> Self:
        """Gives the task of a model that was trained for ours, once it trains on pairs of theirs."""
        return self

    def adopt(self, targets: np.ndarray, theirs: Self) -> np.ndarray:
        """Gives the targets of another file, of the same kind of task, as ours."""
        return targets

    # Labels

    @abstractmethod
    def labels(self, targets: np.ndarray) -> np.ndarray:
        """Gives what figures are measured against, and a dataset's items hold."""

    @abstractmethod
    def as_written(self, target: float | None) -> Label: ...

    def label_names(self) -> list[str]:
        """Gives the labels that a person may choose from. Grades have no such list."""
        return []

    def describe(self, label: Label) -> str:
        return "no label" if label is None else f"label {label}"

    # Models

    @property
    def n_outputs(self) -> int:
        """With one output, logits have the shape (pairs,), and otherwise (pairs, outputs)."""
        return 1

    @abstractmethod
    def losses(self, logits: "Tensor", targets: "Tensor", positive_weight: float = 1.0) -> "Tensor":
        """Gives each pair's loss."""

    @abstractmethod
    def scores(self, logits: np.ndarray) -> np.ndarray: ...

    def watched(self, scores: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Gives one number for each of a pair's variants, which says how its `reference` scores moved."""
        return scores

    @abstractmethod
    def verdict(self, score: np.ndarray, threshold: float) -> dict[str, Any]:
        """Gives what an explanation says of one pair as a whole."""

    @abstractmethod
    def columns(self, scores: np.ndarray, threshold: float) -> dict[str, list[Any]]:
        """Gives the columns that `predict` adds."""

    # Figures

    @abstractmethod
    def figures(self, labels: np.ndarray, scores: np.ndarray) -> Figures: ...

    def best_threshold(self, labels: np.ndarray, scores: np.ndarray, metric: str) -> float:
        return 0.5

    def tuned_figures(self, labels: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, Any]:
        """Gives the keys that `eval --json` has besides `figures`."""
        return {}

    def decided(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        """Gives scores that say what `predict` decides, for `is_right`, `mistakes` and `confusion`."""
        return scores

    @abstractmethod
    def errors(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Gives how far each pair's score is from its label."""

    @abstractmethod
    def is_right(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def mistakes(self, labels: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Marks the wrong pairs of each kind, under that kind's name."""

    def confusion(self, labels: np.ndarray, scores: np.ndarray) -> "Confusion | None":
        return None

    @abstractmethod
    def resampled(self, labels: np.ndarray, scores: np.ndarray, metric: str) -> Resampled:
        """Gives a quick way to measure any metric but the accuracy on a resample."""

    def difference(
        self, labels: np.ndarray, ours: Sequence[np.ndarray], theirs: Sequence[np.ndarray], metric: str
    ) -> MetricDifference:
        """Gives our metric less theirs. Each side has the scores of one or more seeds."""
        if metric == "accuracy":
            own, other = (
                np.mean([self.is_right(labels, each) for each in side], axis=0) for side in (ours, theirs)
            )
            return MetricDifference(float((own - other).mean()), paired_interval(own - other))
        sides = [[self.resampled(labels, each, metric) for each in side] for side in (ours, theirs)]

        def on(rows: np.ndarray) -> float:
            own, other = (np.mean([measure(rows) for measure in side]) for side in sides)
            return float(own - other)

        return MetricDifference(on(np.arange(len(labels))), resampled_interval(on, len(labels)))


class Confusion(NamedTuple):
    labels: list[str]  # a row for each
    decisions: list[str]  # a column for each
    counts: list[list[int]]
    kinds: list[str]  # the kind of mistake that each row's wrong pairs are
