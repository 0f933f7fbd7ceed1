"""The replies to queries. They hold the keeper's own texts and the query's, and never another message."""

from collections.abc import Sequence
from typing import Any

from letdgl.faq.encoding import Reading
from letdgl.faq.index import FaqIndex
from letdgl.faq.reasons import Query, typed_words, with_reasons
from letdgl.faq.scoring.deciding import CAUSES, Decision, Scored, decide, of_several
from letdgl.faq.scoring.questions import questions_in
from letdgl.faq.scoring.ranking import rank
from letdgl.faq.scoring.verdict import ANSWER, NONE

Answer = dict[str, Any]
"""What `faq ask --json` prints."""
_QUERIES_AT_A_TIME = 256


def answers(
    index: FaqIndex, queries: Sequence[str], *, threshold: float, top: int, reasons: bool
) -> list[Answer]:
    # In order of length, so that the encoder's batches hold little padding.
    order, replies = sorted(range(len(queries)), key=lambda row: len(queries[row])), dict[int, Answer]()
    for start in range(0, len(order), _QUERIES_AT_A_TIME):
        rows = order[start : start + _QUERIES_AT_A_TIME]
        decided = _decided(index, [queries[row] for row in rows], threshold, top)
        for row in rows:
            decision, read = decided.get(queries[row], (Decision(NONE, "no_text", []), {}))
            results = [_result(index, each) for each in decision.results[:top]]
            if reasons:
                results = with_reasons(index, results, decision.results, read)
            replies[row] = _reply(index, queries[row], decision, read, results, threshold)
    return [replies[row] for row in range(len(queries))]


def _decided(
    index: FaqIndex, queries: Sequence[str], threshold: float, top: int
) -> dict[str, tuple[Decision, dict[str, Query]]]:
    """Each readable query's decision, and its whole and its questions by how they are read."""
    encoder, readings, respelt = index.encoder, dict[str, list[Reading]](), set[str]()
    for query in filter(encoder.is_readable, dict.fromkeys(queries)):
        whole = plain = encoder.read(query)
        if not index.is_known(plain.text):
            whole = encoder.read(query, index.homophones)
        readings[query] = [whole, *(each for each in questions_in(whole) if encoder.is_readable(each.text))]
        respelt |= {query} if whole.text != plain.text else set()
    # A slip of the keyboard is only a guess at what was meant, so such a query is no exact hit.
    asked = list(
        dict.fromkeys((each.text, query in respelt) for query in readings for each in readings[query])
    )
    if not asked:
        return {}
    texts = [text for text, _ in asked]
    tokens = dict(zip(texts, encoder.token_states(texts), strict=True))
    encoded = [encoder.encoded(text, tokens[text]) for text in texts]
    encoded = [
        each._replace(key=f"{each.key}\n") if is_guess else each
        for each, (_, is_guess) in zip(encoded, asked, strict=True)
    ]
    decisions = dict(zip(asked, decide(index, rank(index, encoded, top), threshold), strict=True))
    found = {}
    for query, own in readings.items():
        decision, *parts = (decisions[each.text, query in respelt] for each in own)
        read = {each.text: Query(query, each, tokens[each.text]) for each in own}
        found[query] = of_several(index, decision, parts, threshold), read
    return found


def _result(index: FaqIndex, scored: Scored) -> dict[str, Any]:
    candidate = scored.candidate
    entry = index.entries[candidate.entry]
    return {
        "entry": candidate.entry,
        "question": entry.wordings[0],
        "wording": index.typed[candidate.row],
        "answer": entry.answer,
        "extra": dict(entry.extra),
        "score": scored.score,
        "is_exact": candidate.is_exact,
    }


def _reply(
    index: FaqIndex,
    query: str,
    decision: Decision,
    read: dict[str, Query],
    results: list[dict[str, Any]],
    threshold: float,
) -> Answer:
    difference = None
    if decision.cause in ("differs", "added", "missing"):
        difference = typed_words(index, decision.results[0], read)
    return {
        "query": query,
        "verdict": decision.verdict,
        "is_match": decision.verdict == ANSWER,
        "answer": results[0]["answer"] if decision.verdict == ANSWER else None,
        "suggestions": [results[position] for position in decision.suggested if position < len(results)],
        "reason": CAUSES[decision.cause].format_map(difference or {}),
        "cause": decision.cause,
        "difference": difference,
        "threshold": threshold,
        "results": results,
    }
