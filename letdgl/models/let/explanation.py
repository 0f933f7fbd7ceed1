"""What the paper's model attended to, and what each sense is worth."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from letdgl.graph import schema
from letdgl.graph.batching import EdgeList
from letdgl.graph.pairing import side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs
from letdgl.graph.views import TextView, view_pair
from letdgl.models.explanation import (
    Explanation,
    TextExplanation,
    TokenExplanation,
    WordExplanation,
    without_sense,
)
from letdgl.progress import stop_if_abandoned

if TYPE_CHECKING:
    from letdgl.models.let.cross_encoder import CrossEncoder

_VARIANTS_AT_A_TIME = 32
ATTENDED = (schema.SENSE_OF_WORD, schema.WORD_CONTAINS_TOKEN, schema.OTHER_TEXT)


class Attention(NamedTuple):
    """For each relation of `ATTENDED`, its receivers by its senders, averaged over features."""

    senses: np.ndarray  # in the last round
    words: np.ndarray
    cross: np.ndarray


def dense(edges: EdgeList, weights: np.ndarray) -> np.ndarray:
    matrix = np.zeros((edges.n_receivers, edges.n_senders), np.float32)
    matrix[edges.receivers, edges.senders] = weights
    return matrix


def explain(model: "CrossEncoder", pair: PairTable, threshold: float) -> Explanation:
    texts, view, task = side_by_side(pair, model.recipe), view_pair(pair, model.recipe), model.config.task
    logits = model.read_logits(texts)
    whole, variants = task.scores(logits)[0], task.scores(_logits_without_each_sense(model, texts))
    weights = _Weights(*model.attention(texts), task.watched(variants, whole) - task.watched(whole, whole))
    a, b = (text if model.config.senses else text.without_senses() for text in (view.a, view.b))
    verdict: dict[str, Any] = {"threshold": None, "is_match": None}
    ruled = model.less_unread(logits, pair)
    verdict |= task.verdict(task.scores(ruled)[0], threshold)
    return Explanation(
        **verdict,
        truncated=view.truncated,
        differs_past_the_cut=bool((ruled != logits).any()) or None,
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


def _logits_without_each_sense(model: "CrossEncoder", texts: TextGraphs) -> np.ndarray:
    senses = range(texts.size(schema.SENSE) if model.config.senses else 0)
    logits = [model.no_logits(0)]
    for start in senses[::_VARIANTS_AT_A_TIME]:
        stop_if_abandoned()
        variants = [without_sense(texts, sense) for sense in senses[start : start + _VARIANTS_AT_A_TIME]]
        logits.append(model.read_logits(TextGraphs.join(variants)))
    return np.concatenate(logits)
