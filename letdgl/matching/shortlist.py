"""A cheap first pass over a long list, so that the model scores only the likeliest entries."""

from collections.abc import Sequence

import numpy as np

from letdgl.text.normalise import normalise


class Shortlister:
    """TF-IDF over characters and pairs of characters."""

    def __init__(self, documents: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), preprocessor=normalise)
        self._documents = self._vectorizer.fit_transform(documents)

    def best(self, query: str, size: int) -> list[int]:
        similarities = (self._documents @ self._vectorizer.transform([query]).T).toarray().ravel()
        return np.argsort(-similarities, kind="stable")[:size].tolist()
