"""From the ridge's values to how sure an answer is, by two logistic regressions that serve every sheet.

`python -m benchmarks.verdicts` fits them.
"""

import math
import operator
from typing import NamedTuple

ANSWER, SUGGEST, NONE = "answer", "suggest", "none"
SUGGESTIONS = 3
DEFAULT_PRECISION_TARGET = 0.9
EXACT_BONUS = 8.0
"""For a query that is one of the entry's texts to the letter."""
_FLOOR = 0.1
"""Added to a value before its logarithm is taken."""


class Evidence(NamedTuple):
    """For one entry, against one query."""

    value: float
    others: float
    """The length of the vector of all other entries' values. It is large where entries crowd."""
    rival: float
    """The best of those."""
    not_covered: float
    """The value of the messages that were decided to have no entry."""
    same_words: float
    """1 if one of its texts has the query's content words, and no others."""
    smallness: float
    """1 / √entries. In a small sheet, few entries are there to object."""
    unproven_graph: float
    """How far the match rests on the graph alone, in which one crowd may hold two siblings. It is the graph's
    share of the similarity, times the distance without it, over the texts an entry."""

    def features(self) -> tuple[float, ...]:
        return math.log(max(self.value, 0) + _FLOOR), math.log(self.others + _FLOOR), *self[2:]


class Regression(NamedTuple):
    weights: Evidence
    bias: float

    def logit(self, evidence: Evidence) -> float:
        return self.bias + sum(map(operator.mul, self.weights, evidence.features()))

    def slope(self, value: float) -> float:
        """What the logit has gained on the way from a value of 0, for each unit of value."""
        return self.weights.value * (math.log1p(value / _FLOOR) / value if value > 0 else 1 / _FLOOR)


IS_RIGHT = Regression(
    Evidence(
        value=4.17,
        others=-2.49,
        rival=-1.14,
        not_covered=-1.18,
        same_words=1.03,
        smallness=-3.31,
        unproven_graph=-10.13,
    ),
    bias=2.67,
)
IS_AMONG_THE_BEST = Regression(
    Evidence(
        value=3.35,
        others=-2.92,
        rival=4.74,
        not_covered=-1.04,
        same_words=1.12,
        smallness=-3.89,
        unproven_graph=-0.11,
    ),
    bias=1.19,
)
_THRESHOLD = 0.7
SUGGESTING_THRESHOLD = 0.28


def threshold_for(precision_target: float) -> float:
    """The default target has the measured threshold. Another moves its odds by as much as its own."""
    odds = _odds(_THRESHOLD) * _odds(min(precision_target, 0.9999)) / _odds(DEFAULT_PRECISION_TARGET)
    return round(odds / (1 + odds), 6)


def _odds(probability: float) -> float:
    return probability / (1 - probability)
