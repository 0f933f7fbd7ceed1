"""What an explanation holds, whichever model gave it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from letdgl.graph import schema
from letdgl.graph.texts import TextGraphs
from letdgl.graph.views import TokenView, WordView, json_fields


@dataclass(frozen=True)
class WordExplanation(WordView):
    sense_weights: list[float]
    """For each of `senses`: the last round's word-update attention, averaged over features."""
    score_changes: list[float]  # for each of `senses`: the pair's score without it, less the score with it


@dataclass(frozen=True)
class TokenExplanation(TokenView):
    words: list[int]  # the words that contain this token
    word_weights: list[float]
    leans_on: int  # the word of the greatest weight


@dataclass(frozen=True)
class TextExplanation:
    text: str
    tokens: list[TokenExplanation]
    words: list[WordExplanation]
    edges: list[tuple[int, int]]
    cross_attention: list[list[float]]  # a row for each of `tokens`, over the other text's tokens


@dataclass(frozen=True)
class Explanation:
    shown_as: ClassVar[str] = "attention"  # which of the reports suits it

    score: float
    threshold: float | None  # this and the next are None unless the task is to match
    is_match: bool | None
    truncated: bool
    a: TextExplanation
    b: TextExplanation
    prediction: str | float | None = field(default=None, kw_only=True)  # a class or a grade
    probabilities: dict[str, float] | None = field(default=None, kw_only=True)  # of each class
    differs_past_the_cut: bool | None = field(default=None, kw_only=True)
    """True where the texts are no match because they differ only in the part that the model does not read."""

    @property
    def verdict(self) -> str:
        if self.is_match is not None:
            return "match" if self.is_match else "no match"
        return self.prediction if isinstance(self.prediction, str) else f"grade {self.prediction}"

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self, dict_factory=json_fields)
        return {key: value for key, value in fields.items() if value is not None}


def without_sense(texts: TextGraphs, sense: int) -> TextGraphs:
    edges, counts, text = dict(texts.edges), texts.counts.copy(), texts.owner(schema.SENSE)[sense]
    for kind, end in ((schema.SENSE_OF_WORD, 0), (schema.SEMEME_IN_SENSE, 1)):
        is_kept = texts.edges[kind][end] != sense
        edges[kind] = texts.edges[kind][:, is_kept]
        edges[kind][end] -= edges[kind][end] > sense
        counts[text, texts.counted.index(kind)] -= (~is_kept).sum()
    counts[text, texts.counted.index(schema.SENSE)] -= 1
    senses = {name: np.delete(values, sense) for name, values in texts.nodes[schema.SENSE].items()}
    return replace(texts, nodes=texts.nodes | {schema.SENSE: senses}, edges=edges, counts=counts)
