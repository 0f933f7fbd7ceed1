"""A graph of customers' messages, through which two texts that lie in one crowd of them become alike.

Every text is linked to its most similar messages, and its vector is mixed with theirs, twice. The graph
holds the messages only as short vectors, from which their texts cannot be read.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load, save
from scipy import sparse

from letdgl.text.ngrams import CharNgrams
from letdgl_faq.encoding.texts import EncodedText
from letdgl_faq.scoring.similarity import Vectoriser, Vectors, unit

FEWEST_MESSAGES = 50
MOST_NODES = 12_000
"""A larger log gives a sample, so that a question's time does not grow with it."""
_NEIGHBOURS = 10
_FIRST_MIX, _SECOND_MIX = 0.7, 0.5
"""These are the neighbours' shares of a vector in the two rounds."""
_COMPONENTS = 320
_WHITENING = 0.15
_MOST_GRAMS = 12_000
_ITSELF = 0.999
_TEXTS_AT_A_TIME = 1000


@dataclass(frozen=True)
class MessageGraph:
    vectoriser: Vectoriser
    basis: np.ndarray  # from a text's n-grams and then its encoder's vectors to a few components
    nodes: np.ndarray
    passed_on: np.ndarray  # what each node gives a text that is linked to it, in both rounds together

    @classmethod
    def of(cls, messages: Sequence[EncodedText]) -> "MessageGraph":
        sample = np.sort(np.random.default_rng(0).permutation(len(messages))[:MOST_NODES])
        messages = [messages[row] for row in sample]
        fitted = Vectoriser.fitted(messages, messages)
        # An n-gram of one message links nothing, and may be a name.
        vectoriser = fitted._replace(
            ngrams=fitted.ngrams.commonest([each.content for each in messages], _MOST_GRAMS, at_least=2)
        )
        vectors = vectoriser(messages)
        basis = _as_stored(_components(vectors))
        nodes = _as_stored(unit(_projected(vectors, basis)))
        mixed = (1 - _FIRST_MIX) * nodes + _FIRST_MIX * (_links(nodes, nodes) @ nodes)
        passed_on = (1 - _SECOND_MIX) * _FIRST_MIX * nodes + _SECOND_MIX * mixed
        return cls(vectoriser, basis, nodes, _as_stored(passed_on))

    def __call__(self, texts: Sequence[EncodedText]) -> np.ndarray:
        """Gives each text's unit vector, once it is mixed with its neighbours'."""
        parts = [self.nodes[:0]]
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            own = unit(_projected(self.vectoriser(texts[start : start + _TEXTS_AT_A_TIME]), self.basis))
            kept = (1 - _SECOND_MIX) * (1 - _FIRST_MIX) * own
            parts.append(unit(kept + _links(own, self.nodes) @ self.passed_on))
        return np.concatenate(parts)

    def serialise(self) -> bytes:
        arrays = {name: getattr(self, name).astype(np.float16) for name in ("basis", "nodes", "passed_on")}
        return save(arrays | {"grams": self.vectoriser.ngrams.vocabulary, "centre": self.vectoriser.centre})

    @classmethod
    def parse(cls, serialised: bytes) -> "MessageGraph":
        arrays = load(serialised)
        vectoriser = Vectoriser(CharNgrams.over(arrays.pop("grams"), sublinear=True), arrays.pop("centre"))
        return cls(vectoriser, **{name: each.astype(np.float32) for name, each in arrays.items()})


def _links(texts: np.ndarray, nodes: np.ndarray) -> sparse.csr_array:
    """Gives each text's weights on its most similar nodes, which add up to 1."""
    columns, weights, count = [], [], min(_NEIGHBOURS + 1, len(nodes))
    for start in range(0, len(texts), _TEXTS_AT_A_TIME):
        similarities = texts[start : start + _TEXTS_AT_A_TIME] @ nodes.T
        nearest = np.argpartition(similarities, -count, axis=1)[:, -count:]
        found = np.take_along_axis(similarities, nearest, axis=1)
        # One of them is left out: the text itself if it is a node, and otherwise the least similar.
        unused = np.where(found.max(axis=1) > _ITSELF, found.argmax(axis=1), found.argmin(axis=1))
        found = found.clip(min=1e-3) ** 3
        found[np.arange(len(found)), unused] *= count == 1
        columns.append(nearest)
        weights.append(found / found.sum(axis=1, keepdims=True))
    starts = np.arange(len(texts) + 1) * count
    values = np.concatenate(weights).ravel(), np.concatenate(columns).ravel(), starts
    return sparse.csr_array(values, (len(texts), len(nodes)))


def _components(vectors: Vectors) -> np.ndarray:
    """Gives the main directions of the sparse and the dense part together, with the strongest damped."""
    from sklearn.utils.extmath import randomized_svd

    joined = sparse.hstack([vectors.grams, vectors.dense], format="csr")
    _, strengths, directions = randomized_svd(joined, _COMPONENTS, n_oversamples=20, n_iter=2, random_state=0)
    return directions.T * strengths.clip(min=strengths[0] / 1000) ** -_WHITENING


def _projected(vectors: Vectors, basis: np.ndarray) -> np.ndarray:
    n_grams = vectors.grams.shape[1]
    return vectors.grams @ basis[:n_grams] + vectors.dense @ basis[n_grams:]


def _as_stored(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float16).astype(np.float32)
