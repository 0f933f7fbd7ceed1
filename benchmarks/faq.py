"""python -m benchmarks.faq DATA WORK: the FAQ index beside its baselines, and what each part adds."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from unittest import mock

import numpy as np
import pandas as pd
import typer
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.experiments.tables import markdown
from letdgl import Faq
from letdgl.config import DEFAULT_ENCODER
from letdgl.faq.encoding import TextEncoder
from letdgl.faq.evaluation import Picks, measure
from letdgl.graph import schema
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.runtime.saved import open_saved
from letdgl.tables.faq import FaqEntry, read_faq
from letdgl.tables.queries import read_queries, right_entries

_HALVES = {"dev": slice(0, None, 2), "test": slice(1, None, 2), "all": slice(None)}


def baselines(entries: list[FaqEntry], queries: list[str], run: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each gives (queries, entries)."""
    owners = np.array([index for index, entry in enumerate(entries) for _ in entry.wordings])
    texts, n = [wording for entry in entries for wording in entry.wordings] + queries, len(owners)
    model = open_saved(run).scorer("auto", "auto")
    assert isinstance(model, BiEncoder)
    graphs = TextEncoder(model).read(texts).graphs
    vectors = normalize(np.stack([states.vector for states in graphs.states]))
    tfidf = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit(texts[:n]).transform(texts)
    bags = sparse.csr_array(
        (
            np.ones(graphs.size(schema.SEMEME)),
            (graphs.owner(schema.SEMEME), graphs.nodes[schema.SEMEME]["id"]),
        )
    )
    by_vector, by_tfidf = vectors[n:] @ vectors[:n].T, (tfidf[n:] @ tfidf[:n].T).toarray()

    def best(similarity: np.ndarray, count: int) -> np.ndarray:
        return np.stack(
            [
                np.sort(similarity[:, owners == entry])[:, -count:].mean(axis=1)
                for entry in range(len(entries))
            ],
            axis=1,
        )

    def joined(*parts: Any) -> Any:
        return sparse.hstack([sparse.csr_matrix(part) for part in parts]).tocsr()

    def svm(features: Any) -> np.ndarray:
        return LinearSVC().fit(features[:n], owners).decision_function(features[n:])

    def ridge(features: Any) -> np.ndarray:
        return KernelRidge(alpha=0.5).fit(features[:n], np.eye(len(entries))[owners]).predict(features[n:])

    yield "Nearest wording, by the encoder's cosine", best(by_vector, 1)
    yield "Nearest wording, by TF-IDF", best(by_tfidf, 1)
    yield "The mean of both, over the best three wordings", best(by_vector + by_tfidf, 3)
    yield "A linear SVM on TF-IDF", svm(tfidf)
    yield "The same, with the encoder's vector", svm(joined(tfidf, vectors))
    yield (
        "Kernel ridge on TF-IDF, the vector and sememes",
        ridge(joined(tfidf, vectors, 0.5 * TfidfTransformer().fit_transform(bags))),
    )
    sixth = _bert_means(texts, layer=6)
    yield (
        "Kernel ridge on TF-IDF and BERT's sixth layer",
        ridge(joined(tfidf, normalize(sixth - sixth[:n].mean(axis=0)))),
    )


def _bert_means(texts: list[str], layer: int) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = (
        AutoTokenizer.from_pretrained(DEFAULT_ENCODER),
        AutoModel.from_pretrained(DEFAULT_ENCODER, num_hidden_layers=layer),
    )
    means, order = np.zeros((len(texts), model.config.hidden_size)), np.argsort([len(text) for text in texts])
    for rows in np.array_split(order, len(texts) // 32):
        batch = tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
        with torch.no_grad():
            mask = batch["attention_mask"].unsqueeze(-1)
            means[rows] = ((model(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)).numpy()
    return means


def _row(name: str, picks: Picks, threshold: float | None = None) -> list[str]:
    halves = [
        Picks(picks.has_answer[half], picks.is_right[half], picks.scores[half]) for half in _HALVES.values()
    ]
    figures = [each.figures() for each in halves]
    most = max((share for share, precision in picks.curve() if precision >= 0.9), default=0)
    given = picks.is_right[picks.scores >= (threshold or np.inf)]
    return [
        name,
        " / ".join(f"{100 * (each['top_1'] or 0):.1f}" for each in figures),
        " / ".join(f"{each['abstain_auc']:.3f}" for each in figures),
        f"{100 * most:.0f}",
        f"{100 * len(given) / len(picks.scores):.0f}, {100 * given.mean():.0f}" if len(given) else "",
    ]


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds faq/ and hownet/.")], work: Path
) -> None:
    sheet, lexicon = data / "faq" / "faq.tsv", data / "hownet" / "word_senses.jsonl"
    entries, queries = read_faq(sheet), read_queries(data / "faq" / "queries.tsv")
    right = right_entries(queries, entries)
    rows = [
        [
            "Method",
            "Top-1: dev / test / all",
            "Abstain AUC",
            "Answered at precision 90",
            "Answered, precision at its own threshold",
        ]
    ]

    def ours(name: str, faq: Any = sheet, out: str = "index", **flags: Any) -> None:
        built = Faq.build(faq, work / out, lexicon=lexicon, **flags)
        rows.append(_row(name, measure(built, queries).ours, built.threshold))

    ours("letdgl")
    ours("with --no-learn", learn=False)
    for name, constant, value in (
        ("without the aligned score", "candidates._ALIGNED_FLOOR", np.inf),
        ("without the encoder's part of the similarity", "similarity._CHARACTER_SHARE", 1.0),
        ("without the characters' part", "similarity._CHARACTER_SHARE", 0.0),
        ("fitted to 200 neighbours, as large sheets are", "evidence._WHOLE_SHEET", 0),
    ):
        with mock.patch(f"letdgl.faq.{constant}", value):
            ours(name)
    ours("with three segmenters", out="three", segmenters=["jieba", "pkuseg", "thulac"])
    firsts = pd.DataFrame(
        [(entry.wordings[0], entry.answer) for entry in entries], columns=["question", "answer"]
    )
    ours("with each entry's first wording only", firsts)
    rows.append(_row("TF-IDF on those", measure(Faq.load(work / "index"), queries).tfidf))
    for name, scores in baselines(
        entries, [query.text for query in queries], next((work / "index").glob("model-*"))
    ):
        is_right = np.array([best in own for best, own in zip(scores.argmax(axis=1), right, strict=True)])
        rows.append(_row(name, Picks(np.array(list(map(bool, right))), is_right, scores.max(axis=1))))
    print(markdown(rows))


os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
typer.run(main)
