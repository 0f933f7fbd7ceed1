"""A query's answer, with each entry's logit as a base and a term for each word."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring.candidates import CANDIDATES, EXACT_BONUS, Candidates, Weights, find_candidates
from letdgl.graph import schema
from letdgl.graph.texts import TextGraphs
from letdgl.models.aligned.features import word_shares
from letdgl.models.scorer import probability

Answer = dict[str, Any]
"""What `faq ask --json` prints."""
_QUERIES_AT_A_TIME = 64
_LEADING_WORDS = 3
_LEAST_LEAD = 0.05


def answers(
    sheet: FaqIndex, queries: Sequence[str], *, weights: Weights, threshold: float, top: int
) -> list[Answer]:
    tokenizer = sheet.encoder.tokenizer
    asked = [
        query
        for query in dict.fromkeys(queries)
        if any(map(str.isalnum, query)) and tokenizer.has_token(query)
    ]
    results: dict[str, list[dict[str, Any]]] = {}
    for start in range(0, len(asked), _QUERIES_AT_A_TIME):
        part = asked[start : start + _QUERIES_AT_A_TIME]
        encoded = sheet.encoder.read(part)
        for row, candidates in enumerate(find_candidates(sheet, encoded, count=max(top, CANDIDATES))):
            if encoded.contents[row]:
                results[part[row]] = _results(
                    sheet, part[row], encoded.graphs.take([row]), candidates, weights, top
                )
    return [_answer(query, results.get(query, []), threshold) for query in queries]


def _answer(query: str, results: list[dict[str, Any]], threshold: float) -> Answer:
    is_match = bool(results) and results[0]["score"] >= threshold
    answer = results[0]["answer"] if is_match else None
    return {
        "query": query,
        "is_match": is_match,
        "answer": answer,
        "threshold": threshold,
        "results": results,
    }


def _results(
    sheet: FaqIndex, query: str, graph: TextGraphs, candidates: Candidates, weights: Weights, top: int
) -> list[dict[str, Any]]:
    shortlist, logits = candidates.shortlist, candidates.logits(weights)
    best = np.argsort(-logits, kind="stable")[:top]
    by_word, unread = _evidence_by_word(sheet, graph, candidates, best)
    own_words, wordings = (
        _words(sheet, query, graph, "query"),
        sheet.encoded.graphs.take(sheet.encoded_rows[shortlist.rows[best]]),
    )
    results: list[dict[str, Any]] = []
    for rank, index in enumerate(best):
        entry, wording = sheet.entries[shortlist.entries[index]], sheet.wordings[shortlist.rows[index]]
        comparison = candidates.comparisons[index]
        terms = -weights.aligned * comparison.costs - comparison.conflicts
        terms[: len(own_words)] += weights.evidence * by_word[:, rank]
        words = own_words + _words(sheet, wording, wordings, "wording", rank)
        base = weights.bias + weights.aligned * comparison.base + weights.evidence * unread[rank]
        result = {
            "entry": int(shortlist.entries[index]),
            "question": entry.wordings[0],
            "wording": wording,
            "answer": entry.answer,
            "extra": dict(entry.extra),
            "score": float(probability(logits[index])),
            "logit": float(logits[index]),
            "base": float(base + EXACT_BONUS * shortlist.is_exact[index]),
            "is_exact": bool(shortlist.is_exact[index]),
            "words": [
                word | {"term": term, "is_corrected": conflict > 0}
                for word, term, conflict in zip(
                    words, terms.tolist(), comparison.conflicts.tolist(), strict=True
                )
            ],
        }
        results.append(result | {"behind_on": _leads(results[0], result) if results else []})
    return results


def _evidence_by_word(
    sheet: FaqIndex, graph: TextGraphs, candidates: Candidates, chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(words, chosen entries), and the evidence of any characters that lie in no word."""
    shortlist, (text,) = candidates.shortlist, sheet.encoder.as_read(graph)
    by_character, by_token = sheet.similarity.shared_out(
        shortlist.query_vector,
        graph.states[0].tokens[:, 0].astype(np.float32),
        shortlist.found.rows,
        shortlist.found.weights(shortlist.entries[chosen]),
    )
    words, shares = graph.nodes[schema.WORD], word_shares(graph)[:, None]
    positions = np.flatnonzero([character.isalnum() for character in text])
    characters = shares * ((words["start"][:, None] <= positions) & (positions < words["end"][:, None]))
    tokens = np.zeros((len(shares), len(by_token)))
    tokens[tuple(graph.edges[schema.TOKEN_IN_WORD][::-1])] = 1
    tokens *= shares
    is_read = characters.any(axis=0)
    of_characters = characters / (characters.sum(axis=0) + ~is_read) @ by_character
    return of_characters + tokens / tokens.sum(axis=0) @ by_token, by_character[~is_read].sum(axis=0)


def _words(sheet: FaqIndex, typed: str, graphs: TextGraphs, side: str, row: int = 0) -> list[dict[str, Any]]:
    """With spans that slice the text as typed, which the corrections may have respelt."""
    reading, is_own = sheet.encoder.model.corrections.read(typed), graphs.owner(schema.WORD) == row
    spans = map(
        reading.typed_span, *(graphs.nodes[schema.WORD][end][is_own].tolist() for end in ("start", "end"))
    )
    return [{"side": side, "text": typed[start:end], "start": start, "end": end} for start, end in spans]


def _leads(winner: dict[str, Any], other: dict[str, Any]) -> list[dict[str, Any]]:
    """The query's words that count most for the winner against another entry."""
    leads: dict[str, float] = {}
    for ours, theirs in zip(winner["words"], other["words"], strict=False):
        if ours["side"] == "query" and any(map(str.isalnum, ours["text"])):
            leads[ours["text"]] = leads.get(ours["text"], 0) + ours["term"] - theirs["term"]
    ranked = sorted(leads.items(), key=lambda item: -item[1])[:_LEADING_WORDS]
    return [{"text": text, "lead": lead} for text, lead in ranked if lead >= _LEAST_LEAD]
