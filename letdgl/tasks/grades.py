"""Each pair has a grade of similarity, such as the STS benchmark's 0 to 5."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from letdgl.errors import LetdglError
from letdgl.tasks.base import Label, Task
from letdgl.tasks.metrics import Figures, Resampled, probability

if TYPE_CHECKING:
    from torch import Tensor

log = logging.getLogger(__name__)

_SHARED_RANGE = 0.7  # of two sets of grades that count as one scale
_TOLERATED_SHARE = 0.2  # of the scale, which on STS is one grade


class Grades(Task):
    """A score is a grade: the sigmoid of the logit, stretched over the training pairs' scale."""

    metrics = ("spearman", "pearson")

    name: Literal["grades"] = "grades"
    lowest: float | None = None
    highest: float | None = None

    @property
    def scale(self) -> str:
        return f"{self.lowest or 0:g} to {self.highest or 0:g}"

    def joined(self, others: Sequence[Self]) -> Self:
        scales = [task for task in (self, *others) if task.lowest is not None]
        whole, narrowest = self._spanning(scales), min(scales, key=lambda task: task._span)
        if not narrowest._fills(whole):
            named = " and ".join(dict.fromkeys(task.scale for task in scales))
            raise LetdglError(
                f"The training files have grades on different scales: {named}. "
                "Bring them to one scale or, if they are on one, join them into one file."
            )
        return whole

    def continued(self, theirs: Self) -> Self:
        whole = self._spanning([self, theirs])
        scale = whole if self._fills(whole) and theirs._fills(whole) else theirs
        if scale != self:
            log.warning(
                "The earlier run's grades ran from %s. This run's scale is %s.", self.scale, scale.scale
            )
        return scale

    @classmethod
    def _spanning(cls, scales: Sequence[Self]) -> Self:
        ends = [end for task in scales for end in (task.lowest, task.highest) if end is not None]
        return cls(lowest=min(ends), highest=max(ends))

    def _fills(self, whole: Self) -> bool:
        return self._span >= _SHARED_RANGE * whole._span

    def labels(self, targets: np.ndarray) -> np.ndarray:
        return targets

    def as_written(self, target: float | None) -> Label:
        # Tables hold float32, in which 3.8 is 3.799999952.
        return None if target is None or np.isnan(target) else float(f"{target:.6g}")

    def describe(self, label: Label) -> str:
        return "no label" if label is None else f"grade {label:g}"

    def losses(self, logits: "Tensor", targets: "Tensor", positive_weight: float = 1.0) -> "Tensor":
        from torch.nn.functional import binary_cross_entropy_with_logits

        shares = ((targets - (self.lowest or 0)) / self._span).clamp(0, 1)
        return binary_cross_entropy_with_logits(logits, shares, reduction="none")

    def scores(self, logits: np.ndarray) -> np.ndarray:
        return (self.lowest or 0) + self._span * probability(logits)

    def verdict(self, score: np.ndarray, threshold: float) -> dict[str, Any]:
        return {"score": float(score), "prediction": round(float(score), 2)}

    def columns(self, scores: np.ndarray, threshold: float) -> dict[str, list[Any]]:
        return {"score": scores.tolist(), "prediction": [round(each, 2) for each in scores.tolist()]}

    def figures(self, labels: np.ndarray, scores: np.ndarray) -> Figures:
        """A correlation is None where the grades, or the scores, are all the same."""
        return {"spearman": _spearman(labels, scores), "pearson": _pearson(labels, scores)}

    def errors(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.abs(scores - labels)

    def is_right(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return self.errors(labels, scores) <= _TOLERATED_SHARE * self._span

    def mistakes(self, labels: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        is_wrong = ~self.is_right(labels, scores)
        return {"too high": is_wrong & (scores > labels), "too low": is_wrong & (scores < labels)}

    def resampled(self, labels: np.ndarray, scores: np.ndarray, metric: str) -> Resampled:
        correlation = {"spearman": _spearman, "pearson": _pearson}[metric]
        return lambda rows: correlation(labels[rows], scores[rows]) or 0

    @property
    def _span(self) -> float:
        return (self.highest or 0) - (self.lowest or 0)


def _spearman(labels: np.ndarray, scores: np.ndarray) -> float | None:
    from scipy.stats import rankdata

    return _pearson(rankdata(labels), rankdata(scores))


def _pearson(labels: np.ndarray, scores: np.ndarray) -> float | None:
    return float(np.corrcoef(labels, scores)[0, 1]) if np.ptp(labels) and np.ptp(scores) else None
