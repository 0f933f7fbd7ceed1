"""A trained run, used the way sentence-transformers' CrossEncoder is."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from letdgl.cache.building import warn_of_truncation
from letdgl.errors import LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.matching.explanation import Explanation, explain
from letdgl.matching.shortlist import Shortlister
from letdgl.model.let import Let
from letdgl.progress import progress
from letdgl.runtime.devices import Runtime
from letdgl.runtime.run import Run
from letdgl.runtime.scoring import SCORING_BATCH_SIZE, score_table
from letdgl.tables.pairs import Pair, read_pairs

_PAIRS_IN_MEMORY = 20_000


class Matcher:
    """Make one with `Matcher.load`. It may be shared between threads."""

    def __init__(self, model: Let, threshold: float) -> None:
        self._model = model
        self._assembler = Assembler(model.recipe)
        self._shortlister = lru_cache(maxsize=1)(Shortlister)
        self.threshold = threshold
        """The score from which a pair counts as a match, chosen on dev."""

    @classmethod
    def load(cls, run: str | os.PathLike[str], *, device: str = "auto", precision: str = "auto") -> "Matcher":
        opened = Run(Path(run).expanduser())
        return cls(opened.load_model(Runtime.choose(str(device), precision)), opened.index.threshold)

    def predict(
        self,
        inputs: Iterable[Sequence[str]] | Sequence[str] | pd.DataFrame | str | os.PathLike[str],
        *,
        batch_size: int = SCORING_BATCH_SIZE,
        show_progress_bar: bool | None = None,
        convert_to_numpy: bool = True,
        convert_to_tensor: bool = False,
    ) -> Any:
        """The probability that each pair means the same, as a float32 array. One pair gives one number.

        `inputs` is a list of pairs, one pair, a DataFrame, or the path of a pair file.
        """
        pairs, is_single = self._pairs(inputs)
        scores = self._score(pairs, batch_size, bool(show_progress_bar))
        result: Any = scores
        if convert_to_tensor or not convert_to_numpy:
            result = torch.from_numpy(scores) if convert_to_tensor else list(torch.from_numpy(scores))
        return result[0] if is_single else result

    def rank(
        self,
        query: str,
        documents: Iterable[str],
        top_k: int | None = None,
        return_documents: bool = False,
        *,
        shortlist: int | None = None,
        batch_size: int = SCORING_BATCH_SIZE,
        show_progress_bar: bool | None = None,
    ) -> list[dict[str, Any]]:
        """`{"corpus_id", "score"}` for each document, best first, with `"text"` if `return_documents`.

        With `shortlist`, only that many documents are scored: those most like the query in characters.
        """
        if isinstance(documents, str):
            raise LetdglError("`documents` is a list of texts, not one text.")
        if (top_k is not None and top_k < 0) or (shortlist is not None and shortlist < 1):
            raise LetdglError("`top_k` is 0 or more, and `shortlist` is 1 or more.")
        self._check(query, "The query")
        texts = tuple(self._check(text, f"Document {index}") for index, text in enumerate(documents))
        ids: Sequence[int] = range(len(texts))
        if shortlist is not None and shortlist < len(texts):
            ids = self._shortlister(texts).best(query, shortlist)
        scores = self._score([Pair(query, texts[i], None) for i in ids], batch_size, bool(show_progress_bar))
        return [
            {"corpus_id": ids[i], "score": float(scores[i])}
            | ({"text": texts[ids[i]]} if return_documents else {})
            for i in np.argsort(-scores, kind="stable")[:top_k]
        ]

    def explain(self, text_a: str, text_b: str) -> Explanation:
        pair = Pair(self._check(text_a, "The first text"), self._check(text_b, "The second text"), None)
        return explain(self._model, self._assembler.table([pair]), self.threshold)

    def _score(self, pairs: Sequence[Pair], batch_size: int, shows_progress: bool) -> np.ndarray:
        if batch_size < 1:
            raise LetdglError("`batch_size` is 1 or more.")
        parts = [pairs[start : start + _PAIRS_IN_MEMORY] for start in range(0, len(pairs), _PAIRS_IN_MEMORY)]
        scores, truncated = [np.zeros(0, np.float32)], 0
        with progress("Scoring", len(pairs), shown=shows_progress) as advance:
            for table in self._assembler.tables(parts):
                truncated += int(self._model.is_truncated(table).sum())
                scores.append(score_table(self._model, table, batch_size=batch_size, advance=advance))
        warn_of_truncation(truncated, len(pairs), self._model.recipe)
        return np.concatenate(scores)

    def _pairs(self, inputs: Any) -> tuple[list[Pair], bool]:
        if isinstance(inputs, pd.DataFrame):
            pairs = [] if len(inputs) == 0 else self._read(inputs)
            if len(pairs) != len(inputs):  # the scores would not line up with the frame
                raise LetdglError("The DataFrame has empty or header rows. Drop them before scoring it.")
            return pairs, False
        if isinstance(inputs, str | os.PathLike):
            return self._read(Path(inputs)), False
        rows = list(inputs)
        is_single = bool(rows) and isinstance(rows[0], str)
        pairs = []
        for index, row in enumerate([rows] if is_single else rows):
            if not isinstance(row, list | tuple | np.ndarray) or len(row) != 2:
                raise LetdglError(f"Pair {index} is not two texts: {repr(row)[:80]}.")
            a, b = (self._check(text, f"A text of pair {index}") for text in row)
            pairs.append(Pair(a, b, None))
        return pairs, is_single

    def _read(self, source: Path | pd.DataFrame) -> list[Pair]:
        return read_pairs(source, has_token=self._model.recipe.tokenizer.has_token, labels=False).pairs

    def _check(self, text: object, which: str) -> str:
        if not isinstance(text, str):
            raise LetdglError(f"{which} is {repr(text)[:80]}, not a string.")
        if len(text) > MAX_TEXT_CHARACTERS:
            raise LetdglError(
                f"{which} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}."
            )
        if not self._model.recipe.tokenizer.has_token(text):
            raise LetdglError(f"{which} is empty, or has only characters that give no token.")
        return text
