"""Why an entry scores as it does: its logit as a base, a term for each word, and what a check took off."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from letdgl.text.editing import EditedText
from letdgl_faq.encoding.texts import word_spans
from letdgl_faq.results import Lead, Result, WordTerm
from letdgl_faq.scoring.confidence import IS_RIGHT
from letdgl_faq.scoring.judging import ScoredEntry
from letdgl_faq.scoring.ranking import DIFFERENT_COST, Candidate
from letdgl_faq.scoring.search_index import SearchIndex

_LEADING_WORDS = 3
_LEAST_LEAD = 0.05


class AskedText(NamedTuple):
    """A message as it was typed, and how all of it, or one question in it, was read and encoded."""

    typed: str
    reading: EditedText
    tokens: np.ndarray


def with_reasons(
    index: SearchIndex,
    results: Sequence[Result],
    scored: Sequence[ScoredEntry],
    read: Mapping[str, AskedText],
) -> list[Result]:
    explained: list[Result] = []
    terms: dict[int, np.ndarray] = {}
    scored = scored[: len(results)]
    for text, query in read.items():
        if own := [each for each in scored if each.ranking.query.text == text]:
            terms.update(zip((each.candidate.entry for each in own), _terms(index, own, query), strict=True))
    for result, each in zip(results, scored, strict=True):
        words = _words(index, each.candidate, read[each.ranking.query.text], terms[each.candidate.entry])
        base = each.candidate.logit - sum(word["term"] for word in words)
        is_runner_up = bool(explained) and each.ranking is scored[0].ranking
        behind_on = _leads(explained[0]["words"], words) if is_runner_up else []
        result |= {"logit": each.logit, "base": base, "check": each.logit - each.candidate.logit}
        explained.append(result | {"words": words, "behind_on": behind_on})
    return explained


def typed_words(
    index: SearchIndex, scored: ScoredEntry, read: Mapping[str, AskedText]
) -> dict[str, str | None]:
    """Gives the two words that the check found, as the customer and the keeper typed them."""
    assert scored.difference
    query, wording = read[scored.ranking.query.text], index.typed(scored.candidate.row)
    sides = {
        "query": (query.typed, query.reading, scored.difference.query),
        "entry": (wording, index.encoder.read_wording(wording), scored.difference.entry),
    }
    return {
        side: span and typed[slice(*reading.typed_span(*span))]
        for side, (typed, reading, span) in sides.items()
    }


def _words(index: SearchIndex, candidate: Candidate, query: AskedText, terms: np.ndarray) -> list[WordTerm]:
    """Lists the words of both texts with their terms. A word of the wording has one only by a correction."""
    encoder, wording, worded = index.encoder, index.typed(candidate.row), candidate.comparison.wording
    asked = [(word.start, word.end) for word in encoder.lattice(query.reading.text).words]
    own = word_spans(worded.text, worded.words)
    sides = [
        ("query", query.typed, query.reading, zip(asked, terms.tolist(), strict=True)),
        ("wording", wording, encoder.read_wording(wording), zip(own, repeat(0.0))),
    ]
    words = list[WordTerm]()
    for side, typed, reading, termed in sides:
        for span, term in termed:
            start, end = reading.typed_span(*span)
            is_corrected = reading.text[slice(*span)] in candidate.opposed
            text, term = typed[start:end], term - DIFFERENT_COST * is_corrected
            words.append(
                WordTerm(side=side, text=text, start=start, end=end, term=term, is_corrected=is_corrected)
            )
    return words


def _terms(index: SearchIndex, scored: Sequence[ScoredEntry], query: AskedText) -> np.ndarray:
    """Shares each entry's value out over the query's words, in logits. The shape is (entries, words)."""
    fit, encoded = scored[0].ranking.fit, scored[0].ranking.query
    weights = fit.weights(np.array([each.candidate.entry for each in scored]))
    by_character, by_token = index.similarity.shared_out(encoded, query.tokens, fit.rows, weights)
    positions, position = np.zeros(len(encoded.content), int), 0
    for number, character in enumerate(encoded.content):
        positions[number] = max(encoded.text.find(character, position), position)
        position = positions[number] + 1
    lattice = index.encoder.lattice(encoded.text)
    starts, ends = np.array([(word.start, word.end) for word in lattice.words]).T[:, :, None]
    tokens = np.zeros((len(lattice.words), len(by_token)), bool)
    tokens[tuple(np.transpose(lattice.token_in_word)[::-1])] = True
    shares = _shared((starts <= positions) & (positions < ends), by_character) + _shared(tokens, by_token)
    return (shares * [IS_RIGHT.slope(each.candidate.features.value) for each in scored]).T


def _shared(holds: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Words of several segmenters overlap, and then share a part evenly."""
    return holds / np.maximum(holds.sum(axis=0), 1) @ parts


def _leads(winner: Sequence[WordTerm], other: Sequence[WordTerm]) -> list[Lead]:
    """Finds the query's words that count most for the winner against another entry."""
    leads: dict[str, float] = {}
    for ours, theirs in zip(winner, other, strict=False):
        if ours["side"] == "query" and any(map(str.isalnum, ours["text"])):
            leads[ours["text"]] = leads.get(ours["text"], 0) + ours["term"] - theirs["term"]
    ranked = sorted(leads.items(), key=lambda item: -item[1])[:_LEADING_WORDS]
    return [{"text": text, "lead": lead} for text, lead in ranked if lead >= _LEAST_LEAD]
