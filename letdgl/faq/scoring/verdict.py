"""From the ridge's values to how sure an answer is, by two logistic regressions that serve every sheet.

`python -m benchmarks.verdicts` fits them.
"""

from typing import NamedTuple

import numpy as np

ANSWER, SUGGEST, NONE = "answer", "suggest", "none"
SUGGESTIONS = 3
DEFAULT_PRECISION_TARGET = 0.9
EXACT_BONUS = 8.0
"""For a query that is one of the entry's texts to the letter."""


class Evidence(NamedTuple):
    """For one entry, against one query."""

    value: float
    rival: float
    """The best value of the other entries."""
    not_covered: float
    """The value of the messages that were decided to have no entry."""
    query_share: float
    """The share of the query's content words that the entry has, by their characters."""
    entry_share: float
    """The same the other way round, of the entry's nearest text."""
    sparsity: float
    """1 / the texts an entry, over the whole FAQ."""
    graph: float
    """The share of the similarity that runs through the graph of messages."""
    graph_value: float
    """The product of that share and the value, since the graph makes high values common."""
    bias: float = 1.0


IS_RIGHT = Evidence(
    value=9.0,
    rival=-6.0,
    not_covered=-5.0,
    query_share=0.0,
    entry_share=0.0,
    sparsity=-2.0,
    graph=0.0,
    graph_value=0.0,
    bias=-1.5,
)
IS_AMONG_THE_BEST = Evidence(
    value=6.0,
    rival=0.0,
    not_covered=-5.0,
    query_share=0.0,
    entry_share=0.0,
    sparsity=-1.0,
    graph=0.0,
    graph_value=0.0,
    bias=-1.0,
)
_THRESHOLD = 0.8
SUGGESTING_THRESHOLD = 0.4


def logit(evidence: Evidence, weights: Evidence) -> float:
    return float(np.dot(evidence, weights))


def threshold_for(precision_target: float) -> float:
    """The default target has the measured threshold. Another moves its odds by as much as its own."""
    odds = _odds(_THRESHOLD) * _odds(min(precision_target, 0.9999)) / _odds(DEFAULT_PRECISION_TARGET)
    return round(odds / (1 + odds), 6)


def _odds(probability: float) -> float:
    return probability / (1 - probability)
