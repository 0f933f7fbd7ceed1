"""python -m benchmarks.faq DATA BANK WORK: the FAQ index on seven sheets, beside plain classifiers."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from scipy import sparse
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import LinearSVC

from benchmarks.measuring import markdown, report, seconds_of
from benchmarks.sheets import Case, cases, is_safe, read
from letdgl import Faq
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER
from letdgl.tables.pairs import read_pairs

_FIGURES = ("answered", "precision", "wrong", "suggestion_precision", "helped", "top_1")
_SMALL_TALK = (2000, 2400, 8000)


def baselines(case: Case, encoder: SentenceTransformer) -> Iterator[tuple[str, float]]:
    """Each one's top-1."""
    sheet, queries = case.sheet, case.queries.query("answer != ''")
    texts, n = [*sheet["question"], *queries["query"]], len(sheet)
    vectors = encoder.encode(texts, normalize_embeddings=True)
    tfidf = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit(texts[:n]).transform(texts)
    both, answers = sparse.hstack([tfidf, vectors]).tocsr(), pd.get_dummies(sheet["answer"])
    ridge = KernelRidge(alpha=0.5).fit(both[:n], answers.to_numpy(float))
    for name, picked in {
        "Cosine": sheet["answer"].to_numpy()[(vectors[n:] @ vectors[:n].T).argmax(axis=1)],
        "Linear SVM": LinearSVC().fit(both[:n], sheet["answer"]).predict(both[n:]),
        "Kernel ridge": answers.columns[ridge.predict(both[n:]).argmax(axis=1)],
    }.items():
        yield name, float(np.mean(picked == queries["answer"].to_numpy()))


def small_talk(case: Case, data: Path, work: Path) -> None:
    """One huge entry must not crowd out the others."""
    texts, top_1 = list(dict.fromkeys(pair.a for pair in read_pairs(data / "lcqmc" / "dev.tsv").pairs)), {}
    for size in (0, *_SMALL_TALK):
        sheet = pd.concat([case.sheet, pd.DataFrame({"question": texts[:size], "answer": "small talk"})])
        shutil.rmtree(work / "index", ignore_errors=True)
        seconds = seconds_of(lambda sheet=sheet: Faq.build(sheet, work / "index", lexicon="none"))  # type: ignore[misc]
        top_1[size] = 100 * Faq.load(work / "index").eval(case.queries)["top_1"]
        print(f"  {len(sheet):,} wordings: top-1 {top_1[size]:.1f}, built in {seconds:.0f} s")
    report("top-1 lost to small talk", top_1[0] - min(top_1.values()), at_most=3)


def main(data: Path, bank: Path, work: Path) -> None:
    encoder, rows, unsafe = SentenceTransformer(DEFAULT_SENTENCE_ENCODER, device="cpu"), {}, 0
    for case in (all_cases := cases(data, bank)):
        figures = (faq := case.built(work)).eval(case.queries)
        rows[case.name] = {name: figures[name] for name in _FIGURES} | dict(baselines(case, encoder))
        unsafe += not is_safe(figures["precision"], figures["wrong"])
    table = 100 * pd.DataFrame(rows).T
    table.loc["Mean"] = mean = table.mean()
    print(
        markdown(
            [
                ["", *table.columns],
                *([name, *(f"{each:.1f}" for each in row)] for name, *row in table.itertuples()),
            ]
        )
    )
    report("sheets with too many wrong answers", unsafe, at_most=0)
    for name, least in (("helped", 80), ("suggestion_precision", 55)):
        report(f"the mean of {name}", mean[name], at_least=least)
    near = read(bank / "queries.tsv").query("kind == 'uncovered_near'")["query"].tolist()
    report("the bank's near misses answered", sum(each["is_match"] for each in faq.ask_many(near)), at_most=3)
    small_talk(all_cases[0], data, work)


if __name__ == "__main__":
    typer.run(main)
