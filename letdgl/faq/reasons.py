"""Why an entry scores as it does: its logit as a base, and a term for each word."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from letdgl.faq.encoding import EncodedText, Reading
from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.deciding import Scored
from letdgl.faq.scoring.ranking import DIFFERENT_COST
from letdgl.faq.scoring.shared_words import Span
from letdgl.faq.scoring.verdict import IS_RIGHT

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
    terms: dict[int, np.ndarray] = {}
    scored = scored[: len(results)]
    for text, query in read.items():
        if own := [each for each in scored if each.ranking.query.text == text]:
            terms.update(zip((each.candidate.entry for each in own), _terms(index, own, query), strict=True))
    for result, each in zip(results, scored, strict=True):
        words = _words(index, each, read[each.ranking.query.text], terms[each.candidate.entry])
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


def _words(index: FaqIndex, scored: Scored, query: Query, terms: np.ndarray) -> list[dict[str, Any]]:
    """With spans that slice the texts as typed. A word of the wording has a term only if it differs."""
    candidate, difference, encoder = scored.candidate, scored.difference, index.encoder
    wording = index.typed[candidate.row]
    asked = [Span(*word[:3]) for word in encoder.lattice(query.reading.text).words]
    worded = _spans(candidate.case.wording)
    sides = [
        (
            "query",
            query.typed,
            query.reading,
            zip(asked, terms.tolist(), strict=True),
            difference and difference.query,
        ),
        (
            "wording",
            wording,
            encoder.read_wording(wording),
            zip(worded, repeat(0.0)),
            difference and difference.entry,
        ),
    ]
    words, blamed = list[dict[str, Any]](), []
    for side, typed, reading, termed, differing in sides:
        for word, term in termed:
            start, end = reading.typed_span(word.start, word.end)
            is_corrected = word.form in candidate.opposed
            place = {"side": side, "text": typed[start:end], "start": start, "end": end}
            words.append(place | {"term": term - DIFFERENT_COST * is_corrected, "is_corrected": is_corrected})
            if differing and word.start < differing.end and differing.start < word.end:
                blamed.append(words[-1])
    for each in blamed:
        each["term"] -= scored.doubt / len(blamed)
    return words


def _spans(text: EncodedText) -> Iterator[Span]:
    """From its stored words, which spares segmenting it again."""
    end = 0
    for form in text.words.split():
        if (start := text.text.find(form, end)) >= 0:
            end = start + len(form)
            yield Span(form, start, end)


def _terms(index: FaqIndex, scored: Sequence[Scored], query: Query) -> np.ndarray:
    """(entries, words): each word's share of these entries' values, by its characters and its tokens."""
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
    return (shares * [IS_RIGHT.slope(each.candidate.evidence.value) for each in scored]).T


def _shared(holds: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Words of several segmenters overlap, and then share a part evenly."""
    return holds / np.maximum(holds.sum(axis=0), 1) @ parts


def _leads(winner: Sequence[dict[str, Any]], other: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The query's words that count most for the winner against another entry."""
    leads: dict[str, float] = {}
    for ours, theirs in zip(winner, other, strict=False):
        if ours["side"] == "query" and any(map(str.isalnum, ours["text"])):
            leads[ours["text"]] = leads.get(ours["text"], 0) + ours["term"] - theirs["term"]
    ranked = sorted(leads.items(), key=lambda item: -item[1])[:_LEADING_WORDS]
    return [{"text": text, "lead": lead} for text, lead in ranked if lead >= _LEAST_LEAD]
