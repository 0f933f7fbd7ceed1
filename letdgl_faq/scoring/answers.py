"""The replies to queries. They hold the keeper's own texts and the query's, and never another message."""

from collections.abc import Callable, Sequence

import numpy as np

from letdgl.text.editing import EditedText
from letdgl_faq.results import ANSWER, HAND_OFF, NONE, SUGGEST, SUGGESTIONS, Answer, Result, Suggestion
from letdgl_faq.scoring.judging import CAUSES, Judgement, ScoredEntry, judge, judge_several
from letdgl_faq.scoring.ranking import rank
from letdgl_faq.scoring.reasons import AskedText, typed_words, with_reasons
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.small_talk import is_about_a_person, small_talk
from letdgl_faq.scoring.words.questions import questions_in
from letdgl_faq.sheets.entries import FaqEntry

Among = Callable[[FaqEntry], bool] | None
_QUERIES_AT_A_TIME = 256


def answers(
    index: SearchIndex,
    queries: Sequence[str],
    *,
    threshold: float,
    top: int,
    reasons: bool,
    among: Among = None,
) -> list[Answer]:
    """With `among`, the FAQ answers as if it had only the entries that this accepts."""
    is_out = np.array([*(not among(each) for each in index.entries), False]) if among else None
    left_out = np.zeros(0, int) if is_out is None else np.flatnonzero(is_out[index.owners])
    # In order of length, so that the encoder's batches hold little padding.
    order, replies = sorted(range(len(queries)), key=lambda row: len(queries[row])), dict[int, Answer]()
    for start in range(0, len(order), _QUERIES_AT_A_TIME):
        rows = order[start : start + _QUERIES_AT_A_TIME]
        decided = _judged(index, [queries[row] for row in rows], threshold, top, left_out)
        for row in rows:
            judgement, read = decided.get(queries[row], (Judgement(NONE, "no_text", []), {}))
            shown = judgement.results[: max([top, *(position + 1 for position in judgement.suggested)])]
            results = [_result(index, each) for each in shown]
            if reasons:
                results = with_reasons(index, results, judgement.results, read)
            replies[row] = _reply(index, queries[row], judgement, read, results, threshold)
            replies[row]["results"] = results[:top]
    return [replies[row] for row in range(len(queries))]


def _judged(
    index: SearchIndex, queries: Sequence[str], threshold: float, top: int, left_out: np.ndarray
) -> dict[str, tuple[Judgement, dict[str, AskedText]]]:
    """Judges each readable query, and gives how it and each question in it were read."""
    encoder, readings, respelt = index.encoder, dict[str, list[EditedText]](), set[str]()
    for query in filter(encoder.is_readable, dict.fromkeys(queries)):
        whole = plain = encoder.read(query)
        if not index.is_known(plain.text):
            whole = encoder.mended(plain, index.homophones)
        readings[query] = [whole, *(each for each in questions_in(whole) if encoder.is_readable(each.text))]
        respelt |= {query} if whole.text != plain.text else set()
    # A slip of the keyboard is only a guess at what was meant, so such a query is no exact hit.
    asked = dict.fromkeys((each.text, query in respelt) for query in readings for each in readings[query])
    if not asked:
        return {}
    texts = [text for text, _ in asked]
    tokens = dict(zip(texts, encoder.token_states(texts), strict=True))
    encoded = [encoder.encoded(text, tokens[text]) for text in texts]
    rankings = rank(index, encoded, top, [left_out] * len(encoded), [is_guess for _, is_guess in asked])
    judgements = dict(zip(asked, judge(index, rankings, threshold), strict=True))
    found = {}
    for query, own in readings.items():
        judgement, *parts = (judgements[each.text, query in respelt] for each in own)
        read = {each.text: AskedText(query, each, tokens[each.text]) for each in own}
        judgement = judge_several(index, judgement, parts, threshold)
        # An entry of the keeper's own for such a message comes first.
        if judgement.verdict != ANSWER and (kind := small_talk(encoder.model.normalise(query))):
            offered = _about_a_person(index, judgement) if kind == HAND_OFF else []
            judgement = Judgement(SUGGEST if offered else NONE, kind, judgement.results, offered)
        found[query] = judgement, read
    return found


def _about_a_person(index: SearchIndex, judgement: Judgement) -> list[int]:
    candidates = enumerate(each.candidate for each in judgement.results[:SUGGESTIONS])
    return [
        at
        for at, each in candidates
        if index.can_answer(each.entry) and is_about_a_person(index.typed(each.row))
    ]


def suggestion(index: SearchIndex, position: int) -> Suggestion:
    entry, label = index.entries[position], index.labels[position]
    return Suggestion(
        entry=position, id=entry.id, question=entry.wordings[0], label=label, answer=entry.answer
    )


def _result(index: SearchIndex, scored: ScoredEntry) -> Result:
    candidate = scored.candidate
    entry = index.entries[candidate.entry]
    return {
        **suggestion(index, candidate.entry),
        "wording": index.typed(candidate.row),
        "extra": dict(entry.extra),
        "score": scored.score,
        "is_exact": candidate.is_exact,
    }


def _reply(
    index: SearchIndex,
    query: str,
    judgement: Judgement,
    read: dict[str, AskedText],
    results: list[Result],
    threshold: float,
) -> Answer:
    difference = None
    if judgement.cause in ("differs", "added", "missing"):
        difference = typed_words(index, judgement.results[0], read)
    return {
        "query": query,
        "verdict": judgement.verdict,
        "is_match": judgement.verdict == ANSWER,
        "answer": results[0]["answer"] if judgement.verdict == ANSWER else None,
        "suggestions": [results[position] for position in judgement.suggested],
        "reason": CAUSES[judgement.cause].format_map(difference or {}),
        "cause": judgement.cause,
        "difference": difference,
        "threshold": threshold,
        "results": results,
    }
