"""Why the aligned model gave a pair its score: a base, less a cost for each word."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from letdgl.graph import schema
from letdgl.graph.pairs import PairTable
from letdgl.graph.views import TextView, view_text
from letdgl.lexicon.corrections import Corrections
from letdgl.models.aligned.features import TextFeatures, WordFeatures, conflicts, text_features
from letdgl.models.explanation import (
    Explanation,
    TextExplanation,
    TokenExplanation,
    WordExplanation,
    without_sense,
)
from letdgl.models.scorer import probability

if TYPE_CHECKING:
    from letdgl.models.aligned.bi_encoder import BiEncoder


@dataclass(frozen=True)
class WordReason(WordExplanation):
    """`score_changes` is measured by scoring again without each sense."""

    cost: float
    partner: int | None
    """An index into the other text's words, or None when this word has no counterpart there."""
    sense: int | None
    """The index into `senses` of the one that it took."""
    correction: str | None
    """What the user's corrections did: same, different or term."""
    read_as: str | None
    """The word that a correction put in its place."""
    is_moved: bool
    """It has changed places with another word."""


@dataclass(frozen=True)
class AlignedExplanation(Explanation):
    shown_as = "costs"

    logit: float
    base: float


def explain(
    model: "BiEncoder", pair: PairTable, typed: tuple[str, str], threshold: float
) -> AlignedExplanation:
    """`pair` holds one pair, whose texts the corrections may have respelt."""
    graphs = model.with_states(pair.graphs).take(pair.members[0])
    pair = replace(pair, graphs=graphs, members=np.array([[0, 1]]))
    batch = model.arrays(pair)
    found = model.score(batch)
    logit = found.logits.item()
    score = float(probability(logit))

    edges = batch.pairs.edges[schema.OPPOSITE]
    alignment = np.zeros((edges.n_receivers, edges.n_senders))
    alignment[edges.receivers, edges.senders] = found.alignment
    texts, n_first = text_features(graphs, model.recipe), int(graphs.count(schema.WORD)[0])
    views = [view_text(graphs.take([side]), model.recipe.lexicon) for side in (0, 1)]
    if not model.config.senses:
        views = [view.without_senses() for view in views]
    by_word = _ByWord(
        costs=found.costs.tolist(),
        shares=batch.pairs.shares.tolist(),
        facts=list(map(WordFeatures._make, batch.pairs.facts.tolist())),
        sense_weights=_by_word(found.sense_weights.tolist(), views),
        score_changes=_by_word([each - score for each in _scores_without_each_sense(model, pair)], views),
    )
    sides = (slice(n_first), slice(n_first, None))
    a, b = (
        _Side(views[own], texts[own], by_word.cut(sides[own]), model.corrections).against(
            _Side(views[other], texts[other], by_word.cut(sides[other]), model.corrections),
            alignment[sides[own], sides[other]],
            typed[own],
        )
        for own, other in ((0, 1), (1, 0))
    )
    is_truncated = bool(graphs.truncated.any())
    return AlignedExplanation(
        score, threshold, score >= threshold, is_truncated, a, b, logit, found.bases.item()
    )


@dataclass(frozen=True)
class _ByWord:
    costs: list[float]
    shares: list[float]
    facts: list[WordFeatures]
    sense_weights: list[list[float]]
    score_changes: list[list[float]]

    def cut(self, words: slice) -> "_ByWord":
        return _ByWord(*(values[words] for values in vars(self).values()))


@dataclass(frozen=True)
class _Side:
    view: TextView
    spelling: TextFeatures
    by_word: _ByWord
    corrections: Corrections

    def against(self, other: "_Side", alignment: np.ndarray, typed: str) -> TextExplanation:
        reading, listed = self.corrections.read(typed), self.corrections.listed(self.spelling.text)
        rivals = conflicts(self.spelling, other.spelling, self.corrections)

        def as_typed(node: Any) -> dict[str, Any]:
            start, end = reading.typed_span(node.start, node.end)
            return asdict(node) | {"text": typed[start:end], "start": start, "end": end}

        words: list[WordExplanation] = []
        for index, word in enumerate(self.view.words):
            span, weights = (word.start, word.end), self.by_word.sense_weights[index]
            is_respelt = any(start < word.end and word.start < end for start, end in reading.replaced)
            mark = (
                None
                if span not in listed
                else "same"
                if listed[span] in self.corrections.with_synonyms
                else "term"
            )
            words.append(
                WordReason(
                    **as_typed(word),
                    sense_weights=weights,
                    score_changes=self.by_word.score_changes[index],
                    cost=self.by_word.costs[index],
                    partner=self._partner(index, other, alignment[index], rivals.get(index)),
                    sense=int(np.argmax(weights)) if weights else None,
                    correction="different" if index in rivals else mark,
                    read_as=word.text if is_respelt else None,
                    is_moved=bool(self.by_word.facts[index].is_exchanged),
                )
            )
        ours, theirs = self._words_of_tokens(), other._words_of_tokens()
        tokens = [
            TokenExplanation(
                **as_typed(token),
                words=np.flatnonzero(weights).tolist(),
                word_weights=weights[weights > 0].tolist(),
                leans_on=int(weights.argmax()),
            )
            for token, weights in zip(self.view.tokens, ours, strict=True)
        ]
        tokens_of_words = (theirs > 0).T / (theirs > 0).sum(axis=0)[:, None]
        return TextExplanation(
            typed, tokens, words, self.view.edges, (ours @ alignment @ tokens_of_words).tolist()
        )

    def _partner(self, word: int, other: "_Side", alignment: np.ndarray, rival: str | None) -> int | None:
        if rival in other.spelling.forms:
            return other.spelling.forms.index(rival)
        best = int(alignment.argmax())
        # A word that was only added would otherwise borrow one that has its own partner.
        is_taken = (
            other.by_word.facts[best].is_word_opposite and not self.by_word.facts[word].is_word_opposite
        )
        shares_characters = not set(self.spelling.forms[word]).isdisjoint(other.spelling.forms[best])
        return None if is_taken and not shares_characters else best

    def _words_of_tokens(self) -> np.ndarray:
        """(tokens, words): each token's words, by their shares."""
        weights = np.zeros((len(self.view.tokens), len(self.view.words)))
        for index, word in enumerate(self.view.words):
            weights[word.tokens, index] = self.by_word.shares[index]
        return weights / weights.sum(axis=1, keepdims=True)


def _by_word(by_sense: list[float], views: list[TextView]) -> list[list[float]]:
    values = iter(by_sense)
    return [[next(values) for _ in word.senses] for view in views for word in view.words]


def _scores_without_each_sense(model: "BiEncoder", pair: PairTable) -> list[float]:
    senses = range(pair.graphs.size(schema.SENSE) if model.config.senses else 0)
    variants = [replace(pair, graphs=without_sense(pair.graphs, sense)) for sense in senses]
    return model.probabilities(PairTable.join(variants)).tolist() if variants else []
