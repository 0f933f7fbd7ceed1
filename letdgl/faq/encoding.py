"""From a text as typed to what an FAQ compares: its words without the courtesy, and the encoder's vectors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np
from safetensors.numpy import load, save

from letdgl.graph.assembly import Assembler
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.scorer import Scorer
from letdgl.progress import progress
from letdgl.storage.files import compact_json
from letdgl.tables.corrections import CorrectionRow
from letdgl.text.lattice import Lattice, Word
from letdgl.text.words.courtesy import courtesy_spans
from letdgl.text.words.homophones import Homophones
from letdgl.text.words.values import exact_key, values

_TEXTS_AT_A_TIME = 1000
_FEW_TEXTS = 300
_REMEMBERED_TEXTS = 4096
_REMEMBERED_WORDS = 20_000


@dataclass(frozen=True)
class Reading:
    """A text as it is read, with the span of the typed text that each character stands for."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> "Reading":
        """With other characters in these spans, which are in order and apart."""
        text, starts, ends = self.text, list(self.starts), list(self.ends)
        for start, end, new in reversed(list(edits)):
            if new != text[start:end]:
                text = text[:start] + new + text[end:]
                starts[start:end], ends[start:end] = [starts[start]] * len(new), [ends[end - 1]] * len(new)
        return Reading(text, starts, ends)

    def part(self, start: int, end: int) -> "Reading":
        return Reading(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]


class EncodedText(NamedTuple):
    text: str
    """As it is read."""
    key: str
    """Equal for texts that are the same question to the letter."""
    words: str
    """Those of a path through its lattice, with spaces between them."""
    vectors: np.ndarray
    """(2, width): the mean of its tokens' states over all layers, and in the last layer."""

    @property
    def content(self) -> str:
        """Its letters, digits and meaningful symbols."""
        return self.key.replace("\n", "")


EncodedTexts = Mapping[str, EncodedText]
"""By the text as typed."""


class TextEncoder:
    """Reads texts as a bi-encoder's recipe and corrections have them. Threads may share it."""

    def __init__(self, model: Scorer) -> None:
        self.model = cast(BiEncoder, model)
        self.recipe, self.corrections = model.recipe, model.corrections
        self.lattice = lru_cache(_REMEMBERED_TEXTS)(self._lattice)
        self.read_wording = lru_cache(_REMEMBERED_TEXTS)(self.read)
        self._word_vectors: dict[str, np.ndarray] = {}

    @classmethod
    def corrected(cls, model: Scorer, rows: Sequence[CorrectionRow]) -> "TextEncoder":
        return cls(model.with_corrections(model.recipe.corrections(rows)))

    def is_readable(self, text: str) -> bool:
        return any(map(str.isalnum, text)) and self.recipe.tokenizer.has_token(text)

    def read(self, typed: str, homophones: Homophones | None = None) -> Reading:
        """With the user's synonyms and each value in one spelling, and without greetings and thanks."""
        respelt = self.corrections.read(typed)
        whole = Reading(self.recipe.normalise(respelt.text), respelt.starts, respelt.ends)
        reading = whole.edited((start, end, "") for start, end in courtesy_spans(whole.text))
        if homophones:
            reading = reading.edited(homophones.slips(reading.text))
        reading = reading.edited(values(reading.text))
        return reading if self.recipe.tokenizer.has_token(reading.text) else whole

    def key(self, typed: str) -> str:
        return exact_key(self.read(typed).text)

    def token_states(self, readings: Sequence[str]) -> list[np.ndarray]:
        """For each text (tokens, 2, width)."""
        ids = [[token.id for token in self.lattice(text).tokens] for text in readings]
        states = self.model.encode_apart(np.concatenate(ids), np.array(list(map(len, ids))))
        return [each.tokens for each in states]

    def encoded(self, reading: str, tokens: np.ndarray) -> EncodedText:
        vectors = tokens.mean(axis=0).astype(np.float16)
        return EncodedText(reading, exact_key(reading), self._spaced(reading), vectors)

    def words(self, reading: str) -> list[Word]:
        """One path through its lattice, by the longest word at each step."""
        path: list[Word] = []
        for word in sorted(self.lattice(reading).words, key=lambda word: (word.start, -word.end)):
            if not path or word.start >= path[-1].end:
                path.append(word)
        return path

    def encode(self, texts: Iterable[str], known: EncodedTexts) -> dict[str, EncodedText]:
        """Each of these texts, taken from `known` where it is there."""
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

    def word_vectors(self, words: Iterable[str]) -> dict[str, np.ndarray]:
        """Of unit length. They are remembered, as the same few words differ again and again."""
        known = self._word_vectors if len(self._word_vectors) < _REMEMBERED_WORDS else {}
        words = list(dict.fromkeys(words))
        if new := [word for word in words if word not in known]:
            known.update(zip(new, self.model.word_vectors(new), strict=True))
        self._word_vectors = known
        return {word: known[word] for word in words}

    def still_read_so(self, encoded: EncodedTexts) -> dict[str, EncodedText]:
        """Those of some texts that were read under other corrections, and that ours read alike."""
        alike = ((text, each) for text, each in encoded.items() if self.read(text).text == each.text)
        return {text: each._replace(words=self._spaced(each.text)) for text, each in alike}

    def _spaced(self, reading: str) -> str:
        return " ".join(word.form for word in self.words(reading))

    def _lattice(self, reading: str) -> Lattice:
        return self._assembler.lattice(reading)

    @cached_property
    def _assembler(self) -> Assembler:
        return Assembler(self.recipe, self.corrections)


def serialise(encoded: EncodedTexts, **arrays: np.ndarray) -> bytes:
    """The texts in their order, beside any other arrays."""
    texts = compact_json([(typed, *each[:-1]) for typed, each in encoded.items()])
    vectors = np.stack([each.vectors for each in encoded.values()])
    return save({"texts": np.frombuffer(texts, np.uint8), "vectors": vectors, **arrays})


def parse(serialised: bytes) -> tuple[dict[str, EncodedText], dict[str, np.ndarray]]:
    arrays = load(serialised)
    rows = zip(json.loads(arrays.pop("texts").tobytes()), arrays.pop("vectors"), strict=True)
    return {
        typed: EncodedText(text, key, words, vectors) for (typed, text, key, words), vectors in rows
    }, arrays
