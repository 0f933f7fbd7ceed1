"""Graphs as a model reads them: nothing but arrays and sizes, so that its `forward` can be traced."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from letdgl.graph import schema
from letdgl.graph.arrays import matches, owners, ranges
from letdgl.graph.texts import Edges, Graphs
from letdgl.text.tokenizer import PairTemplate

Array: TypeAlias = Any
"""NumPy's as it is made here, and a tensor once a torch model has moved it to its device."""


class Blocks(NamedTuple):
    """Edges as blocks of `n_rows` receivers by `n_columns` senders. Each array lies block after block."""

    senders: Array  # each column's node. Padding may name the one past the last.
    receivers: Array  # each row's node
    bias: Array  # 0 at an edge, and far below it elsewhere
    rows: Array  # each receiver's row, or the one past the last if it has no edge
    n_rows: int
    n_columns: int


class EdgeList(NamedTuple):
    senders: Array
    receivers: Array
    n_senders: int
    n_receivers: int
    blocks: Blocks | None = None


EdgeLists = dict[schema.EdgeType, EdgeList]


class EncoderInput(NamedTuple):
    ids: Array
    types: Array
    mask: Array
    token_slots: Array  # each token node's place in the flattened `ids`

    def at_tokens(self, padded: Array) -> Array:
        """Takes the token nodes' values out of an array of shape (rows, length, …)."""
        return padded.flatten(0, 1).index_select(0, self.token_slots)

    def onnx_inputs(self, embeddings: np.ndarray) -> dict[str, np.ndarray]:
        """A converted encoder takes embedded tokens, so that it need not hold the vocabulary."""
        return {
            "embedded": embeddings[self.ids],
            "mask": self.mask,
            "types": self.types,
            "slots": self.token_slots,
        }


class SenseInput(NamedTuple):
    """Stage 3 depends on no sentence, so it runs once for each distinct sememe set."""

    sememes: Array  # the ids of the distinct sememes
    members: Array  # each member of a set, as a row of `sememes`
    sets: Array  # Each sense's set. The default sense is one past the last.


class LatticeBatch(NamedTuple):
    """What stages 2 to 4 read."""

    senses: SenseInput
    edges: EdgeLists


def lattice_batch(
    texts: Graphs, *, neighbours: str, real_senses: bool = True, default_sense: bool = False
) -> LatticeBatch:
    """With `default_sense`, every word that has no other sense gets that one."""
    n_senses, n_words = texts.size(schema.SENSE) if real_senses else 0, texts.size(schema.WORD)
    of_word = texts.edges[schema.SENSE_OF_WORD][:, : None if real_senses else 0]
    sense_sets, set_sizes, member_sememes = _distinct_sets(texts, n_senses)
    if default_sense:
        bare = np.setdiff1d(np.arange(n_words), of_word[1])
        of_word = np.hstack([of_word, [n_senses + np.arange(len(bare)), bare]])
        sense_sets = np.concatenate([sense_sets, np.full(len(bare), len(set_sizes))])
    sense_input = SenseInput(*map(as_indices, (*np.unique(member_sememes, return_inverse=True), sense_sets)))
    sizes = {
        schema.TOKEN: texts.size(schema.TOKEN),
        schema.WORD: n_words,
        schema.SENSE: len(sense_sets),
        schema.SEMEME_SET: len(set_sizes),
        schema.MEMBER: len(member_sememes),
    }
    edges = {schema.TOKEN_IN_WORD: texts.edges[schema.TOKEN_IN_WORD]} | _set_edges(set_sizes)
    edges |= _sense_edges(texts, of_word, neighbours)
    return LatticeBatch(sense_input, edge_lists(edges, sizes))


def encoder_input(
    tokens: np.ndarray, n_tokens: np.ndarray, template: PairTemplate, *, paired: bool
) -> EncoderInput:
    """Makes a row for each text or, if `paired`, for each two. `tokens` are the ids, text after text."""
    gaps = [template.before, template.between] if paired else [template.before]
    lengths = n_tokens.reshape(-1, len(gaps))
    ends = np.cumsum(lengths + [len(gap) for gap in gaps], axis=1)  # (rows, texts in a row)
    starts = ends - lengths
    columns = np.arange(ends.max() + len(template.after))
    mask = columns < ends[:, -1:] + len(template.after)
    row_starts = np.arange(len(mask))[:, None] * len(columns)

    ids = np.full(mask.size, template.pad, np.int64)
    token_slots = ranges((row_starts + starts).ravel(), n_tokens)
    ids[token_slots] = tokens
    for index, gap in enumerate(gaps):
        ids[row_starts + starts[:, [index]] + np.arange(-len(gap), 0)] = gap
    ids[row_starts + ends[:, -1:] + np.arange(len(template.after))] = template.after
    types = (mask & (columns >= starts[:, -1:])) * (template.second_type if paired else 0)
    return EncoderInput(
        ids=as_indices(ids.reshape(mask.shape)),
        types=as_indices(types),
        mask=mask,
        token_slots=as_indices(token_slots),
    )


def edge_lists(edges: Edges, sizes: dict[str, int]) -> EdgeLists:
    return {
        kind: EdgeList(as_indices(ends[0]), as_indices(ends[1]), sizes[kind[0]], sizes[kind[2]])
        for kind, ends in edges.items()
    }


def as_indices(values: np.ndarray) -> Array:
    return values.astype(np.int64)


def with_leaves(batch: Any, change: Callable[[str, Any], Any], path: str = "") -> Any:
    """Applies `change` to each array and size of a batch, with its name, such as `.pairs.words`."""
    if isinstance(batch, dict):
        return {key: with_leaves(each, change, f"{path}.{_name(key)}") for key, each in batch.items()}
    if isinstance(batch, list):
        return [with_leaves(each, change, f"{path}.{index}") for index, each in enumerate(batch)]
    if isinstance(batch, tuple):
        fields = batch._asdict().items()  # type: ignore[attr-defined]
        return type(batch)(*(with_leaves(each, change, f"{path}.{name}") for name, each in fields))
    return change(path, batch)


def onnx_inputs(batch: Any) -> dict[str, np.ndarray]:
    """Names each array of a batch. A size travels as an array's length, so that a trace keeps it open."""
    inputs = {}

    def collect(name: str, leaf: Any) -> None:
        if leaf is not None:
            leaf = leaf if isinstance(leaf, np.ndarray) else np.zeros(leaf, bool)
            inputs[name] = leaf.astype(np.float32) if leaf.dtype == np.float16 else leaf

    with_leaves(batch, collect)
    return inputs


def from_onnx_inputs(example: Any, given: Mapping[str, Array]) -> Any:
    """Undoes `onnx_inputs` inside a trace, for a batch of the example's form."""
    return with_leaves(
        example, lambda name, leaf: given[name].shape[0] if isinstance(leaf, int) else given.get(name)
    )


def _name(key: str | schema.EdgeType) -> str:
    return key if isinstance(key, str) else key[1]


def _distinct_sets(texts: Graphs, n_senses: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each set is read from its first sense."""
    set_ids = texts.nodes[schema.SENSE]["set"][:n_senses]
    _, first, sense_sets = np.unique(set_ids, return_index=True, return_inverse=True)
    sememes, defined = texts.edges[schema.SEMEME_IN_SENSE]
    members = matches(defined, first, texts.size(schema.SENSE))
    set_sizes = np.bincount(members[1], minlength=len(first))
    return sense_sets, set_sizes, texts.nodes[schema.SEMEME]["id"][sememes[members[0]]]


def _set_edges(set_sizes: np.ndarray) -> Edges:
    set_of_member = owners(set_sizes)
    return {
        schema.MEMBER_PEERS: matches(set_of_member, set_of_member, len(set_sizes)),
        schema.MEMBER_IN_SET: np.stack([np.arange(len(set_of_member)), set_of_member]),
    }


def _sense_edges(texts: Graphs, of_word: np.ndarray, neighbours: str) -> Edges:
    n_words = texts.size(schema.WORD)
    order = texts.edges[schema.WORD_REACHES_WORD if neighbours == "reachable" else schema.WORD_PRECEDES_WORD]
    # Each word is its own neighbour once, also if a transform has added loops.
    earlier, later = np.hstack([np.tile(np.arange(n_words), (2, 1)), order[:, order[0] != order[1]]])

    def to_senses(word: np.ndarray, neighbour: np.ndarray) -> np.ndarray:
        edge, link = matches(word, of_word[1], n_words)
        return np.stack([neighbour[edge], of_word[0, link]])

    return {
        schema.FORWARD_WORD_TO_SENSE: to_senses(earlier, later),
        schema.BACKWARD_WORD_TO_SENSE: to_senses(later, earlier),
        schema.SENSE_OF_WORD: of_word,
    }
