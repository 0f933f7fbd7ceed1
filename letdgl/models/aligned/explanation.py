"""Why the aligned model gave a pair its score: a base, less a cost for each word."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from letdgl.graph import schema
from letdgl.graph.pairs import PairTable
from letdgl.graph.views import TextView, view_text
from letdgl.lexicon.corrections import Corrections
from letdgl.models.aligned.alignment import hides_a_difference
from letdgl.models.aligned.words.features import TextFeatures, WordFeatures, conflicts
from letdgl.models.aligned.words.reading import Edits, edits_of
from letdgl.models.aligned.words.reasons import COURTESY, SPELLING, Known, word_reasons
from letdgl.models.explanation import (
    Explanation,
    TextExplanation,
    TokenExplanation,
    WordExplanation,
    without_sense,
)
from letdgl.tasks.metrics import probability
from letdgl.text.editing import EditedText
from letdgl.text.words.dictionary import Span

if TYPE_CHECKING:
    from letdgl.models.aligned.bi_encoder import BiEncoder

_VARIANTS_AT_A_TIME = 16


@dataclass(frozen=True)
class WordReason(WordExplanation):
    """`score_changes` is measured by scoring again without each sense."""

    cost: float
    partner: int | None
    """An index into the other text's words, or None when this word has no counterpart there."""
    sense: int | None  # the index into `senses` of the one that it took
    correction: str | None  # what the user's corrections did: same, different or term
    read_as: str | None
    """The word that it was read as: by a correction, as a slip, or as another spelling of its value."""
    is_moved: bool  # it has changed places with another word
    reason: str | None  # what was known of it, such as "开通 and 关闭: contrary sememes"


@dataclass(frozen=True)
class AlignedExplanation(Explanation):
    shown_as = "costs"

    logit: float
    base: float


def explain(
    model: "BiEncoder", pair: PairTable, typed: tuple[str, str], threshold: float
) -> AlignedExplanation:
    """`pair` holds one pair, whose texts the corrections may have respelt."""
    corrected = pair.graphs.texts[pair.members[0]]
    edits = edits_of(pair, model.recipe) if model.config.word_knowledge else ((), ())
    model, pair = model.prepared(pair)
    graphs = pair.graphs.take(pair.members[0])
    pair = replace(pair, graphs=graphs, members=np.array([[0, 1]]))
    batch = model.arrays(pair)
    found = model.score(batch)
    logit = found.logits.item()
    score = float(probability(logit))

    edges = batch.pairs.edges[schema.OPPOSITE]
    alignment = np.zeros((edges.n_receivers, edges.n_senders))
    alignment[edges.receivers, edges.senders] = found.alignment
    (texts, (replaced,)), n_first = model.compared(pair), int(graphs.count(schema.WORD)[0])
    views = [view_text(graphs.take([side]), model.recipe) for side in (0, 1)]
    if not model.config.senses:
        views = [view.without_senses() for view in views]
    facts = list(map(WordFeatures._make, batch.pairs.facts.tolist()))
    sides = (slice(n_first), slice(n_first, None))
    cuts = [hides_a_difference(graphs, own, 1 - own, texts[own], model.recipe) for own in (0, 1)]
    known = [word_reasons(texts, own, facts[sides[own]], replaced, cuts[own]) for own in (0, 1)]
    weights = _by_word(found.sense_weights.tolist(), views)
    changes = _by_word([each - score for each in _scores_without_each_sense(model, pair)], views)
    columns: Any = (
        found.costs.tolist(),
        batch.pairs.shares.tolist(),
        facts,
        known[0] + known[1],
        weights,
        changes,
    )
    both = [
        _Side(views[own], texts[own], model.corrections, *(column[sides[own]] for column in columns))
        for own in (0, 1)
    ]
    a, b = (
        both[own].against(
            both[other],
            alignment[sides[own], sides[other]],
            typed[own],
            EditedText.of(corrected[own]).edited(edits[own]),
        )
        for own, other in ((0, 1), (1, 0))
    )
    courtesy = [_courtesy(model.corrections.read(typed[own]), edits[own]) for own in (0, 1)]
    a, b = _with_courtesy(a, *courtesy), _with_courtesy(b, *courtesy[::-1])
    is_truncated = bool(graphs.truncated.any())
    return AlignedExplanation(
        score, threshold, score >= threshold, is_truncated, a, b, logit, found.bases.item()
    )


@dataclass(frozen=True)
class _Side:
    view: TextView
    spelling: TextFeatures
    corrections: Corrections
    # These have an item for each word.
    costs: list[float]
    shares: list[float]
    facts: list[WordFeatures]
    known: list[Known | None]
    sense_weights: list[list[float]]
    score_changes: list[list[float]]

    def against(
        self, other: "_Side", alignment: np.ndarray, typed: str, reading: EditedText
    ) -> TextExplanation:
        """`reading` is of the text as the corrections respelt it."""
        corrected, listed = self.corrections.read(typed), self.corrections.listed(self.spelling.text)
        with_synonyms = self.corrections.with_synonyms
        rivals = conflicts(self.spelling, other.spelling, self.corrections)

        def as_typed(node: Any) -> dict[str, Any]:
            start, end = corrected.typed_span(*reading.typed_span(node.start, node.end))
            return asdict(node) | {"text": typed[start:end], "start": start, "end": end}

        words: list[WordExplanation] = []
        for index, word in enumerate(self.view.words):
            span, weights = (word.start, word.end), self.sense_weights[index]
            known, is_respelt = self.known[index], reading.is_respelt(*span)
            is_corrected = corrected.is_respelt(*reading.typed_span(*span))
            mark = ("same" if listed[span] in with_synonyms else "term") if span in listed else None
            words.append(
                WordReason(
                    **as_typed(word),
                    sense_weights=weights,
                    score_changes=self.score_changes[index],
                    cost=self.costs[index],
                    partner=self._partner(index, other, alignment[index], rivals.get(index)),
                    sense=int(np.argmax(weights)) if weights else None,
                    correction="different" if index in rivals else mark,
                    read_as=word.text if is_respelt or is_corrected else None,
                    is_moved=bool(self.facts[index].is_exchanged),
                    reason=known.reason if known else SPELLING if is_respelt else None,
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
        if (known := self.known[word]) and known.opposite:
            start, end = known.opposite
            spans = zip(other.spelling.spans, alignment.tolist(), strict=True)
            overlaps = [(min(end, q) - max(start, p), p - q, weight) for (p, q), weight in spans]
            return overlaps.index(max(overlaps)) if start < end else None
        best = int(alignment.argmax())
        # A word that was only added would otherwise borrow one that has its own partner.
        is_taken = other.facts[best].is_word_opposite and not self.facts[word].is_word_opposite
        shares_characters = not set(self.spelling.forms[word]).isdisjoint(other.spelling.forms[best])
        return None if is_taken and not shares_characters else best

    def _words_of_tokens(self) -> np.ndarray:
        """Gives each token's words by their shares, in the shape (tokens, words)."""
        weights = np.zeros((len(self.view.tokens), len(self.view.words)))
        for index, word in enumerate(self.view.words):
            weights[word.tokens, index] = self.shares[index]
        return weights / weights.sum(axis=1, keepdims=True)


def _courtesy(corrected: EditedText, edits: Edits) -> tuple[list[Span], list[Span]]:
    """Gives the typed spans that were left out before the text, and those after it."""
    spans = [corrected.typed_span(start, end) for start, end, word in edits if not word]
    return [span for span in spans if not span[0]], [span for span in spans if span[0]]


def _with_courtesy(
    text: TextExplanation, own: tuple[list[Span], list[Span]], other: tuple[list[Span], list[Span]]
) -> TextExplanation:
    """What was left out is shown as one word that costs nothing, so that the whole text is drawn."""
    before, after = own

    def word(span: Span, token: int) -> WordReason:
        typed = text.text[slice(*span)]
        reason = COURTESY if any(map(str.isalnum, typed)) else None
        return WordReason(typed, *span, [], [], [token], [], [], 0.0, None, None, None, None, False, reason)

    def token(span: Span, word: int) -> TokenExplanation:
        return TokenExplanation(text.text[slice(*span)], *span, [word], [1.0], word)

    def moved(indices: Iterable[int]) -> list[int]:
        return [index + len(before) for index in indices]

    read: list[Any] = text.words
    words = [word(span, 0) for span in before] + [
        replace(
            each,
            tokens=moved(each.tokens),
            partner=None if each.partner is None else each.partner + len(other[0]),
        )
        for each in read
    ]
    tokens = [token(span, 0) for span in before] + [
        replace(each, words=moved(each.words), leans_on=each.leans_on + len(before)) for each in text.tokens
    ]
    last_word, last_token = len(words), len(tokens)
    return replace(
        text,
        words=[*words, *(word(span, last_token) for span in after)],
        tokens=[*tokens, *(token(span, last_word) for span in after)],
        edges=[(earlier + len(before), later + len(before)) for earlier, later in text.edges],
        cross_attention=np.pad(text.cross_attention, [list(map(len, own)), list(map(len, other))]).tolist(),
    )


def _by_word(by_sense: list[float], views: list[TextView]) -> list[list[float]]:
    values = iter(by_sense)
    return [[next(values) for _ in word.senses] for view in views for word in view.words]


def _scores_without_each_sense(model: "BiEncoder", pair: PairTable) -> list[float]:
    senses = range(pair.graphs.size(schema.SENSE) if model.config.senses else 0)
    scores: list[float] = []
    for start in senses[::_VARIANTS_AT_A_TIME]:  # a long pair has hundreds, which would take 500 MB together
        part = senses[start : start + _VARIANTS_AT_A_TIME]
        variants = [replace(pair, graphs=without_sense(pair.graphs, sense)) for sense in part]
        scores += model.probabilities(PairTable.join(variants)).tolist()
    return scores
