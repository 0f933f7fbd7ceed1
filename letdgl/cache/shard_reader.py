"""Reading what `dgl.save_graphs` wrote, with numpy alone.

Importing torch and DGL takes several times as long as all the rest of showing a pair.
"""

import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from letdgl.graph.pairs import PairTable
from letdgl.graph.schema import EDGE_TYPES, NODE_FEATURES, TOKEN, WORD
from letdgl.graph.texts import Graphs, TextGraphs
from letdgl.tables.pairs import Pair

HEADER_BYTES = 4096
# DGL's magic number, its layout's version, "heterograph", and one graph.
HEADER = struct.pack("<4Q", 0xDD2E4FF046B4A13F, 2, 2, 1)
_HETEROGRAPH = 0xDD589FBE35224ABF
_METAGRAPH = 0xDD3C5FFE20046ABF
_RELATION = 0xDD2E60F0F6B4A127
_CSR = 0xDD6CD31205DFF127
_COO = 0xDD61FFD305DFF127
_ARRAY = 0xDD5E40F096B4A13F
_INTEGERS = {(0, bits, 1): f"<i{bits // 8}" for bits in (8, 16, 32, 64)}  # by DLPack's code, bits and lanes

_Item = TypeVar("_Item")


def read_shard(path: Path, pairs: Sequence[Pair]) -> PairTable:
    """`pairs` are the shard's, as typed. Raises ValueError for a file that is not a consistent shard."""
    try:
        graphs, beside = read_graphs(path)
        if "members" not in beside:
            graphs, beside = _from_format_1(graphs, beside)
        members, lengths, truncated = (beside[name] for name in ("members", "lengths", "truncated"))
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from error
    is_whole = np.array_equal(np.unique(members), np.arange(len(graphs))) and members.shape == (len(pairs), 2)
    if not (is_whole and lengths.shape == truncated.shape == (len(graphs),)):
        raise ValueError("its pairs do not fit its texts")
    texts = np.empty(len(graphs), object)
    texts[members] = [pair[:2] for pair in pairs]
    nodes = {
        kind: {name: graphs.nodes[kind][name] for name in names} for kind, names in NODE_FEATURES.items()
    }
    unread = np.empty(len(graphs), object)
    whole = TextGraphs(nodes, graphs.edges, graphs.counts, texts, lengths, truncated.astype(bool), unread)
    return PairTable.of(pairs, whole, members)


def read_graphs(path: Path) -> tuple[Graphs, dict[str, np.ndarray]]:
    """The file's graphs, and the arrays that were saved beside them."""
    try:
        graphs, beside = _Stream(path.read_bytes()).graphs()
        _check_consistent(graphs)
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from error
    return graphs, beside


def _from_format_1(pairs: Graphs, beside: dict[str, np.ndarray]) -> tuple[Graphs, dict[str, np.ndarray]]:
    """Format 1 holds a graph a pair, already cut to fit. Each side becomes a text."""
    tokens, words = (2 * pairs.owner(kind) + (pairs.nodes[kind]["side"] > 0) for kind in (TOKEN, WORD))
    texts = pairs.regrouped(tokens, words, 2 * len(pairs))
    return texts, {
        "members": np.arange(len(texts)).reshape(-1, 2),
        "lengths": texts.count(TOKEN),
        "truncated": beside["truncated"].repeat(2),
    }


class _Stream:
    def __init__(self, content: bytes) -> None:
        if not content.startswith(HEADER):
            raise ValueError("it is not one DGL heterograph")
        self._rest = memoryview(content)[HEADER_BYTES:]

    def graphs(self) -> tuple[Graphs, dict[str, np.ndarray]]:
        self._number()  # where the graph starts
        beside = self._named_arrays()
        self._expect(_HETEROGRAPH)
        self._skip_metagraph()
        relations = self._list(self._relation)
        self._list(self._number)  # each type's number of nodes
        features = self._list(self._named_arrays)
        self._list(self._named_arrays)  # edges have no features
        nodes = dict(zip(self._list(self._text), features, strict=True))
        edges = dict(zip(self._list(self._text), relations, strict=True))
        graphs = Graphs(
            nodes={kind: nodes[kind] for kind in NODE_FEATURES},
            edges={kind: edges[kind[1]] for kind in EDGE_TYPES},
            counts=beside["counts"],
        )
        return graphs, beside

    def _relation(self) -> np.ndarray:
        self._expect(_RELATION)
        self._take(16)  # its saved and allowed sparse formats
        self._skip_metagraph()
        senders, receivers, _ = self._sparse_matrix(_COO, n_flags=2)
        return np.stack([senders, receivers])

    def _skip_metagraph(self) -> None:
        self._expect(_METAGRAPH)
        self._sparse_matrix(_CSR, n_flags=1)

    def _sparse_matrix(self, magic: int, *, n_flags: int) -> list[np.ndarray]:
        self._expect(magic)
        self._take(16)  # its shape
        arrays = [self._array() for _ in range(3)]
        self._take(n_flags)  # whether it is sorted
        return arrays

    def _named_arrays(self) -> dict[str, np.ndarray]:
        return dict(self._list(lambda: (self._text(), self._array())))

    def _array(self) -> np.ndarray:
        self._expect(_ARRAY)
        n_axes, *dtype = struct.unpack("<16xIBBH", self._take(24))
        if tuple(dtype) not in _INTEGERS:
            raise ValueError("it holds an array of other than integers")
        shape = np.frombuffer(self._take(8 * n_axes), "<i8")
        return np.frombuffer(self._take(self._number()), _INTEGERS[tuple(dtype)]).reshape(shape).copy()

    def _list(self, read_item: Callable[[], _Item]) -> list[_Item]:
        return [read_item() for _ in range(self._number())]

    def _text(self) -> str:
        return str(self._take(self._number()), "utf-8")

    def _expect(self, magic: int) -> None:
        if self._number() != magic:
            raise ValueError("it is not laid out as DGL saves a heterograph")

    def _number(self) -> int:
        return int.from_bytes(self._take(8), "little")

    def _take(self, size: int) -> memoryview:
        if size > len(self._rest):
            raise ValueError("it ends too soon")
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken


def _check_consistent(table: Graphs) -> None:
    """Checksums show damage, but not a shard written wrong. DGL's kernels check no bounds."""
    columns = [table.nodes[kind][name] for kind, names in NODE_FEATURES.items() for name in names]
    if any(each.ndim != 1 for each in columns) or any(each.ndim != 2 for each in table.edges.values()):
        raise ValueError("its arrays have the wrong shapes")
    totals = [table.size(kind) for kind in NODE_FEATURES] + [table.edges[k].shape[1] for k in EDGE_TYPES]
    if table.counts.shape[1:] != (len(totals),) or table.counts.sum(axis=0).tolist() != totals:
        raise ValueError("its counts do not add up")
    for kind, features in table.nodes.items():
        if any(len(values) != table.size(kind) for values in features.values()):
            raise ValueError(f"its {kind} features differ in length")
    for (sender, name, receiver), edges in table.edges.items():
        limits = [table.size(sender), table.size(receiver)]
        if edges.size and (edges.min() < 0 or (edges.max(axis=1) >= limits).any()):
            raise ValueError(f"its {name} edges name nodes that it lacks")
