"""Why a pair got its score: the model's attention, and what each sense is worth."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.errors import LetdglError
from letdgl.graph import schema
from letdgl.graph.table import GraphTable
from letdgl.graph.views import PairView, TextView, TokenView, WordView
from letdgl.model.kernels import Relation
from letdgl.model.let import Let

_VARIANTS_AT_A_TIME = 32


@dataclass(frozen=True)
class WordExplanation(WordView):
    sense_weights: list[float]
    """For each of `senses`: the last round's word-update attention, averaged over features."""
    score_changes: list[float]
    """For each of `senses`: the pair's score without it, less the score with it."""


@dataclass(frozen=True)
class TokenExplanation(TokenView):
    words: list[int]
    """The words that contain this token."""
    word_weights: list[float]
    leans_on: int
    """The word of the greatest weight."""


@dataclass(frozen=True)
class TextExplanation:
    text: str
    tokens: list[TokenExplanation]
    words: list[WordExplanation]
    edges: list[tuple[int, int]]
    cross_attention: list[list[float]]
    """A row for each of `tokens`, over the other text's tokens."""


@dataclass(frozen=True)
class Explanation:
    score: float
    threshold: float
    is_match: bool
    truncated: bool
    a: TextExplanation
    b: TextExplanation

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@torch.no_grad()
def explain(model: Let, table: GraphTable, view: PairView, threshold: float) -> Explanation:
    """`table` and `view` hold the same one pair."""
    if model.config.encoder_alone:
        raise LetdglError("This run is the encoder alone: it has no words, senses or matching to explain.")
    batch = model.batch(table)
    encoded = model.encode(batch)
    matching, from_senses = model.matching, model.sagt.rounds[-1].get_submodule("from_senses")
    with _calls_of(from_senses, matching.word_pool, matching.norm, matching) as calls:
        score = model.from_encoded(batch, *encoded).sigmoid().item()

    def attention(operator: Any, relation: Relation, *states: Tensor) -> np.ndarray:
        dense = torch.zeros(relation.n_receivers, len(states[0]), device=states[0].device)
        dense[relation.receivers, relation.senders] = operator.weights(relation, *states).mean(dim=1)
        return dense.cpu().numpy()

    tokens = calls[matching.norm].output
    weights = _Weights(
        senses=attention(from_senses, *calls[from_senses].inputs),
        words=attention(matching.word_pool, *calls[matching.word_pool].inputs),
        cross=attention(matching.attention, calls[matching].inputs[0][schema.OTHER_TEXT], tokens, tokens),
        changes=_scores_without_each_sense(model, table, encoded) - score,
    )
    a, b = (text if model.config.senses else _without_senses(text) for text in (view.a, view.b))
    return Explanation(
        score=score,
        threshold=threshold,
        is_match=score >= threshold,
        truncated=view.truncated,
        a=weights.of_text(a, before=None, other_tokens=slice(len(a.tokens), None)),
        b=weights.of_text(b, before=a, other_tokens=slice(len(a.tokens))),
    )


@dataclass(frozen=True)
class _Weights:
    """Receivers by senders, over the nodes of both texts."""

    senses: np.ndarray
    words: np.ndarray
    cross: np.ndarray
    changes: np.ndarray

    def of_text(self, text: TextView, *, before: TextView | None, other_tokens: slice) -> TextExplanation:
        first_token, first_word = (len(before.tokens), len(before.words)) if before else (0, 0)
        sense = sum(len(word.senses) for word in before.words) if before else 0
        words, tokens = [], []
        for index, word in enumerate(text.words, first_word):
            own = slice(sense, sense := sense + len(word.senses))
            words.append(
                WordExplanation(
                    **vars(word),
                    sense_weights=self.senses[index, own].tolist(),
                    score_changes=self.changes[own].tolist(),
                )
            )
        for index, token in enumerate(text.tokens):
            containing = [i for i, word in enumerate(text.words) if index in word.tokens]
            shares = self.words[first_token + index, first_word:][containing]
            tokens.append(
                TokenExplanation(
                    **vars(token),
                    words=containing,
                    word_weights=shares.tolist(),
                    leans_on=containing[shares.argmax()],
                )
            )
        cross = self.cross[first_token : first_token + len(tokens), other_tokens]
        return TextExplanation(text.text, tokens, words, text.edges, cross.tolist())


def _without_senses(text: TextView) -> TextView:
    return replace(text, words=[replace(word, senses=[]) for word in text.words])


def _scores_without_each_sense(model: Let, table: GraphTable, encoded: tuple[Tensor, Tensor]) -> np.ndarray:
    """The encoder sees no senses, so its output serves every variant."""
    senses = range(table.size(schema.SENSE) if model.config.senses else 0)
    scores: list[float] = []
    for start in senses[::_VARIANTS_AT_A_TIME]:
        variants = [without_sense(table, sense) for sense in senses[start : start + _VARIANTS_AT_A_TIME]]
        repeated = (states.repeat(len(variants), 1) for states in encoded)
        scores += model.from_encoded(model.batch(GraphTable.join(variants)), *repeated).sigmoid().tolist()
    return np.array(scores)


def without_sense(table: GraphTable, sense: int) -> GraphTable:
    """A one-pair table, less one sense node."""
    edges, counts = dict(table.edges), table.counts.copy()
    for kind, end in ((schema.SENSE_OF_WORD, 0), (schema.SEMEME_IN_SENSE, 1)):
        edges[kind] = table.edges[kind][:, table.edges[kind][end] != sense]
        edges[kind][end] -= edges[kind][end] > sense
        counts[0, schema.COUNTED.index(kind)] = edges[kind].shape[1]
    counts[0, schema.COUNTED.index(schema.SENSE)] -= 1
    senses = {name: np.delete(values, sense) for name, values in table.nodes[schema.SENSE].items()}
    return replace(table, nodes=table.nodes | {schema.SENSE: senses}, edges=edges, counts=counts)


@dataclass(frozen=True)
class _Call:
    inputs: tuple[Any, ...]
    output: Tensor


@contextmanager
def _calls_of(*modules: nn.Module) -> Iterator[dict[nn.Module, _Call]]:
    calls: dict[nn.Module, _Call] = {}

    def remember(module: nn.Module, inputs: tuple[Any, ...], output: Tensor) -> None:
        calls[module] = _Call(inputs, output)

    hooks = [module.register_forward_hook(remember) for module in modules]
    try:
        yield calls
    finally:
        for hook in hooks:
            hook.remove()
