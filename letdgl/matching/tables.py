"""Scoring a user's table, and answering from a user's FAQ list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from letdgl.cache.folder import Cache
from letdgl.errors import LetdglError
from letdgl.matching.matcher import Matcher
from letdgl.progress import progress
from letdgl.tables.cells import Cell
from letdgl.tables.column_names import distinct_names
from letdgl.tables.entries import Entry
from letdgl.tables.pairs import Pair, PairFile, read_pairs
from letdgl.tables.reading import ReadOptions
from letdgl.text.normalise import normalise
from letdgl.text.tokenizer import Tokenizer


def read_rows(source: Path, options: ReadOptions, tokenizer: Tokenizer) -> PairFile:
    """A pair file's table, or a cache's pairs as one."""
    if not source.is_dir():
        return read_pairs(source, options, has_token=tokenizer.has_token, labels=False)
    pairs = [pair._replace(row=row) for row, pair in enumerate(Cache(source).pairs())]
    return PairFile(pairs, 0, ["text_a", "text_b", "label"], [list(pair[:3]) for pair in pairs])


def read_queries(path: Path, options: ReadOptions, tokenizer: Tokenizer) -> list[Pair]:
    """Queries with their right answers. --columns and --sheet are the FAQ list's, not this file's."""
    options = replace(options, columns=None, sheet=None)
    pairs = read_pairs(path, options, has_token=tokenizer.has_token).pairs
    if any(pair.label == 0 for pair in pairs):
        raise LetdglError(
            f"{path} has pairs labelled 0. --answers takes each query with its right answer only."
        )
    return pairs


def scored_table(matcher: Matcher, file: PairFile) -> tuple[list[str], list[list[Cell]]]:
    """The user's table with two more columns, which stay empty in skipped rows."""
    scores = matcher.predict([(pair.a, pair.b) for pair in file.pairs], show_progress_bar=True)
    results: dict[int | None, list[Cell]] = {
        pair.row: [round(score, 6), int(score >= matcher.threshold)]
        for pair, score in zip(file.pairs, scores.tolist(), strict=True)
    }
    header = [*file.header, *distinct_names([*file.header, "score", "prediction"])[-2:]]
    return header, [[*cells, *results.get(row, [None, None])] for row, cells in enumerate(file.rows)]


@dataclass(frozen=True)
class Faq:
    matcher: Matcher
    entries: Sequence[Entry]
    shortlist: int

    def answer(self, query: str, top: int) -> dict[str, Any]:
        hits = [
            hit
            | {
                "is_match": hit["score"] >= self.matcher.threshold,
                "extra": self.entries[hit["corpus_id"]].extra,
            }
            for hit in self._rank(query, max(self.shortlist, top))[:top]
        ]
        return {
            "query": query,
            "threshold": self.matcher.threshold,
            "is_match": hits[0]["is_match"],
            "results": hits,
        }

    def measure(self, queries: Sequence[Pair]) -> dict[str, Any]:
        """Each pair is a query and its right answer: an entry's text, or the value of another column."""
        right_entries = self._right_entries(queries)
        reciprocal_ranks, is_unmatched = [], []
        with progress("Ranking", len(queries) * min(self.shortlist, len(self.entries))) as advance:
            for query, right in zip(queries, right_entries, strict=True):
                hits = self._rank(query.a, self.shortlist)
                ranks = (rank for rank, hit in enumerate(hits, 1) if hit["corpus_id"] in right)
                reciprocal_ranks.append(1 / next(ranks, np.inf))
                is_unmatched.append(hits[0]["score"] < self.matcher.threshold)
                advance(len(hits))
        return {
            "queries": len(queries),
            "top_1": float(np.mean(np.equal(reciprocal_ranks, 1))),
            "mrr": float(np.mean(reciprocal_ranks)),
            "shortlist": min(self.shortlist, len(self.entries)),
            "shortlist_recall": float(np.mean(np.greater(reciprocal_ranks, 0))),
            "no_match": float(np.mean(is_unmatched)),
        }

    def _rank(self, query: str, shortlist: int) -> list[dict[str, Any]]:
        texts = [entry.text for entry in self.entries]
        return self.matcher.rank(query, texts, return_documents=True, shortlist=shortlist)

    def _right_entries(self, queries: Sequence[Pair]) -> list[set[int]]:
        by_text: dict[str, set[int]] = {}
        by_extra: dict[str, set[int]] = {}
        for index, entry in enumerate(self.entries):
            by_text.setdefault(_key(entry.text), set()).add(index)
            for value in entry.extra.values():
                by_extra.setdefault(_key(value), set()).add(index)
        known = by_extra | by_text
        for query in queries:
            if _key(query.b) not in known:
                raise LetdglError(
                    f"The right answer {query.b[:60]!r} of the query {query.a[:60]!r} is not in the FAQ "
                    "list. Give an entry's text, or the value of one of its other columns."
                )
        return [known[_key(query.b)] for query in queries]


def _key(text: str) -> str:
    return normalise(text).strip()
