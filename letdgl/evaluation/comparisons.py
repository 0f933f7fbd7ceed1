"""How two runs compare on the same pairs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from letdgl.errors import LetdglError
from letdgl.evaluation.runs import Evaluation, in_recipe_of, scored
from letdgl.runtime.onnx.exported import Export
from letdgl.runtime.saved import Saved, corrections_of
from letdgl.tasks.base import MetricDifference


@dataclass(frozen=True)
class Comparison:
    """Each run decides at its own threshold."""

    ours: Evaluation
    other: Evaluation
    metric: str  # the one that chose our run's epoch

    @property
    def fixed(self) -> list[int]:
        return np.flatnonzero(self.ours.is_right & ~self.other.is_right).tolist()

    @property
    def broken(self) -> list[int]:
        return np.flatnonzero(~self.ours.is_right & self.other.is_right).tolist()

    def difference(self, metric: str) -> MetricDifference:
        own, theirs = ([each.scores_for(metric)] for each in (self.ours, self.other))
        return self.ours.task.difference(self.ours.labels, own, theirs, metric)

    def added_to(self, figures: dict[str, Any]) -> dict[str, Any]:
        """Gives our figures with `against`, which decides at 0.5 as they do, and with one under `tuned`."""
        at_half = Comparison(
            replace(self.ours, threshold=0.5), replace(self.other, threshold=0.5), self.metric
        )
        found = figures | {"against": at_half._figures()}
        if "tuned" in figures:
            tuned = self._figures() | {"threshold": self.other.threshold}
            found["tuned"] = figures["tuned"] | {"against": tuned}
        return found

    def _figures(self) -> dict[str, Any]:
        def on(metric: str) -> dict[str, Any]:
            difference, interval = self.difference(metric)
            return {metric: self.other.figure(metric), "difference": difference, "interval": interval}

        first = self.ours.task.metrics[0]
        found = {"run": str(self.other.run), **on(first), "fixed": self.fixed, "broken": self.broken}
        return found if self.metric == first else found | {"chosen": on(self.metric)}


def compare(ours: Evaluation, run: Saved, other_run: Saved, *, device: str, precision: str) -> Comparison:
    """`ours` is of `run`. The other run reads the same pairs through its own recipe and corrections."""
    if not ours.task.is_like(other_run.index.model.task):
        raise LetdglError(f"{other_run.folder} was trained for another task, so it cannot be compared.")
    pairs, model = in_recipe_of(other_run, ours.cache), other_run.scorer(device, precision)
    other = scored(other_run, pairs, model, corrections_of(other_run))
    # An export does not say what chose its epoch, and a ranking needs both labels.
    chosen = ours.task.metrics[0] if isinstance(run, Export) else run.index.training.metric
    return Comparison(ours, other, ours.task.metrics[0] if ours.figure(chosen) is None else chosen)
