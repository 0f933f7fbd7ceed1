"""Why an entry scores as it does: its logit as a base, and a term for each word."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from letdgl.faq.encoding import Reading
from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.deciding import Scored
from letdgl.faq.scoring.ranking import DIFFERENT_COST
from letdgl.faq.scoring.verdict import IS_RIGHT
from letdgl.text.lattice import Lattice

_LEADING_WORDS = 3
_LEAST_LEAD = 0.05


class Query(NamedTuple):
    typed: str
    reading: Reading
    """Of all of it, or of one question in it."""
    tokens: np.ndarray


def with_reasons(
    index: FaqIndex, results: Sequence[dict[str, Any]], scored: Sequence[Scored], read: Mapping[str, Query]
) -> list[dict[str, Any]]:
    explained: list[dict[str, Any]] = []
    for result, each in zip(results, scored, strict=False):
        words = _words(index, each, read[each.ranking.query.text])
        base = each.logit - sum(word["term"] for word in words)
        is_runner_up = bool(explained) and each.ranking is scored[0].ranking
        behind_on = _leads(explained[0]["words"], words) if is_runner_up else []
        explained.append(result | {"logit": each.logit, "base": base, "words": words, "behind_on": behind_on})
    return explained


def typed_words(index: FaqIndex, scored: Scored, read: Mapping[str, Query]) -> dict[str, str | None]:
    """The two words that the check found, as the customer and the keeper typed them."""
    assert scored.difference
    query, wording = read[scored.ranking.query.text], index.typed[scored.candidate.row]
    sides = {
        "query": (query.typed, query.reading, scored.difference.query),
        "entry": (wording, index.encoder.read_wording(wording), scored.difference.entry),
    }
    return {
        side: span and typed[slice(*reading.typed_span(span.start, span.end))]
        for side, (typed, reading, span) in sides.items()
    }


def _words(index: FaqIndex, scored: Scored, query: Query) -> list[dict[str, Any]]:
    """With spans that slice the texts as typed. A word of the wording has a term only if it differs."""
    candidate, difference, encoder = scored.candidate, scored.difference, index.encoder
    wording = index.typed[candidate.row]
    sides = [
        ("query", query.typed, query.reading, difference and difference.query),
        ("wording", wording, encoder.read_wording(wording), difference and difference.entry),
    ]
    words, is_blamed = list[dict[str, Any]](), []
    for side, typed, reading, differing in sides:
        lattice = encoder.lattice(reading.text)
        terms = _terms(index, scored, query, lattice) if side == "query" else np.zeros(len(lattice.words))
        for word, term in zip(lattice.words, terms.tolist(), strict=True):
            start, end = reading.typed_span(word.start, word.end)
            is_corrected = word.form in candidate.opposed
            term -= DIFFERENT_COST * is_corrected
            place = {"side": side, "text": typed[start:end], "start": start, "end": end}
            words.append(place | {"term": term, "is_corrected": is_corrected})
            is_blamed.append(bool(differing and word.start < differing.end and differing.start < word.end))
    for position in np.flatnonzero(is_blamed):
        words[position]["term"] -= scored.doubt / sum(is_blamed)
    return words


def _terms(index: FaqIndex, scored: Scored, query: Query, lattice: Lattice) -> np.ndarray:
    """Each word's share of the entry's value, by its characters and its tokens."""
    fit, encoded = scored.ranking.fit, scored.ranking.query
    weights = fit.weights(np.array([scored.candidate.entry]))
    by_character, by_token = index.similarity.shared_out(encoded, query.tokens, fit.rows, weights)
    positions, position = [], 0
    for character in encoded.content:
        position = max(encoded.text.find(character, position), position)
        positions.append(position)
        position += 1
    starts, ends = np.array([(word.start, word.end) for word in lattice.words]).T[:, :, None]
    characters = (starts <= np.array(positions)) & (np.array(positions) < ends)
    tokens = np.zeros((len(lattice.words), len(by_token)))
    tokens[tuple(np.transpose(lattice.token_in_word)[::-1])] = 1
    shares = [
        held / held.sum(axis=0).clip(min=1) @ parts[:, 0]
        for held, parts in ((characters, by_character), (tokens, by_token))
    ]
    return IS_RIGHT.slope(scored.candidate.evidence.value) * (shares[0] + shares[1])


def _leads(winner: Sequence[dict[str, Any]], other: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The query's words that count most for the winner against another entry."""
    leads: dict[str, float] = {}
    for ours, theirs in zip(winner, other, strict=False):
        if ours["side"] == "query" and any(map(str.isalnum, ours["text"])):
            leads[ours["text"]] = leads.get(ours["text"], 0) + ours["term"] - theirs["term"]
    ranked = sorted(leads.items(), key=lambda item: -item[1])[:_LEADING_WORDS]
    return [{"text": text, "lead": lead} for text, lead in ranked if lead >= _LEAST_LEAD]
