"""Training pairs whose shared characters say nothing of their label, so that a model must read the words."""

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.errors import LetdglError

_BANDS = 10
_MOST_OF_A_LABEL = 5000


def balanced_rows(train: Corpus, dev: Corpus, seed: int) -> np.ndarray:
    """Draws as many matches as non-matches in each band of overlap. Dev's texts alone size the bands."""
    bands, labels = _bands(train), np.concatenate([table.labels for table in train.tables()])
    shares = np.bincount(_bands(dev), minlength=_BANDS) / len(dev)
    random, chosen = np.random.default_rng(seed), []
    for band, share in enumerate(shares):
        groups = [np.flatnonzero((bands == band) & (labels == label)) for label in (0, 1)]
        count = min(*map(len, groups), round(_MOST_OF_A_LABEL * share))
        chosen += [random.choice(group, count, replace=False) for group in groups]
    rows = np.concatenate(chosen)
    if not len(rows):
        raise LetdglError(
            "No matches share about as many characters as some non-matches and some dev pairs do, "
            "so there is nothing to balance. Leave --balanced-epoch out."
        )
    return rows


def _bands(corpus: Corpus) -> np.ndarray:
    texts = (map(set, pair) for table in corpus.tables() for pair in table.graphs.texts[table.members])
    return np.array([min(_BANDS * len(a & b) // len(a | b), _BANDS - 1) for a, b in texts])
