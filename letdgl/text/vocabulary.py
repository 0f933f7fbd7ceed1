"""Large tables of words, which open at once. As dictionaries they take seconds and hundreds of megabytes."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import marisa_trie
import numpy as np

from letdgl.storage.files import compact_json
from letdgl.storage.kept import kept

_LAYOUT = 1
"""Raise it when this file or the content of any vocabulary changes, so that kept ones are not used."""
_LENGTH_BYTES = 8


class WordTable(NamedTuple):
    """What a vocabulary is made from."""

    rows: Mapping[str, int]  # each word's row of `values`
    values: np.ndarray
    notes: Any = None  # anything else that is needed, as JSON can hold it


class Vocabulary:
    """The numbers of a word are `values[words[word]]`."""

    def __init__(self, name: str, read: Callable[[], WordTable]) -> None:
        """`read` is called once on a machine. `name` stands for all that its result depends on."""
        content = kept(f"vocabularies/{name}.{_LAYOUT}", lambda: _serialised(read()))
        header, words, values = _parts(content)
        described = json.loads(bytes(header))
        self.words = marisa_trie.Trie().frombytes(bytes(words))
        self.values = np.frombuffer(values, described["type"]).reshape(described["shape"])
        self.notes = described["notes"]


def _serialised(source: WordTable) -> bytes:
    words = marisa_trie.Trie(source.rows, num_tries=1)  # larger, and quicker to search
    rows = np.fromiter((source.rows[words.restore_key(id_)] for id_ in range(len(words))), np.int64)
    values = source.values[rows]
    header = compact_json({"type": values.dtype.str, "shape": values.shape, "notes": source.notes})
    parts = (header, words.tobytes(), values.tobytes())
    return b"".join(len(part).to_bytes(_LENGTH_BYTES, "little") + part for part in parts)


def _parts(content: memoryview) -> list[memoryview]:
    parts = []
    while content:
        length, content = int.from_bytes(content[:_LENGTH_BYTES], "little"), content[_LENGTH_BYTES:]
        parts.append(content[:length])
        content = content[length:]
    return parts
