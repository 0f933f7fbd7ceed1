"""A table of pairs as the model reads it: the encoder's input, and the relations that carry messages."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from letdgl.cache.summary import senses_per_word, text_of_nodes
from letdgl.config import ModelConfig
from letdgl.graph import schema
from letdgl.graph.table import GraphTable, owners, ranges, starts_of
from letdgl.text.tokenizer import PairTemplate

Edges = dict[schema.EdgeType, np.ndarray]


@dataclass(frozen=True)
class Batch:
    input_ids: Tensor
    type_ids: Tensor
    mask: Tensor
    token_slots: Tensor
    """Each token node's place in the flattened `input_ids`."""
    text_lengths: Tensor
    """In tokens. Text 2i is side a of pair i, and text 2i + 1 its side b."""
    member_sememes: Tensor
    """The sememe id of each member of a distinct sememe set."""
    sense_sets: Tensor
    """Each sense's set. The default sense is one past the last."""
    labels: Tensor
    sizes: dict[str, int]
    edges: Edges

    def __len__(self) -> int:
        return len(self.labels)

    def at_tokens(self, padded: Tensor) -> Tensor:
        """(pairs, length, …) → (token nodes, …)."""
        return padded.flatten(0, 1).index_select(0, self.token_slots)

    def to(self, device: torch.device) -> "Batch":
        moved: dict = {name: each.to(device) for name, each in vars(self).items() if isinstance(each, Tensor)}
        return replace(self, **moved)


def make_batch(table: GraphTable, template: PairTemplate, config: ModelConfig) -> Batch:
    text_of_token = text_of_nodes(table, schema.TOKEN)
    input_ids, type_ids, mask, token_slots = _encoder_input(table, text_of_token, template)
    sizes = {schema.TEXT: 2 * len(table)} | {kind: table.size(kind) for kind in (schema.TOKEN, schema.WORD)}
    member_sememes = sense_sets = np.zeros(0, np.int64)
    edges: Edges = {}
    if not config.encoder_alone:
        senses, word_of_sense = table.edges[schema.SENSE_OF_WORD]
        if not config.senses:
            senses, word_of_sense = senses[:0], word_of_sense[:0]
        sense_sets, set_sizes, member_sememes = _distinct_sets(table, senses)
        if config.default_sense or not config.senses:
            bare = np.flatnonzero((senses_per_word(table) == 0) | (not config.senses))
            word_of_sense = np.concatenate([word_of_sense, bare])
            sense_sets = np.concatenate([sense_sets, np.full(len(bare), len(set_sizes))])
        sizes |= {
            schema.SENSE: len(sense_sets),
            schema.SEMEME_SET: len(set_sizes),
            schema.MEMBER: len(member_sememes),
        }
        edges = _set_edges(set_sizes) | _sense_edges(table, word_of_sense, config)
        edges |= _token_edges(table, text_of_token)
    return Batch(
        input_ids=torch.from_numpy(input_ids),
        type_ids=torch.from_numpy(type_ids),
        mask=torch.from_numpy(mask),
        token_slots=torch.from_numpy(token_slots),
        text_lengths=torch.from_numpy(np.bincount(text_of_token)),
        member_sememes=torch.from_numpy(member_sememes).long(),
        sense_sets=torch.from_numpy(sense_sets).long(),
        labels=torch.from_numpy(table.labels).float(),
        sizes=sizes,
        edges=edges,
    )


def _encoder_input(table: GraphTable, text_of_token: np.ndarray, template: PairTemplate) -> list[np.ndarray]:
    length_a, length_b = np.bincount(text_of_token).reshape(-1, 2).T
    lengths = length_a + length_b + template.size
    start_a = np.full(len(table), len(template.before))
    start_b = start_a + length_a + len(template.between)
    columns = np.arange(lengths.max())
    mask = columns < lengths[:, None]
    row_starts = np.arange(len(table)) * len(columns)

    input_ids = np.full(mask.size, template.pad, np.int64)
    text_starts = np.stack([start_a, start_b], axis=1) + row_starts[:, None]
    token_slots = ranges(text_starts.ravel(), np.bincount(text_of_token))
    input_ids[token_slots] = table.nodes[schema.TOKEN]["id"]
    specials = (
        (template.before, 0),
        (template.between, start_a + length_a),
        (template.after, start_b + length_b),
    )
    for ids, start in specials:
        input_ids[(row_starts + start)[:, None] + np.arange(len(ids))] = ids
    type_ids = (mask & (columns >= start_b[:, None])) * template.second_type
    return [input_ids.reshape(mask.shape), type_ids.astype(np.int64), mask, token_slots]


def _distinct_sets(table: GraphTable, senses: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Stage 3 depends on no sentence, so it runs once for each distinct set: on its first sense."""
    set_ids = table.nodes[schema.SENSE]["set"][senses]
    _, first, sense_sets = np.unique(set_ids, return_index=True, return_inverse=True)
    sememes, defined = table.edges[schema.SEMEME_IN_SENSE]
    members = _matches(defined, senses[first], table.size(schema.SENSE))
    set_sizes = np.bincount(members[1], minlength=len(first))
    return sense_sets, set_sizes, table.nodes[schema.SEMEME]["id"][sememes[members[0]]]


def _set_edges(set_sizes: np.ndarray) -> Edges:
    set_of_member = owners(set_sizes)
    return {
        schema.MEMBER_PEERS: _matches(set_of_member, set_of_member, len(set_sizes)),
        schema.MEMBER_IN_SET: np.stack([np.arange(len(set_of_member)), set_of_member]),
    }


def _sense_edges(table: GraphTable, word_of_sense: np.ndarray, config: ModelConfig) -> Edges:
    n_words = table.size(schema.WORD)
    order = schema.WORD_REACHES_WORD if config.neighbours == "reachable" else schema.WORD_PRECEDES_WORD
    earlier, later = np.hstack([np.tile(np.arange(n_words), (2, 1)), table.edges[order]])

    def to_senses(word: np.ndarray, neighbour: np.ndarray) -> np.ndarray:
        edge, sense = _matches(word, word_of_sense, n_words)
        return np.stack([neighbour[edge], sense])

    return {
        schema.FORWARD_WORD_TO_SENSE: to_senses(earlier, later),
        schema.BACKWARD_WORD_TO_SENSE: to_senses(later, earlier),
        schema.SENSE_OF_WORD: np.stack([np.arange(len(word_of_sense)), word_of_sense]),
    }


def _token_edges(table: GraphTable, text_of_token: np.ndarray) -> Edges:
    n_texts = 2 * len(table)
    return {
        schema.TOKEN_IN_WORD: table.edges[schema.TOKEN_IN_WORD],
        schema.WORD_CONTAINS_TOKEN: table.edges[schema.TOKEN_IN_WORD][::-1],
        schema.SAME_TEXT: _matches(text_of_token, text_of_token, n_texts),
        schema.OTHER_TEXT: _matches(text_of_token, text_of_token ^ 1, n_texts),
        schema.TOKEN_IN_TEXT: np.stack([np.arange(len(text_of_token)), text_of_token]),
    }


def _matches(left: np.ndarray, right: np.ndarray, n_keys: int) -> np.ndarray:
    """Every (i, j) with left[i] == right[j], in order of j. Shape (2, matches)."""
    sizes = np.bincount(left, minlength=n_keys)
    by_key = np.argsort(left, kind="stable")
    return np.stack([by_key[ranges(starts_of(sizes)[right], sizes[right])], owners(sizes[right])])
