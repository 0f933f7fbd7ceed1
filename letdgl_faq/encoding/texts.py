"""From a text as typed to what an FAQ compares: its words without the courtesy, and the encoder's vectors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.matching.embedder import Embedder
from letdgl.progress import progress
from letdgl.storage.files import compact_json
from letdgl.tables.corrections import CorrectionRow
from letdgl.text.editing import EditedText
from letdgl.text.lattice import LatticeWord
from letdgl.text.ngrams import ngrams
from letdgl.text.words.courtesy import courtesy_spans
from letdgl.text.words.dictionary import Span
from letdgl.text.words.homophones import Homophones
from letdgl.text.words.values import exact_key, is_meaningful, values

READER = 3
"""It goes up when `TextEncoder.read` or the exact key changes, so that stored texts are read again."""
_MOST_RESPELT = 300  # characters, which is more than the encoder reads
_TEXTS_AT_A_TIME = 1000
_FEW_TEXTS = 300
_REMEMBERED_TEXTS = 4096


class EncodedText(NamedTuple):
    """A text as `TextEncoder.read` gives it, with its words joined by spaces.

    Two texts have the same `key` when they are the same question to the letter. `vectors` has the shape
    (2, width), and holds the mean of the tokens' states over all layers, and in the last layer.
    """

    text: str
    key: str
    words: str
    vectors: np.ndarray
    grams: np.ndarray | None = None  # Only of a deleted message, which has no text and no words.

    @property
    def content(self) -> str:
        """Gives the text's letters, digits and meaningful symbols, from which its n-grams are taken."""
        return self.key.replace("\n", "")

    @property
    def is_cut(self) -> bool:
        """Tells whether the text goes on past the words that the encoder has read."""
        end = max((end for _, end in word_spans(self.text, self.words)), default=0)
        return any(map(is_meaningful, self.text[end:]))

    def holds(self, word: str) -> bool:
        """Of a deleted message, that is told by the word's n-grams."""
        return word in self.text if self.grams is None else _grams_of(word).issubset(self.grams.tolist())


EncodedTexts = Mapping[str, EncodedText]
"""Its keys are the texts as they were typed."""


class TextEncoder:
    """Reads and encodes texts, following the keeper's corrections. Threads may share it."""

    def __init__(self, model: Embedder, corrections: Sequence[CorrectionRow] = ()) -> None:
        self.model = model.with_corrections(corrections)
        self.corrections = self.model.corrections
        # A reading may be longer than its text, as 10000 is than 一万.
        self.lattice = lru_cache(_REMEMBERED_TEXTS)(
            lambda text: self.model.lattice(text[:MAX_TEXT_CHARACTERS])
        )
        self.read_wording = lru_cache(_REMEMBERED_TEXTS)(self.read)

    def is_readable(self, text: str) -> bool:
        return any(map(str.isalnum, text)) and self.model.has_token(text)

    def read(self, typed: str) -> EditedText:
        """Normalises a text, respells its synonyms and values, and drops greetings and thanks."""
        respelt = self.corrections.read(typed)
        whole = replace(respelt, text=self.model.normalise(respelt.text))
        reading = whole.edited((start, end, "") for start, end in courtesy_spans(whole.text))
        reading = reading.edited(values(reading.text))
        return reading if self.model.has_token(reading.text) else whole

    def mended(self, reading: EditedText, homophones: Homophones) -> EditedText:
        """Respells the slips of the keyboard, which is a guess."""
        if slips := homophones.slips(reading.text[:_MOST_RESPELT]):
            reading = reading.edited(slips)
            return reading.edited(values(reading.text))
        return reading

    def key(self, typed: str) -> str:
        return exact_key(self.read(typed).text)

    def token_states(self, readings: Sequence[str]) -> list[np.ndarray]:
        return self.model.token_states(list(map(self.lattice, readings)))

    def encoded(self, reading: str, tokens: np.ndarray) -> EncodedText:
        vectors = tokens.mean(axis=0).astype(np.float16)
        return EncodedText(reading, exact_key(reading), self._spaced(reading), vectors)

    def words(self, reading: str) -> list[LatticeWord]:
        """Follows one path through the text's lattice, taking the longest word at each step."""
        path: list[LatticeWord] = []
        for word in sorted(self.lattice(reading).words, key=lambda word: (word.start, -word.end)):
            if not path or word.start >= path[-1].end:
                path.append(word)
        return path

    def encode(self, texts: Iterable[str], known: EncodedTexts) -> dict[str, EncodedText]:
        """Encodes the texts, except for those that are already `known`."""
        texts = list(dict.fromkeys(texts))
        new, found = [text for text in texts if text not in known], dict[str, EncodedText]()
        with progress("Reading", len(new), unit="texts", shown=len(new) > _FEW_TEXTS and None) as advance:
            # In order of length, so that the encoder's batches hold little padding.
            new.sort(key=len)
            for start in range(0, len(new), _TEXTS_AT_A_TIME):
                part = new[start : start + _TEXTS_AT_A_TIME]
                readings = [self.read(text).text for text in part]
                found.update(zip(part, map(self.encoded, readings, self.token_states(readings)), strict=True))
                advance(len(part))
        return {text: found[text] if text in found else known[text] for text in texts}

    def reusable(self, encoded: EncodedTexts) -> dict[str, EncodedText]:
        """Picks the encodings that were made under other corrections, and are still right under ours."""
        alike = self.read_alike(encoded).items()
        return {text: each._replace(words=self._spaced(each.text)) for text, each in alike}

    def read_alike(self, encoded: EncodedTexts) -> dict[str, EncodedText]:
        alike = ((text, each) for text, each in encoded.items() if self.read(text).text == each.text)
        return {text: each._replace(key=exact_key(each.text)) for text, each in alike}

    def _spaced(self, reading: str) -> str:
        return " ".join(word.form for word in self.words(reading))


def word_spans(text: str, spaced: str) -> list[Span]:
    """Finds a text's stored words in it, which spares segmenting it again."""
    spans, end = [], 0
    for form in spaced.split():
        if (start := text.find(form, end)) >= 0:
            spans.append((start, end := start + len(form)))
    return spans


@lru_cache(_REMEMBERED_TEXTS)
def _grams_of(word: str) -> frozenset[int]:
    return frozenset(ngrams([word])[1].tolist())


def serialise(encoded: EncodedTexts, **arrays: np.ndarray) -> bytes:
    """Stores the texts in their order, beside any other arrays."""
    texts = compact_json([(typed, *each[:3]) for typed, each in encoded.items()])
    vectors = np.array([each.vectors for each in encoded.values()], np.float16)
    return save({"texts": np.frombuffer(texts, np.uint8), "vectors": vectors, **arrays})


def parse(serialised: bytes) -> tuple[dict[str, EncodedText], dict[str, np.ndarray]]:
    arrays = load(serialised)
    rows = zip(json.loads(arrays.pop("texts").tobytes()), arrays.pop("vectors"), strict=True)
    texts = {typed: EncodedText(text, key, words, vectors) for (typed, text, key, words), vectors in rows}
    return texts, arrays
