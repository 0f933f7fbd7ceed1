"""A SentencePiece tokenizer that starts quickly, in little memory.

The library builds a trie of the whole vocabulary: 280 MB for 250,000 pieces. A text can only be cut into
pieces that occur in it, so the library cuts it the same way when it is given those alone.
"""

import json
from typing import Any

import numpy as np
import tokenizers

from letdgl.text.vocabulary import Vocabulary, WordTable


class Unigram:
    def __init__(self, pieces: Vocabulary) -> None:
        """`pieces` is made by `unigram_pieces`."""
        backend = pieces.notes["backend"]
        self._pieces = pieces
        self._longest, self._always = backend["model"]["longest"], backend["model"]["always"]
        steps = tokenizers.Tokenizer.from_str(json.dumps(backend | self._model(self._always)[0]))
        self._normalizer, self._pre_tokenizer = steps.normalizer, steps.pre_tokenizer

    def encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """Gives the ids of the tokens, and their spans."""
        model, ids = self._model(list(dict.fromkeys([*self._always, *self._pieces_in(text)])))
        # As JSON, since the library's parser rounds scores in its own way, and that settles ties.
        narrow = tokenizers.Tokenizer.from_str(json.dumps(model))
        narrow.normalizer, narrow.pre_tokenizer = self._normalizer, self._pre_tokenizer
        encoding = narrow.encode(text, add_special_tokens=False)
        return [int(ids[index]) for index in encoding.ids], encoding.offsets

    def _pieces_in(self, text: str) -> list[str]:
        words = self._pre_tokenizer.pre_tokenize_str(self._normalizer.normalize_str(text))
        return [
            piece
            for word, _ in words
            for start in range(len(word))
            for piece in self._pieces.words.prefixes(word[start : start + self._longest])
        ]

    def _model(self, pieces: list[str]) -> tuple[dict[str, Any], list[float]]:
        """Gives a model of these pieces, and their ids in the whole vocabulary."""
        ids, scores = self._pieces.values[[self._pieces.words[piece] for piece in pieces]].T.tolist()
        vocabulary = list(zip(pieces, scores, strict=True))
        return {"model": {"type": "Unigram", "unk_id": 0, "vocab": vocabulary}}, ids


def unigram_pieces(parts: dict[str, Any]) -> WordTable:
    """A stored tokenizer's pieces, with the rest of it as notes. It has none if `Unigram` cannot run it."""
    backend = parts["backend"]
    if not _fits(backend):
        return WordTable({}, np.zeros(0))
    pieces, scores = zip(*backend["model"]["vocab"], strict=True)
    # An unknown character costs a fixed amount more than the rarest piece.
    always = [pieces[backend["model"]["unk_id"]], pieces[scores.index(min(scores))]]
    model = {"longest": max(map(len, pieces)), "always": always}
    return WordTable(
        {piece: id_ for id_, piece in enumerate(pieces)},
        np.array(list(enumerate(scores))),
        parts | {"backend": backend | {"model": model}},
    )


def _fits(backend: dict[str, Any]) -> bool:
    model = backend["model"]
    return (
        model.get("type") == "Unigram"
        and model["unk_id"] is not None
        and not model.get("byte_fallback")
        and all(token["special"] for token in backend["added_tokens"])
        and None not in (backend["normalizer"], backend["pre_tokenizer"])
    )
