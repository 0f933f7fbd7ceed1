"""Reranking an FAQ's rows in each platform's shape, against its bare questions."""

import asyncio
import random
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.measuring import Setup, letdgl, report
from benchmarks.shapes import SHAPES
from letdgl.text.ngrams import CharNgrams
from letdgl_faq.sheets.entries import read_faq
from letdgl_faq.sheets.queries import read_queries
from letdgl_faq.web.rights import KeeperRights
from letdgl_faq.web.service import FaqService

_QUERIES, _OWN_QUESTIONS, _RETRIEVED = 300, 100, 10
Scores = Callable[[str, Sequence[int]], list[float]]
"""Of a query against these rows."""


def shop_index(setup: Setup) -> Path:
    """Built once, and kept."""
    if not (index := setup.work / "index-shop").exists():
        letdgl("faq", "build", setup.data / "faq" / "faq.tsv", "--lexicon", setup.lexicon, "--out", index)
    return index


def measure(setup: Setup) -> None:
    """A platform retrieves a few rows and has them reranked. Here characters choose those rows."""
    rows = [
        (text, each.answer) for each in read_faq(setup.data / "faq" / "faq.tsv") for text in each.wordings
    ]
    answered = [each for each in read_queries(setup.data / "faq" / "queries.tsv") if each.answer]
    queries, own = (
        random.Random(0).sample(answered, _QUERIES),
        random.Random(0).sample(range(len(rows)), _OWN_QUESTIONS),
    )
    cosines = CharNgrams([question for question, _ in rows]).cosines([each.text for each in queries])
    retrieved = np.argsort(-np.asarray(cosines), axis=1)[:, :_RETRIEVED]
    service = FaqService(shop_index(setup), KeeperRights(), None, words=None, device="cpu", precision="auto")
    stop = threading.Event()
    for lane in service.scheduler.lanes:
        threading.Thread(target=lane.work, args=(stop,), daemon=True).start()

    def top_1(score: Scores) -> float:
        best = [
            found[np.argmax(score(query.text, found))]
            for query, found in zip(queries, retrieved, strict=True)
        ]
        return 100 * float(
            np.mean([rows[row][1] == query.answer for row, query in zip(best, queries, strict=True)])
        )

    def in_shape(shape: str) -> Scores:
        documents = [shape.format(id=number, q=q, a=a) for number, (q, a) in enumerate(rows, 1)]
        return lambda query, found: asyncio.run(service.rerank(query, [documents[row] for row in found]))

    bare = top_1(lambda query, found: asyncio.run(service.score([(query, rows[row][0]) for row in found])))
    print(f"  top-1 on bare questions: {bare:.1f}")
    for name, shape in SHAPES.items():
        score = in_shape(shape)
        report(
            f"{name}: the least score of a row's own question",
            min(score(rows[row][0], [row])[0] for row in own),
            at_least=0.5,
        )
        report(f"{name}: points of top-1 lost", bare - top_1(score), at_most=3)
    stop.set()
