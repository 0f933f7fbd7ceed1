"""A run, used the way sentence-transformers' CrossEncoder is."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.graph.pairs import warn_of_truncation
from letdgl.models.explanation import Explanation
from letdgl.models.scorer import SCORING_BATCH_SIZE, Scorer
from letdgl.progress import progress
from letdgl.runtime.saved import Saved, Words, load_scorer, open_saved
from letdgl.storage.shared_runs import run_folder
from letdgl.tables.bad_rows import checked_text
from letdgl.tables.formats.reading import is_frame
from letdgl.tables.pairs import Pair, holds_pairs, read_pairs
from letdgl.tables.texts import column_of_texts, pairs_of_texts

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from letdgl.matching.duplicates import DuplicateSearch
    from letdgl.text.ngrams import CharNgrams

Activation = Callable[["torch.Tensor"], "torch.Tensor"]
_PAIRS_IN_MEMORY = 10_000


class Matcher:
    """Scores, ranks and explains pairs of texts with a trained or exported model.

    Make one with `Matcher.load`. Threads may share it.
    """

    def __init__(self, model: Scorer, threshold: float) -> None:
        self._model = model
        self._corrections = model.corrections
        self._assembler = Assembler(model.recipe, self._corrections)
        self._tfidf = lru_cache(maxsize=1)(self._ngrams)
        self.threshold = threshold
        """A pair is a match if its score reaches this. It was chosen on dev, or by `letdgl threshold`."""
        self.task = model.config.task
        """The model's task, which has a `name`. A task of classes has their names as `classes`."""

    @classmethod
    def load(
        cls,
        run: str | os.PathLike[str],
        *,
        device: str = "auto",
        precision: str = "auto",
        words: Words = None,
    ) -> "Matcher":
        """Loads a model and its segmenters.

        Args:
            run: The folder of a run or an export, or ORG/NAME on Hugging Face's hub.
            device: Where the model runs: auto, cpu, cuda, cuda:N or mps.
            precision: The encoder's precision: auto, fp32, bf16 or int8.
            words: A file or a DataFrame of corrections, which an aligned model follows.
        """
        return matcher_of(open_saved(run_folder(run)), device=device, precision=precision, words=words)

    def predict(
        self,
        inputs: "Iterable[Sequence[str]] | Sequence[str] | pd.DataFrame | str | os.PathLike[str]",
        *,
        batch_size: int = SCORING_BATCH_SIZE,
        show_progress_bar: bool | None = None,
        convert_to_numpy: bool = True,
        convert_to_tensor: bool = False,
        activation_fn: Activation | None = None,
        apply_softmax: bool | None = False,
        device: "str | torch.device | None" = None,
    ) -> Any:
        """Scores pairs, as sentence-transformers' `CrossEncoder.predict` does.

        Args:
            inputs: A list of pairs, one pair, a DataFrame, a `GraphDataset` or its subset, or the path
                of a pair file or a cache.
            batch_size: How many pairs are scored at a time.
            show_progress_bar: Whether to show the progress on stderr.
            convert_to_numpy: If false, the result is a list of tensors.
            convert_to_tensor: If true, the result is one tensor.
            activation_fn: A function of the logits, which replaces the sigmoid or the softmax.
            apply_softmax: It is accepted as in `CrossEncoder`, and changes nothing.
            device: If given, it must be the device that the matcher was loaded on.

        Returns:
            A float32 array with the probability that each pair means the same, or one number for one
            pair. A model of grades gives grades, and one of classes a row of probabilities for each pair.
        """
        pairs, is_single = self._pairs(inputs)
        scores, _ = self._score(pairs, batch_size, bool(show_progress_bar), activation_fn, device)
        result: Any = scores
        if convert_to_tensor or not convert_to_numpy:
            result = _tensor(scores) if convert_to_tensor else list(_tensor(scores))
        return result[0] if is_single else result

    def scores_and_cuts(
        self, pairs: Iterable[Sequence[str]], *, show_progress_bar: bool | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Gives the scores of `predict`, and for each pair whether the model read only a part of it."""
        return self._score(self._pairs(pairs)[0], SCORING_BATCH_SIZE, bool(show_progress_bar), None, None)

    def rank(
        self,
        query: str,
        documents: "Iterable[str] | pd.DataFrame",
        top_k: int | None = None,
        return_documents: bool = False,
        *,
        shortlist: int | None = None,
        batch_size: int = SCORING_BATCH_SIZE,
        show_progress_bar: bool | None = None,
        convert_to_numpy: bool = True,
        convert_to_tensor: bool = False,
        activation_fn: Activation | None = None,
        apply_softmax: bool | None = False,
        device: "str | torch.device | None" = None,
    ) -> list[dict[str, Any]]:
        """Ranks documents by how likely each means the same as the query.

        The keywords that are not listed here are those of `predict`.

        Args:
            query: The text to look for.
            documents: A list of texts, or a DataFrame with a column of questions.
            top_k: How many hits to return. By default it is all.
            return_documents: Whether each hit also has its `text`.
            shortlist: If given, only this many documents are scored, those nearest to the query by TF-IDF.
                The TF-IDF index of the last list is kept between calls.

        Returns:
            A dict with `corpus_id` and `score` for each hit, best first. A hit of which the model read
            only a part also has `truncated`.
        """
        self.task.require_matches("Ranking")
        if isinstance(documents, str):
            raise LetdglError("`documents` must be a list of texts, not one text.")
        if (top_k is not None and top_k < 0) or (shortlist is not None and shortlist < 1):
            raise LetdglError("`top_k` must be 0 or more, and `shortlist` must be 1 or more.")
        self._check(query, "The query")
        if is_frame(documents):
            documents = column_of_texts(documents)
        texts = tuple(self._check(text, f"Document {index}") for index, text in enumerate(documents))
        ids: Sequence[int] = range(len(texts))
        if shortlist is not None and shortlist < len(texts):
            (cosines,) = self._tfidf(texts).cosines([self._as_read(query)])
            ids = np.argsort(-cosines, kind="stable")[:shortlist].tolist()
        pairs = [Pair(query, texts[i]) for i in ids]
        scores, truncated = self._score(pairs, batch_size, bool(show_progress_bar), activation_fn, device)
        return [
            {"corpus_id": ids[i], "score": _tensor(scores[i]) if convert_to_tensor else float(scores[i])}
            | ({"text": texts[ids[i]]} if return_documents else {})
            | ({"truncated": True} if truncated[i] else {})
            for i in np.argsort(-scores, kind="stable")[:top_k]
        ]

    def can_read(self, text: str) -> bool:
        """Tells whether the text gives the model a token. One that gives none is refused."""
        return self._model.recipe.tokenizer.has_token(text)

    def explain(self, text_a: str, text_b: str) -> Explanation:
        """Scores one pair, and shows the words, senses and attention behind the score.

        Args:
            text_a: The first text.
            text_b: The second text.

        Returns:
            An object whose attributes are the keys of `letdgl explain --json`. Its `to_dict()` gives them
            as a dict.
        """
        pair = Pair(self._check(text_a, "The first text"), self._check(text_b, "The second text"), None)
        return self._model.explain(self._assembler.table([pair]), (text_a, text_b), self.threshold)

    def duplicates(
        self, texts: "Iterable[str] | pd.DataFrame", *, show_progress_bar: bool | None = None
    ) -> list[list[int]]:
        """Groups the texts that mean the same.

        Args:
            texts: A list of texts, or a DataFrame with a column of questions.
            show_progress_bar: Whether to show the progress on stderr.

        Returns:
            The texts' positions in groups of two or more, the largest group first.
        """
        from letdgl.matching.duplicates import groups_of

        originals = self.duplicate_search(shown=bool(show_progress_bar)).within(self._rows(texts, "texts"))
        return [sorted(group) for group in groups_of(originals)]

    def deduplicate(
        self,
        texts: "Iterable[str] | Iterable[Sequence[str]] | pd.DataFrame",
        *,
        against: "Iterable[str] | Iterable[Sequence[str]] | pd.DataFrame | None" = None,
        show_progress_bar: bool | None = None,
    ) -> list[dict[str, Any]]:
        """Decides which rows to keep, so that no two mean the same.

        Args:
            texts: A list or a DataFrame, of texts or of pairs.
            against: Older rows of the same kind. If given, a row is a duplicate when it matches one of them.
            show_progress_bar: Whether to show the progress on stderr.

        Returns:
            A dict with `keep`, `duplicate_of` and `score` for each row. `duplicate_of` is the position of
            the kept row that it matches, or of the row in `against`. A row to keep has None for both.
        """
        search, rows = self.duplicate_search(shown=bool(show_progress_bar)), self._rows(texts, "texts")
        old = None if against is None else self._rows(against, "against")
        if rows and old and len(rows[0]) != len(old[0]):
            raise LetdglError("`texts` and `against` must both hold texts, or both hold pairs.")
        originals = search.within(rows) if old is None else search.against(rows, old)
        return [
            {"keep": not found, "duplicate_of": found and found.row, "score": found and found.score}
            for found in originals
        ]

    def duplicate_search(self, *, shown: bool) -> "DuplicateSearch":
        """Gives the search behind `duplicates` and `deduplicate`, for rows that are already checked."""
        from letdgl.matching.duplicates import DuplicateSearch

        self.task.require_matches("Finding duplicates")
        return DuplicateSearch(self._model, self._assembler, self.threshold, shown)

    def _rows(self, rows: Any, name: str) -> list[tuple[str, ...]]:
        if isinstance(rows, str):
            raise LetdglError(f"`{name}` must be a list of texts, not one text.")
        if is_frame(rows):
            are_pairs = len(rows) > 0 and holds_pairs(rows)
            rows = rows if are_pairs else column_of_texts(rows)
        else:
            rows = list(rows)
            are_pairs = bool(rows) and isinstance(rows[0], list | tuple | np.ndarray)
        if are_pairs:
            return [(pair.a, pair.b) for pair in self._pairs(rows)[0]]
        return [(self._check(text, f"Text {index}"),) for index, text in enumerate(rows)]

    def _score(
        self,
        pairs: Sequence[Pair],
        batch_size: int,
        shows_progress: bool,
        activation: Activation | None,
        device: "str | torch.device | None",
    ) -> tuple[np.ndarray, np.ndarray]:
        if device is not None and not _is_on(str(self._model.device), str(device)):
            raise LetdglError(
                f"This matcher is on {self._model.device}, and threads may share it, so it stays there. "
                f"Load one with Matcher.load(run, device={str(device)!r})."
            )
        if batch_size < 1:
            raise LetdglError("`batch_size` must be 1 or more.")
        parts = [pairs[start : start + _PAIRS_IN_MEMORY] for start in range(0, len(pairs), _PAIRS_IN_MEMORY)]
        logits, cuts = [self._model.no_logits(0)], [np.zeros(0, bool)]
        with progress("Scoring", len(pairs), shown=shows_progress) as advance:
            for table in self._assembler.tables(parts):
                cuts.append(self._model.is_truncated(table))
                logits.append(self._model.logits(table, batch_size=batch_size, advance=advance))
        truncated = np.concatenate(cuts)
        warn_of_truncation(int(truncated.sum()), len(pairs), self._model.recipe)
        if activation is None:
            return self.task.scores(np.concatenate(logits)), truncated
        return activation(_tensor(np.concatenate(logits))).detach().numpy(), truncated

    def _pairs(self, inputs: Any) -> tuple[list[Pair], bool]:
        has_token = self._model.recipe.tokenizer.has_token
        if is_frame(inputs):
            return [Pair(a, b) for a, b in pairs_of_texts(inputs, has_token)], False
        if isinstance(inputs, str | os.PathLike) and Path(inputs).is_dir():
            return list(Cache(Path(inputs)).pairs()), False
        if (texts := _texts_of_dataset(inputs)) is not None:
            return [Pair(a, b) for a, b in texts], False
        if isinstance(inputs, str | os.PathLike):
            return read_pairs(Path(inputs), has_token=has_token, labels=False).pairs, False
        rows = list(inputs)
        is_single = bool(rows) and isinstance(rows[0], str)
        pairs = []
        for index, row in enumerate([rows] if is_single else rows):
            if not isinstance(row, list | tuple | np.ndarray) or len(row) != 2:
                raise LetdglError(f"Pair {index} is not two texts: {repr(row)[:80]}.")
            a, b = (self._check(text, f"A text of pair {index}") for text in row)
            pairs.append(Pair(a, b, None))
        return pairs, is_single

    def _ngrams(self, texts: Sequence[str]) -> "CharNgrams":
        from letdgl.text.ngrams import CharNgrams  # it needs SciPy, and scoring does not

        return CharNgrams(list(map(self._as_read, texts)))

    def _as_read(self, text: str) -> str:
        return self._model.recipe.normalise(self._corrections.respell(text))

    def _check(self, text: object, which: str) -> str:
        return checked_text(text, which, self.can_read)


def matcher_of(saved: Saved, *, threshold: float | None = None, **how: Any) -> Matcher:
    """Loads a model that has been opened. The other keywords are those of `Matcher.load`."""
    return Matcher(load_scorer(saved, **how), saved.index.threshold if threshold is None else threshold)


def _texts_of_dataset(dataset: Any) -> list[tuple[str, str]] | None:
    """Gives the pairs of a `GraphDataset`, or of DGL's or torch's subset of one, without importing those."""
    if hasattr(dataset, "dataset") and hasattr(dataset, "indices"):
        whole = _texts_of_dataset(dataset.dataset)
        return whole and [whole[index] for index in dataset.indices]
    return list(map(dataset.texts, range(len(dataset)))) if hasattr(dataset, "recipe") else None


def _is_on(device: str, name: str) -> bool:
    kind, _, index = device.partition(":")
    return name in ("auto", kind, f"{kind}:{index or 0}")


def _tensor(values: np.ndarray) -> "torch.Tensor":
    import torch  # only for a caller who asks for tensors, as an export runs without it

    return torch.as_tensor(values)
