"""The paper's task: two texts mean the same, or they do not."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from letdgl.tasks.base import NO_LABEL, Confusion, Label, Task
from letdgl.tasks.metrics import (
    Figures,
    Resampled,
    best_threshold,
    decision_figures,
    figures,
    probability,
    resampled_ranking,
)

if TYPE_CHECKING:
    from torch import Tensor

_KINDS = ["false matches", "misses"]


class Match(Task):
    """A target may lie between 0 and 1, when a teacher gave it. Figures decide at 0.5."""

    metrics = ("accuracy", "f1", "auc", "average_precision")
    tells_matches = True

    name: Literal["match"] = "match"

    def labels(self, targets: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(targets), NO_LABEL, targets >= 0.5).astype(np.int64)

    def as_written(self, target: float | None) -> Label:
        return None if target is None or np.isnan(target) else int(target >= 0.5)

    def label_names(self) -> list[str]:
        return ["0", "1"]

    def describe(self, label: Label) -> str:
        return super().describe(label) + ("" if label is None else " (same)" if label else " (different)")

    def losses(self, logits: "Tensor", targets: "Tensor", positive_weight: float = 1.0) -> "Tensor":
        from torch.nn.functional import binary_cross_entropy_with_logits

        weight = logits.new_tensor(positive_weight)
        return binary_cross_entropy_with_logits(logits, targets, pos_weight=weight, reduction="none")

    def scores(self, logits: np.ndarray) -> np.ndarray:
        return probability(logits)

    def verdict(self, score: np.ndarray, threshold: float) -> dict[str, Any]:
        return {"score": float(score), "threshold": threshold, "is_match": float(score) >= threshold}

    def columns(self, scores: np.ndarray, threshold: float) -> dict[str, list[Any]]:
        return {"score": scores.tolist(), "prediction": self.decided(scores, threshold).tolist()}

    def figures(self, labels: np.ndarray, scores: np.ndarray) -> Figures:
        return figures(labels, scores)

    def best_threshold(self, labels: np.ndarray, scores: np.ndarray, metric: str) -> float:
        return best_threshold(labels, scores, metric)

    def tuned_figures(self, labels: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, Any]:
        decisions = self.decided(scores, threshold)
        false_matches, misses = (int(each.sum()) for each in self.mistakes(labels, decisions).values())
        counts = {"false_matches": false_matches, "misses": misses}
        return {"tuned": {"threshold": threshold} | decision_figures(labels, decisions, 0.5) | counts}

    def decided(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return (scores.astype(np.float64) >= threshold).astype(np.int64)

    def resampled(self, labels: np.ndarray, scores: np.ndarray, metric: str) -> Resampled:
        if metric == "f1":
            hits, both = labels * (scores >= 0.5), labels + (scores >= 0.5)
            return lambda rows: 2 * hits[rows].sum() / max(both[rows].sum(), 1)
        return resampled_ranking(labels, scores, metric)

    def errors(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.abs(scores - labels)

    def is_right(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (scores >= 0.5) == labels

    def mistakes(self, labels: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {kind: ~self.is_right(labels, scores) & (labels == label) for label, kind in enumerate(_KINDS)}

    def confusion(self, labels: np.ndarray, scores: np.ndarray) -> Confusion:
        counts = np.bincount(2 * labels + (scores >= 0.5), minlength=4).reshape(2, 2)
        return Confusion([self.describe(0), self.describe(1)], ["different", "same"], counts.tolist(), _KINDS)


MATCH = Match()
