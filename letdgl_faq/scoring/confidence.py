"""From the ridge's values to how sure an answer is, by two logistic regressions that serve every sheet."""

import math
import operator
from typing import NamedTuple

EXACT_BONUS = 8.0
"""The logit gains this when the query is one of the entry's texts to the letter."""
_FLOOR = 0.1  # keeps the logarithm of a value of 0 finite


class EntryFeatures(NamedTuple):
    """What the regressions know of one entry, for one query.

    `value` is the entry's own from the ridge, `rival` is the best of the other entries' values, and `others`
    is the length of their vector. `not_covered` is the value of the messages that have no entry.
    `same_words` is 1 if a text of the entry has the query's content words and no others. `smallness` is
    1 / √entries, since a small sheet has few entries to object. `unproven_graph` tells how far the match
    rests on the graph of messages alone, in which two sibling entries may lie in one crowd.
    """

    value: float
    others: float
    rival: float
    not_covered: float
    same_words: float
    smallness: float
    unproven_graph: float

    def regressors(self) -> tuple[float, ...]:
        return math.log(max(self.value, 0) + _FLOOR), math.log(self.others + _FLOOR), *self[2:]


class Regression(NamedTuple):
    weights: EntryFeatures
    bias: float

    def logit(self, features: EntryFeatures) -> float:
        return self.bias + sum(map(operator.mul, self.weights, features.regressors()))

    def penalised(self, penalty: float) -> "Regression":
        weight = round(self.weights.unproven_graph - penalty, 2)
        return self._replace(weights=self.weights._replace(unproven_graph=weight))

    def slope(self, value: float) -> float:
        """Gives the logit's mean gain for each unit of value, on the way from 0 to this value."""
        return self.weights.value * (math.log1p(value / _FLOOR) / value if value > 0 else 1 / _FLOOR)


# `python -m benchmarks.verdicts` prints these two. Runs differ by up to 0.3, with CPU and graph.
FITTED_IS_RIGHT = Regression(EntryFeatures(4.17, -2.49, -1.14, -1.18, 1.03, -3.31, -0.88), bias=2.67)
IS_AMONG_THE_BEST = Regression(EntryFeatures(3.35, -2.92, 4.74, -1.04, 1.12, -3.89, -0.11), bias=1.19)
GRAPH_PENALTY = 9.25
"""That command prints the least that keeps its sheets with a log precise. Other sheets need more."""
IS_RIGHT = FITTED_IS_RIGHT.penalised(GRAPH_PENALTY)
SUGGESTING_THRESHOLD = 0.28  # set by hand, on the same sheets
