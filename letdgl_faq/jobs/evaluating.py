"""How well an FAQ answers queries whose right answers are known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from letdgl.errors import LetdglError
from letdgl.progress import progress
from letdgl.text.ngrams import CharNgrams
from letdgl.text.normalise import normalise
from letdgl_faq.index.open_index import Index
from letdgl_faq.results import SUGGEST, Answer
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.sheets.queries import LabelledQuery, right_entries

_QUERIES_AT_A_TIME = 512
_RANKED = 5
_CONFUSED_PAIRS = 10


@dataclass(frozen=True)
class Picks:
    """For each query: whether it has an answer, whether its best entry is right, and that entry's score."""

    has_answer: np.ndarray
    is_right: np.ndarray
    scores: np.ndarray

    def figures(self) -> dict[str, float | None]:
        from sklearn.metrics import roc_auc_score

        has_both = 0 < self.has_answer.sum() < len(self.has_answer)
        auc = float(roc_auc_score(self.has_answer, self.scores)) if has_both else None
        return {"top_1": _mean(self.is_right[self.has_answer]), "abstain_auc": auc}

    def curve(self) -> list[tuple[float, float]]:
        """Gives the share answered and the precision, for each threshold from the highest down."""
        order = np.argsort(-self.scores, kind="stable")
        counts = np.flatnonzero(np.diff(self.scores[order], append=-np.inf)) + 1
        precisions = np.cumsum(self.is_right[order])[counts - 1] / counts
        return list(zip((counts / len(order)).tolist(), precisions.tolist(), strict=True))


@dataclass(frozen=True)
class Measured:
    figures: dict[str, Any]  # what `faq eval --json` prints
    ours: Picks
    tfidf: Picks


def measure(faq: Index, queries: Sequence[LabelledQuery], against: Index | None = None) -> Measured:
    if not faq.contents.entries:
        raise LetdglError(f"{faq.folder} has no entries yet.")
    texts, entries = [query.text for query in queries], list(faq.contents.entries.values())
    others = list(against.contents.entries.values()) if against else []
    both, has_answer = entries + others, np.array([query.answer is not None for query in queries])
    # An edit may change an entry's answer or its question, and the other still tells which it is.
    named = [[both[index] for index in sorted(each)] for each in right_entries(queries, both)]
    right = _same_entries(named, entries) if against else right_entries(queries, entries)
    given = _ask(faq, texts)
    ours, tfidf = _picks(given, right, has_answer), tfidf_picks(entries, texts, right, has_answer)
    is_answered, is_good = np.array([each["is_match"] for each in given]), _is_good(given, ours)
    is_suggested = np.array([each["verdict"] == SUGGEST for each in given])
    offered = [{result["entry"] for result in each["suggestions"]} for each in given]
    is_offered = np.array([bool(each & own) for each, own in zip(offered, right, strict=True)])
    surest_first = np.argsort(-ours.scores, kind="stable")
    misses = [_miss(given[row], right[row], named[row]) for row in surest_first if not is_good[row]]
    taken_for = ((miss["right"], miss["best"]) for miss in misses if miss["rank"] != 1)
    confused = Counter(filter(all, taken_for)).most_common(_CONFUSED_PAIRS)
    figures = {"queries": len(queries), "answerable": int(has_answer.sum())} | ours.figures()
    figures |= {
        "threshold": faq.contents.threshold,
        "answered": _mean(is_answered),
        "precision": _mean(ours.is_right[is_answered]),
        "wrong": _mean(is_answered & ~ours.is_right),
        "suggested": _mean(is_suggested),
        "suggestion_precision": _mean(is_offered[is_suggested]),
        "helped": _mean((is_offered | (is_answered & ours.is_right))[has_answer]),
    }
    most_similar = np.argsort(-tfidf.scores, kind="stable")[: is_answered.sum()]
    result: dict[str, Any] = figures | {
        "tfidf": tfidf.figures() | {"precision": _mean(tfidf.is_right[most_similar])},
        "confused": [{"right": a, "best": b, "queries": n} for (a, b), n in confused],
        "misses": misses,
    }
    if against:
        before = _ask(against, texts)
        theirs = _picks(before, _same_entries(named, others), has_answer)
        was_good = _is_good(before, theirs)
        changes = {"mended": is_good & ~was_good, "broken": was_good & ~is_good}
        result["against"] = theirs.figures() | {
            name: [
                {"query": texts[row], "before": _said(before[row]), "now": _said(given[row])}
                for row in np.flatnonzero(rows)
            ]
            for name, rows in changes.items()
        }
    return Measured(result, ours, tfidf)


def tfidf_picks(
    entries: Sequence[FaqEntry], texts: Sequence[str], right: Sequence[set[int]], has_answer: np.ndarray
) -> Picks:
    """The baseline picks the nearest wording by TF-IDF over characters and pairs of characters."""
    owners, wordings = zip(
        *((i, wording) for i, entry in enumerate(entries) for wording in entry.wordings), strict=True
    )
    tfidf, nearest, scores = CharNgrams(list(map(normalise, wordings))), [], []
    for start in range(0, len(texts), _QUERIES_AT_A_TIME):
        similarity = tfidf.cosines(list(map(normalise, texts[start : start + _QUERIES_AT_A_TIME])))
        nearest += similarity.argmax(axis=1).tolist()
        scores += similarity.max(axis=1).tolist()
    is_right = [owners[row] in own for row, own in zip(nearest, right, strict=True)]
    return Picks(has_answer, np.array(is_right), np.array(scores))


def _ask(faq: Index, texts: Sequence[str]) -> list[Answer]:
    given: list[Answer] = []
    with progress("Asking", len(texts), unit="queries") as advance:
        for start in range(0, len(texts), _QUERIES_AT_A_TIME):
            given += faq.snapshot.ask(texts[start : start + _QUERIES_AT_A_TIME], _RANKED, reasons=True)
            advance(len(given) - start)
    return given


def _same_entries(named: list[list[FaqEntry]], entries: Sequence[FaqEntry]) -> list[set[int]]:
    by_answer = {entry.answer: index for index, entry in enumerate(entries) if entry.answer}
    by_question = {entry.wordings[0]: index for index, entry in enumerate(entries)}
    by_id = {entry.id: index for index, entry in enumerate(entries)}

    def position(entry: FaqEntry) -> int | None:
        return by_id.get(entry.id, by_answer.get(entry.answer or "", by_question.get(entry.wordings[0])))

    return [{index for index in map(position, each) if index is not None} for each in named]


def _picks(given: list[Answer], right: Sequence[set[int]], has_answer: np.ndarray) -> Picks:
    best: list[Any] = [next(iter(each["results"]), {"entry": None, "score": 0.0}) for each in given]
    is_right = [each["entry"] in own for each, own in zip(best, right, strict=True)]
    return Picks(has_answer, np.array(is_right), np.array([each["score"] for each in best]))


def _is_good(given: list[Answer], picks: Picks) -> np.ndarray:
    """Tells for each query whether it was answered rightly, or rightly not answered."""
    return np.where([each["is_match"] for each in given], picks.is_right, ~picks.has_answer)


def _miss(answer: Answer, right: set[int], named: list[FaqEntry]) -> dict[str, Any]:
    """Describes a miss, with the words that held the right entry back or spoke for the wrong one."""
    results = answer["results"]
    rank = next((rank for rank, each in enumerate(results, 1) if each["entry"] in right), None)
    best: Any = results[0] if results else {"question": None, "wording": None, "score": None, "words": []}
    if rank and rank > 1:
        words = [word["text"] for word in results[rank - 1]["behind_on"]]
    elif rank and answer["difference"]:
        words = [word for word in answer["difference"].values() if word]
    else:
        sign = -1 if rank else 1
        blamed = sorted(best["words"], key=lambda word: -sign * word["term"])
        words = [word["text"] for word in blamed if sign * word["term"] > 0]
    return {
        "query": answer["query"],
        "is_answered": answer["is_match"],
        "verdict": answer["verdict"],
        "right": named[0].wordings[0] if named else None,
        "rank": rank,
        "best": best["question"],
        "wording": best["wording"],
        "score": best["score"],
        "words": [word for word in dict.fromkeys(words) if any(map(str.isalnum, word))][:3],
    }


def _said(answer: Answer) -> str | None:
    return answer["results"][0]["question"] if answer["is_match"] else None


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
