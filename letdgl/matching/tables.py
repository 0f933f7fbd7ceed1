"""Scoring a user's table, and ranking a user's list."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from letdgl.cache.folder import Cache
from letdgl.matching.matcher import Matcher
from letdgl.tables.bad_rows import HasToken
from letdgl.tables.formats.cells import Cell, cell_text
from letdgl.tables.formats.column_names import distinct_names
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import PairFile, read_pairs
from letdgl.tables.texts import read_texts
from letdgl.text.tokenizer import Tokenizer


def read_rows(source: Path, options: ReadOptions, tokenizer: Tokenizer) -> PairFile:
    """Gives a pair file's table, or a cache's pairs as one."""
    if not source.is_dir():
        return read_pairs(source, options, has_token=tokenizer.has_token, labels=False)
    cache = Cache(source)
    pairs = [pair._replace(row=row) for row, pair in enumerate(cache.pairs())]
    rows = [[pair.a, pair.b, cache.task.as_written(pair.target)] for pair in pairs]
    return PairFile(pairs, ["text_a", "text_b", "label"], rows, cache.task)


def scored_table(matcher: Matcher, file: PairFile) -> tuple[list[str], list[list[Cell]]]:
    """Adds the task's columns to the table, and one if a pair was cut. Skipped rows leave them empty."""
    scores, cuts = matcher.scores_and_cuts([pair[:2] for pair in file.pairs], show_progress_bar=True)
    added = matcher.task.columns(scores, matcher.threshold)
    if cuts.any():
        added["truncated"] = cuts.astype(int).tolist()
    results: dict[int | None, list[Cell]] = {
        pair.row: [round(cell, 6) if isinstance(cell, float) else cell for cell in cells]
        for pair, *cells in zip(file.pairs, *added.values(), strict=True)
    }
    header = [*file.header, *distinct_names([*file.header, *added])[-len(added) :]]
    return header, [[*cells, *results.get(row, [None] * len(added))] for row, cells in enumerate(file.rows)]


class ListRow(NamedTuple):
    """A row to rank: one or more wordings of its text, and its other cells by their columns' names."""

    wordings: Sequence[str]
    cells: dict[str, str]


def read_list(source: Path, options: ReadOptions, has_token: HasToken) -> list[ListRow]:
    file = read_texts(source, options, has_token=has_token)
    others = [(at, name) for at, name in enumerate(file.header) if at != file.column]
    return [
        ListRow([text], {name: cell_text(file.rows[row][at]) for at, name in others})
        for text, row in zip(file.texts, file.text_rows, strict=True)
    ]


def ranked(matcher: Matcher, query: str, rows: Sequence[ListRow], top: int, shortlist: int) -> dict[str, Any]:
    """Ranks the rows, each by the best of its wordings, and gives the keys of `rank --json`."""
    owners, wordings = zip(*((at, text) for at, row in enumerate(rows) for text in row.wordings), strict=True)
    best: dict[int, dict[str, Any]] = {}
    for hit in matcher.rank(query, wordings, shortlist=max(shortlist, top)):
        at, wording = owners[hit["corpus_id"]], wordings[hit["corpus_id"]]
        hit |= {"corpus_id": at, "text": rows[at].wordings[0], "wording": wording}
        best.setdefault(at, hit | {"is_match": hit["score"] >= matcher.threshold, "extra": rows[at].cells})
    hits = list(best.values())[:top]
    return {"query": query, "threshold": matcher.threshold, "is_match": hits[0]["is_match"], "results": hits}
