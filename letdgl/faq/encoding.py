"""The texts that a model has read, kept so that none is read twice."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from letdgl.graph import schema
from letdgl.graph.assembly import Assembler
from letdgl.graph.texts import TextGraphs
from letdgl.models.aligned.bi_encoder import BiEncoder, TextStates
from letdgl.progress import progress
from letdgl.storage.files import compact_json

_TEXTS_AT_A_TIME = 2000
_FEW_TEXTS = 200


@dataclass(frozen=True)
class EncodedTexts:
    """Everything has a row a text."""

    keys: list[str]
    graphs: TextGraphs
    """With their states."""
    contents: list[str]
    """The letters and digits that were read, normalised."""
    means: np.ndarray
    """Of the token states, over all layers."""

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def take(self, rows: Sequence[int]) -> "EncodedTexts":
        keys, contents = ([each[row] for row in rows] for each in (self.keys, self.contents))
        return EncodedTexts(keys, self.graphs.take(rows), contents, self.means[list(rows)])

    @classmethod
    def join(cls, parts: Sequence["EncodedTexts"]) -> "EncodedTexts":
        if len(parts) == 1:
            return parts[0]
        return cls(
            [key for part in parts for key in part.keys],
            TextGraphs.join([part.graphs for part in parts]),
            [content for part in parts for content in part.contents],
            np.concatenate([part.means for part in parts]),
        )

    def serialise(self) -> bytes:
        graphs = self.graphs
        tokens, vectors = zip(*graphs.states, strict=True)
        texts = compact_json([self.keys, graphs.texts.tolist(), self.contents])
        arrays = graphs.to_arrays()
        arrays |= {"states": np.concatenate(tokens), "vectors": np.stack(vectors), "means": self.means}
        arrays["texts"] = np.frombuffer(texts, np.uint8)
        return save({name: np.ascontiguousarray(each) for name, each in arrays.items()})

    @classmethod
    def parse(cls, serialised: bytes) -> "EncodedTexts":
        arrays = load(serialised)
        keys, texts, contents = json.loads(arrays["texts"].tobytes())
        ends = np.cumsum(arrays["counts"][:, schema.COUNTED.index(schema.TOKEN)])
        states = map(TextStates, np.split(arrays["states"], ends[:-1]), arrays["vectors"])
        graphs = replace(TextGraphs.from_arrays(arrays, texts), states=np.fromiter(states, object))
        return cls(keys, graphs, contents, arrays["means"])


class TextEncoder:
    """Reads texts as the model's corrections have them."""

    def __init__(self, model: BiEncoder) -> None:
        self.model, self.tokenizer = model, model.recipe.tokenizer
        self._assembler = Assembler(model.recipe, model.corrections)
        self._keys: dict[str, str] = {}

    def key(self, text: str) -> str:
        """All that a wording's graph and states depend on, so it changes when a correction touches them."""
        if not self.model.corrections:
            return f"{text}\0"
        if text not in self._keys:
            self._keys[text] = self._key(text)
        return self._keys[text]

    def read(self, texts: Sequence[str]) -> EncodedTexts:
        parts = []
        with progress(
            "Reading", len(texts), unit="texts", shown=None if len(texts) > _FEW_TEXTS else False
        ) as advance:
            for start in range(0, len(texts), _TEXTS_AT_A_TIME):
                part = texts[start : start + _TEXTS_AT_A_TIME]
                graphs = self.model.with_states(self._assembler.graphs(part), advance, halved=True)
                means = np.stack([each.tokens[:, 0].mean(axis=0, dtype=np.float32) for each in graphs.states])
                contents = ["".join(filter(str.isalnum, text)) for text in self.as_read(graphs)]
                parts.append(EncodedTexts(list(map(self._key, part)), graphs, contents, means))
        return EncodedTexts.join(parts)

    def as_read(self, graphs: TextGraphs) -> list[str]:
        """Each text normalised, and cut where its words end."""
        ends = np.zeros(len(graphs), np.int64)
        np.maximum.at(ends, graphs.owner(schema.WORD), graphs.nodes[schema.WORD]["end"])
        return [self.model.recipe.normalise(text[:end]) for text, end in zip(graphs.texts, ends, strict=True)]

    def _key(self, text: str) -> str:
        corrections = self.model.corrections
        respelt = corrections.respell(text)
        spans = corrections.listed(self.model.recipe.normalise(respelt)) if corrections else {}
        return f"{respelt}\0{' '.join(f'{start}:{end}' for start, end in spans)}"
