"""Scoring a user's table, and answering from a user's FAQ list."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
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
from letdgl.tables.pairs import PairFile, read_pairs
from letdgl.tables.queries import Query
from letdgl.tables.reading import ReadOptions
from letdgl.tables.texts import TextFile
from letdgl.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)


def read_rows(source: Path, options: ReadOptions, tokenizer: Tokenizer) -> PairFile:
    """A pair file's table, or a cache's pairs as one."""
    if not source.is_dir():
        return read_pairs(source, options, has_token=tokenizer.has_token, labels=False)
    pairs = [pair._replace(row=row) for row, pair in enumerate(Cache(source).pairs())]
    return PairFile(pairs, 0, ["text_a", "text_b", "label"], [list(pair[:3]) for pair in pairs])


def scored_table(matcher: Matcher, file: PairFile) -> tuple[list[str], list[list[Cell]]]:
    """The user's table with two more columns, which stay empty in skipped rows."""
    scores = matcher.predict([(pair.a, pair.b) for pair in file.pairs], show_progress_bar=True)
    results: dict[int | None, list[Cell]] = {
        pair.row: [round(score, 6), int(score >= matcher.threshold)]
        for pair, score in zip(file.pairs, scores.tolist(), strict=True)
    }
    header = [*file.header, *distinct_names([*file.header, "score", "prediction"])[-2:]]
    return header, [[*cells, *results.get(row, [None, None])] for row, cells in enumerate(file.rows)]


def grouped_table(matcher: Matcher, file: TextFile) -> tuple[list[str], list[list[Cell]]]:
    """The rows that have duplicates, group after group, each behind its group and its place in the list."""
    groups = matcher.duplicates(file.texts, show_progress_bar=True)
    log.info("%d of %d texts fall into %d groups.", sum(map(len, groups)), len(file.texts), len(groups))
    rows: list[list[Cell]] = [
        [number, file.text_rows[index] + 1, *file.rows[file.text_rows[index]]]
        for number, group in enumerate(groups, 1)
        for index in group
    ]
    return [*distinct_names([*file.header, "group", "row"])[-2:], *file.header], rows


@dataclass(frozen=True)
class RankedList:
    """A list whose rows are ranked, each by the best of its wordings."""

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

    def measure(self, queries: Sequence[Query], right_entries: Sequence[set[int]]) -> dict[str, Any]:
        """A query with no right entry counts only towards `queries` and `no_match`."""
        if not any(right_entries):
            raise LetdglError("No query has a right answer, so there is no ranking to measure.")
        shortlist = min(self.shortlist, len(self._wordings))
        reciprocal_ranks, is_unmatched = [], []
        with progress("Ranking", len(queries) * shortlist) as advance:
            for query, right in zip(queries, right_entries, strict=True):
                hits = self._rank(query.text, shortlist)
                if right:
                    ranks = (rank for rank, hit in enumerate(hits, 1) if hit["corpus_id"] in right)
                    reciprocal_ranks.append(1 / next(ranks, np.inf))
                is_unmatched.append(hits[0]["score"] < self.matcher.threshold)
                advance(shortlist)
        return {
            "queries": len(queries),
            "top_1": float(np.mean(np.equal(reciprocal_ranks, 1))),
            "mrr": float(np.mean(reciprocal_ranks)),
            "shortlist": shortlist,
            "shortlist_recall": float(np.mean(np.greater(reciprocal_ranks, 0))),
            "no_match": float(np.mean(is_unmatched)),
        }

    @cached_property
    def _wordings(self) -> list[tuple[int, str]]:
        """Every wording, after its entry's index."""
        return [(index, wording) for index, entry in enumerate(self.entries) for wording in entry.wordings]

    def _rank(self, query: str, shortlist: int) -> list[dict[str, Any]]:
        best: dict[int, dict[str, Any]] = {}
        for hit in self.matcher.rank(query, [wording for _, wording in self._wordings], shortlist=shortlist):
            index, wording = self._wordings[hit["corpus_id"]]
            best.setdefault(
                index, hit | {"corpus_id": index, "text": self.entries[index].text, "wording": wording}
            )
        return list(best.values())
