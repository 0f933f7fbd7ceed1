"""The FAQ sheets that the benchmarks share, and a keeper's decisions, played from a log's labels."""

import csv
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from letdgl import Faq

ROUNDS = 4
_LEAST_PRECISION, _MOST_WRONG = 0.87, 0.02


@dataclass(frozen=True)
class Case:
    name: str
    folder: Path
    has_one_wording: bool = False
    """Whether each entry keeps its first wording only."""

    @property
    def sheet(self) -> pd.DataFrame:
        sheet = read(self.folder / "faq.tsv")
        return sheet.drop_duplicates("answer") if self.has_one_wording else sheet

    @property
    def queries(self) -> pd.DataFrame:
        return read(self.folder / "queries.tsv")[["query", "answer"]]

    @property
    def log(self) -> pd.DataFrame:
        return read(self.folder / "log.tsv")

    @property
    def has_log(self) -> bool:
        return (self.folder / "log.tsv").exists()

    def built(self, work: Path, *, with_log: bool = False) -> Faq:
        shutil.rmtree(work / "index", ignore_errors=True)
        return Faq.build(
            self.sheet, work / "index", log=self.log[["query"]] if with_log else None, lexicon="none"
        )

    def decided(self, texts: list[str]) -> list[tuple[str, str | None]]:
        truth, known = (
            dict(zip(self.log["query"].str.strip(), self.log["answer"], strict=True)),
            set(self.sheet["answer"]),
        )
        return [(text, truth[text] if truth[text] in known else None) for text in texts]

    def round_sizes(self) -> list[int]:
        """They add up to two decisions an entry."""
        size = self.sheet["answer"].nunique()
        return [(size + number % 2) // 2 for number in range(ROUNDS)]

    def taught(self, work: Path) -> Iterator[Faq]:
        """With the log, and then after each round of review."""
        yield (faq := self.built(work, with_log=True))
        for size in self.round_sizes() if self.has_one_wording else ():
            faq.learn(self.decided([message["text"] for message in faq.review(size)]))
            faq.save()
            yield faq


def cases(data: Path, bank: Path) -> list[Case]:
    return [
        Case("Shop, 8", data / "faq"),
        Case("Shop, 1", data / "faq", has_one_wording=True),
        Case("Voice, 8", data / "faq-voice"),
        Case("Voice, 1", data / "faq-voice", has_one_wording=True),
        Case("Legal", data / "faq-legal"),
        Case("Medical", data / "faq-medical"),
        Case("Bank", bank),
    ]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, quoting=csv.QUOTE_NONE)


def is_safe(precision: float | None, wrong: float) -> bool:
    return wrong <= _MOST_WRONG or (precision or 0) >= _LEAST_PRECISION
