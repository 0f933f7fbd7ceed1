"""Scoring a user's table, and ranking a user's list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from letdgl.cache.folder import Cache
from letdgl.matching.matcher import Matcher
from letdgl.tables.faq_rows import FaqRow
from letdgl.tables.formats.cells import Cell
from letdgl.tables.formats.column_names import distinct_names
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import PairFile, read_pairs
from letdgl.text.tokenizer import Tokenizer


def read_rows(source: Path, options: ReadOptions, tokenizer: Tokenizer) -> PairFile:
    """A pair file's table, or a cache's pairs as one."""
    if not source.is_dir():
        return read_pairs(source, options, has_token=tokenizer.has_token, labels=False)
    pairs = [pair._replace(row=row) for row, pair in enumerate(Cache(source).pairs())]
    return PairFile(pairs, 0, ["text_a", "text_b", "label"], [list(pair[:3]) for pair in pairs])


def scored_table(matcher: Matcher, file: PairFile) -> tuple[list[str], list[list[Cell]]]:
    """The user's table with two more columns, and a third if a pair was cut. Skipped rows have them empty."""
    scores, cuts = matcher.scores_and_cuts([pair[:2] for pair in file.pairs], show_progress_bar=True)
    added = ["score", "prediction", "truncated"][: 3 if cuts.any() else 2]
    results: dict[int | None, list[Cell]] = {
        pair.row: [round(score, 6), int(score >= matcher.threshold), int(is_cut)]
        for pair, score, is_cut in zip(file.pairs, scores.tolist(), cuts, strict=True)
    }
    header = [*file.header, *distinct_names([*file.header, *added])[-len(added) :]]
    rows = enumerate(file.rows)
    return header, [[*cells, *results.get(row, [None] * 3)[: len(added)]] for row, cells in rows]


@dataclass(frozen=True)
class RankedList:
    """A list whose rows are ranked, each by the best of its wordings."""

    matcher: Matcher
    entries: Sequence[FaqRow]
    shortlist: int

    def answer(self, query: str, top: int) -> dict[str, Any]:
        hits = [
            hit
            | {
                "is_match": hit["score"] >= self.matcher.threshold,
                "extra": self.entries[hit["corpus_id"]].cells,
            }
            for hit in self._rank(query, max(self.shortlist, top))[:top]
        ]
        return {
            "query": query,
            "threshold": self.matcher.threshold,
            "is_match": hits[0]["is_match"],
            "results": hits,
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
                index, hit | {"corpus_id": index, "text": self.entries[index].wordings[0], "wording": wording}
            )
        return list(best.values())
