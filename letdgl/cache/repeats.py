"""What texts and labels show alone: repeated pairs, conflicts, and the worth of shared characters."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from letdgl.tables.pairs import Pair
from letdgl.tasks.base import Task
from letdgl.text.normalise import Normalise

_MARKS = re.compile(r"[\W_]+")
_MEANINGFUL_PUNCTUATION, _IDLE_SYMBOLS = "%％‰#", "~～"


def pair_keys(pairs: Sequence[Pair], normalise: Normalise) -> np.ndarray:
    """Gives equal numbers to pairs that differ only in order, normalisation, punctuation or spaces."""
    key_of = {text: text_key(normalise(text)) for text in {text for pair in pairs for text in pair[:2]}}
    keys = ("\n".join(sorted((key_of[pair.a], key_of[pair.b]))) for pair in pairs)
    digests = (blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<i8")


def first_with_key(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Gives, for each key, the first position at which `among` has it, or -1."""
    distinct, first = np.unique(among, return_index=True)
    places = np.searchsorted(distinct, keys).clip(max=len(distinct) - 1)
    return np.where(distinct[places] == keys, first[places], -1)


def labels_of(pairs: Sequence[Pair], task: Task) -> np.ndarray:
    return task.labels(np.array([pair.target for pair in pairs], np.float32))


def is_in_conflict(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Tells for each pair whether it occurs with another label too."""
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return np.isin(group, group[labels != labels[first][group]])


def shared_characters(pairs: Sequence[Pair]) -> np.ndarray:
    """Gives the share of each pair's distinct characters that both texts have."""
    sets = ((set(pair.a), set(pair.b)) for pair in pairs)
    return np.fromiter((len(a & b) / len(a | b) for a, b in sets), np.float64, len(pairs))


def accuracy_of_best_cut(values: np.ndarray, labels: np.ndarray) -> float:
    """Gives the accuracy of calling a pair a match from the best threshold upwards."""
    _, rank = np.unique(values, return_inverse=True)
    gains = np.bincount(rank, np.where(labels == 1, -1, 1)).cumsum()
    return float(((labels == 1).sum() + max(gains.max(), 0)) / len(labels))


def text_key(text: str) -> str:
    """Gives a normalised text without the marks that carry no meaning. `store.js` does the same."""

    def kept(run: re.Match[str]) -> str:
        before, after = text[max(run.start() - 1, 0) : run.start()], text[run.end() : run.end() + 1]
        if after.isdigit() and (before.isdigit() or run[0] == "-"):  # as in 1.5 and -5
            return run[0]
        return "".join(mark for mark in run[0] if not _is_idle(mark))

    return _MARKS.sub(kept, text) or text.replace(" ", "")


def _is_idle(mark: str) -> bool:
    is_punctuation = unicodedata.category(mark)[0] in "PZC" and mark not in _MEANINGFUL_PUNCTUATION
    return is_punctuation or mark in _IDLE_SYMBOLS
