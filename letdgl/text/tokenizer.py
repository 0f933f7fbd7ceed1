"""The encoder's tokenizer, in a form that is stored in a recipe and loads without the encoder."""

import json
import re
import unicodedata
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import tokenizers

from letdgl.errors import LetdglError
from letdgl.storage.files import compact_json, digest
from letdgl.text.normalise import normalise
from letdgl.text.pretrained import load_pretrained_tokenizer
from letdgl.text.unigram import Unigram, unigram_pieces
from letdgl.text.vocabulary import Vocabulary

_STAND_IN_SHARE = 0.02
_SURELY_A_TOKEN = re.compile("[0-9A-Za-z\u4e00-\u9fff]")
_INVISIBLE = re.compile("[ \x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff]")


class Token(NamedTuple):
    id: int
    start: int
    end: int


@dataclass(frozen=True)
class PairTemplate:
    """The special tokens around a pair: `[CLS] a [SEP] b [SEP]` for BERT."""

    before: list[int]
    between: list[int]
    after: list[int]
    second_type: int
    pad: int

    @property
    def size(self) -> int:
        return len(self.before) + len(self.between) + len(self.after)


class Tokenizer:
    def __init__(self, serialised: bytes) -> None:
        self.serialised = serialised

    @classmethod
    def of_encoder(cls, encoder: str, *, as_first: bool = False) -> "Tokenizer":
        """`as_first` gives what recipes of the first normalisation hold, so that their caches still fit."""
        pretrained = load_pretrained_tokenizer(encoder)
        if not pretrained.is_fast or len(pretrained) <= len(pretrained.all_special_ids):
            raise LetdglError(
                f"The encoder {encoder} has no tokenizer that gives offsets. "
                "Its folder needs a tokenizer.json or a vocab.txt."
            )
        backend = json.loads(pretrained.backend_tokenizer.to_str())
        # Dropping what differs between copies of one vocabulary lets their encoders share caches.
        backend |= {"truncation": None, "padding": None, "post_processor": None, "decoder": None}
        # Stripping accents would take Korean syllables apart, and turn が into か.
        if (backend["normalizer"] or {}).get("type") == "BertNormalizer":
            backend["normalizer"] |= {"lowercase": False, "strip_accents": as_first}
        parts = {"backend": backend, "template": vars(_template_of(pretrained))}
        return cls(compact_json(parts if as_first else parts | {"stand_ins": _stand_ins_of(pretrained)}))

    @cached_property
    def template(self) -> PairTemplate:
        return PairTemplate(**self._parts["template"])

    @cached_property
    def vocabulary_size(self) -> int:
        backend = json.loads(self.serialised)["backend"]
        vocabulary = backend["model"]["vocab"]
        last = max(vocabulary.values()) if isinstance(vocabulary, dict) else len(vocabulary) - 1
        return max([last, *(token["id"] for token in backend["added_tokens"])]) + 1

    @cached_property
    def _parts(self) -> dict[str, Any]:
        if b'"type":"Unigram"' in self.serialised:  # parsing its pieces is what takes the time
            name = f"tokenizer-{digest(self.serialised)}"
            pieces = Vocabulary(name, lambda: unigram_pieces(json.loads(self.serialised)))
            if pieces.words:
                return pieces.notes | {"encode": Unigram(pieces).encode}
        parts = json.loads(self.serialised)
        backend = parts.pop("backend")
        return parts | {"encode": _whole(backend)}

    def tokenize(self, normalised: str) -> list[Token]:
        ids, spans = self._parts["encode"](normalised)
        tokens = [Token(id_, *span) for id_, span in zip(ids, spans, strict=True)]
        stand_ins = self._parts.get("stand_ins")
        if not stand_ins or stand_ins["unknown"] not in ids:
            return tokens
        return [
            _stand_in(token, normalised, stand_ins["ids"]) if token.id == stand_ins["unknown"] else token
            for token in tokens
        ]

    def is_stand_in(self, ids: np.ndarray) -> np.ndarray:
        """Marks the stand-ins, and the rare tokens themselves, which an encoder knows no better."""
        stand_ins = self._parts.get("stand_ins")
        return ids >= stand_ins["ids"][0] if stand_ins else np.zeros(len(ids), bool)

    def lacks(self, normalised: str) -> bool:
        """Tells whether some of this text has no token of its own."""
        unknown = self._parts.get("stand_ins", {}).get("unknown")
        return unknown in self._parts["encode"](normalised)[0]

    def has_token(self, text: str) -> bool:
        if surely_has_token(text):
            return True
        normalised = normalise(text)
        return bool(visible_positions(normalised, self.tokenize(normalised)))


def surely_has_token(text: str) -> bool:
    """Is true of nearly every real text, whatever the tokenizer."""
    return _SURELY_A_TOKEN.search(text) is not None


def has_visible_character(text: str) -> bool:
    """Tells as much of `has_token` as can be told before there is a tokenizer."""
    return bool(_INVISIBLE.sub("", text).strip())


def visible_positions(normalised: str, tokens: list[Token]) -> list[int]:
    """Gives the positions of the characters that words are made of: those that give a token."""
    covered = {position for _, start, end in tokens for position in range(start, end)}
    return sorted(covered.difference(match.start() for match in _INVISIBLE.finditer(normalised)))


def _whole(backend: dict[str, Any]) -> Callable[[str], tuple[list[int], list[tuple[int, int]]]]:
    whole = tokenizers.Tokenizer.from_str(json.dumps(backend))
    whole.encode_special_tokens = True  # a user's "</s>" is text

    def encode(text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoding = whole.encode(text, add_special_tokens=False)
        return encoding.ids, encoding.offsets

    return encode


def _stand_ins_of(pretrained: Any) -> dict[str, Any]:
    """Vocabularies end in their rarest tokens. Those stand in for what has no token, to keep it apart."""
    size = pretrained.vocab_size
    rarest = set(range(size - 1 - int(_STAND_IN_SHARE * size), size)).difference(pretrained.all_special_ids)
    return {"unknown": pretrained.unk_token_id, "ids": sorted(rarest)} if rarest else {}


def _stand_in(token: Token, normalised: str, ids: list[int]) -> Token:
    typed = normalised[token.start : token.end]
    # Encoders have met quotes and dashes as the unknown token all through their pretraining.
    if all(unicodedata.category(character).startswith("P") for character in typed):
        return token
    return token._replace(id=ids[zlib.crc32(typed.encode()) % len(ids)])


def _template_of(pretrained: Any) -> PairTemplate:
    # A saved tokenizer may carry these, and its padding would end up in the template.
    pretrained.backend_tokenizer.no_padding()
    pretrained.backend_tokenizer.no_truncation()
    example = pretrained.backend_tokenizer.encode("a", "b")
    first, second = ([i for i, text in enumerate(example.sequence_ids) if text == side] for side in (0, 1))
    return PairTemplate(
        before=example.ids[: first[0]],
        between=example.ids[first[-1] + 1 : second[0]],
        after=example.ids[second[-1] + 1 :],
        second_type=example.type_ids[second[0]],
        pad=pretrained.pad_token_id or 0,
    )
