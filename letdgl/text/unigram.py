"""A SentencePiece tokenizer that starts quickly, in little memory.

The library builds a trie of the whole vocabulary: 280 MB for 250,000 pieces. A text can only be cut into
pieces that occur in it, so the library cuts it the same way when it is given those alone.
"""

import json
from array import array
from typing import Any

import tokenizers


class Unigram:
    def __init__(self, backend: dict[str, Any]) -> None:
        """`backend` is the library's JSON, of which `fits` is true."""
        vocabulary = backend["model"]["vocab"]
        pieces, scores = [piece for piece, _ in vocabulary], [score for _, score in vocabulary]
        self._ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self._scores = array("d", scores)
        self._longest = max(map(len, pieces))
        # An unknown character costs a fixed amount more than the rarest piece.
        self._always = [pieces[backend["model"]["unk_id"]], pieces[scores.index(min(scores))]]
        steps = tokenizers.Tokenizer.from_str(json.dumps(backend | self._model(self._always)))
        self._normalizer, self._pre_tokenizer = steps.normalizer, steps.pre_tokenizer

    @staticmethod
    def fits(backend: dict[str, Any]) -> bool:
        model = backend["model"]
        return (
            model.get("type") == "Unigram"
            and model["unk_id"] is not None
            and not model.get("byte_fallback")
            and all(token["special"] for token in backend["added_tokens"])
            and None not in (backend["normalizer"], backend["pre_tokenizer"])
        )

    def encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of the tokens, and their spans."""
        pieces = list(dict.fromkeys([*self._always, *self._pieces_in(text)]))
        # As JSON, since the library's parser rounds scores in its own way, and that settles ties.
        narrow = tokenizers.Tokenizer.from_str(json.dumps(self._model(pieces)))
        narrow.normalizer, narrow.pre_tokenizer = self._normalizer, self._pre_tokenizer
        encoding = narrow.encode(text, add_special_tokens=False)
        return [self._ids[pieces[index]] for index in encoding.ids], encoding.offsets

    def _pieces_in(self, text: str) -> list[str]:
        words = self._pre_tokenizer.pre_tokenize_str(self._normalizer.normalize_str(text))
        return [
            piece
            for word, _ in words
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
            if (piece := word[start:end]) in self._ids
        ]

    def _model(self, pieces: list[str]) -> dict[str, Any]:
        vocabulary = [(piece, self._scores[self._ids[piece]]) for piece in pieces]
        return {"model": {"type": "Unigram", "unk_id": 0, "vocab": vocabulary}}
