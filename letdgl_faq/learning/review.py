"""The messages that are most worth a decision.

The ridge is a Gaussian process. Each next message is the one whose label would most lower its variance
over the log, where a message counts by how often it came and by how close its two best entries are.
Those whose customers took no suggestion come first, up to half of the review.
"""

from dataclasses import replace

import numpy as np

from letdgl_faq.limits import MAX_REVIEWED
from letdgl_faq.results import SUGGESTIONS, ReviewItem
from letdgl_faq.scoring.answers import suggestion
from letdgl_faq.scoring.ranking import rank
from letdgl_faq.scoring.ridge import RIDGE
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.store.log import Log

_MOST_MESSAGES = 3500
_FEWEST = 10
_DOUBT_POWER = 4


def review(index: SearchIndex, log: Log, count: int | None) -> list[ReviewItem]:
    count = count or min(max(_FEWEST, len(index.entries) // 2), MAX_REVIEWED)
    log, weights = _pool(index, log)
    if not (log.texts and index.entries):
        return []
    texts = list(log.encoded.values())
    vectors = index.vectors(texts)
    to_all = index.similarity.to_all(vectors)
    batch = index.ridge.fit_together(to_all)
    best, second = np.sort(np.pad(batch.values, ((0, 0), (1, 0))), axis=1)[:, :-3:-1].T
    similarities = vectors.similarities(vectors)
    covariance = similarities - to_all[:, batch.rows] @ batch.solved
    doubts = weights * (1 - (best - second).clip(0, 0.99)) ** _DOUBT_POWER
    refused = set(map(index.encoder.key, log.rejected))
    is_rejected = np.array([text.key in refused for text in texts])
    chosen = _greedy(covariance, doubts, count, is_rejected)

    near = similarities[:, chosen]
    is_open = near.max(axis=1) > to_all.max(axis=1)
    is_open[chosen] = True
    stands_for = np.bincount(near.argmax(axis=1), weights * is_open, len(chosen)).round().clip(min=1)
    rankings = rank(index, [texts[row] for row in chosen], SUGGESTIONS)
    return [
        {
            "text": log.texts[row],
            "stands_for": int(size),
            "was_rejected": bool(is_rejected[row]),
            "suggestions": [suggestion(index, each.entry) for each in ranking.candidates[:SUGGESTIONS]],
        }
        for row, size, ranking in zip(chosen, stands_for, rankings, strict=True)
    ]


def _pool(index: SearchIndex, log: Log) -> tuple[Log, np.ndarray]:
    """Gives the undecided messages or a sample of them, and how many rows each represents."""
    counts = log.counts.astype(np.float64)
    is_taken = [len(counts) <= _MOST_MESSAGES or text in log.rejected for text in log.texts]
    chances = np.where(is_taken, 1, (counts * _MOST_MESSAGES / max(counts.sum(), 1)).clip(max=1))
    rows = np.flatnonzero(np.random.default_rng(len(index.texts)).random(len(counts)) < chances)
    encoded = index.encoder.encode((log.texts[row] for row in rows.tolist()), log.encoded)
    first: dict[str, str] = {}
    weights: dict[str, float] = {}
    for (typed, text), weight in zip(encoded.items(), (counts / chances)[rows], strict=True):
        if not index.rows_like(text.key):
            typed = first.setdefault(text.key, typed)
            weights[typed] = weights.get(typed, 0) + weight
    pool = replace(log, texts=list(weights), encoded={typed: encoded[typed] for typed in weights})
    return pool, np.array(list(weights.values()), np.float32)


def _greedy(covariance: np.ndarray, weights: np.ndarray, count: int, is_urgent: np.ndarray) -> list[int]:
    """Chooses the messages in turn. The covariance left is the first one less the products of `factors`."""
    weights = weights.astype(np.float32)
    variances, gains = covariance.diagonal().copy(), np.einsum("ij,ij,j->i", covariance, covariance, weights)
    factors, chosen = np.zeros((min(count, len(weights)), len(weights)), np.float32), list[int]()
    for step in range(len(factors)):
        worth = gains / (variances + RIDGE)
        worth[chosen] = -np.inf
        if 2 * step < count and np.isfinite(worth[is_urgent]).any():
            worth[~is_urgent] = -np.inf
        row, earlier = int(worth.argmax()), factors[:step]
        factor = (covariance[row] - earlier[:, row] @ earlier) / np.sqrt(variances[row] + RIDGE)
        weighted = weights * factor
        spread = covariance @ weighted - (earlier @ weighted) @ earlier
        gains += factor * (factor * (factor @ weighted) - 2 * spread)
        variances -= factor**2
        factors[step] = factor
        chosen.append(row)
    return chosen
