"""python -m benchmarks.learning DATA WORK PLOT: what a log and a few decisions teach an FAQ."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy import sparse
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.svm import LinearSVC

from benchmarks.measuring import report
from benchmarks.sheets import Case, is_safe
from letdgl import Faq
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER
from letdgl.tables.formats.reading import DEFAULT_OPTIONS
from letdgl_faq.index.open_index import Index
from letdgl_faq.learning.topics import topics_of_file

Choose = Callable[[Faq, list[str], int], list[str]]
# The folder, top-1 with no decision, top-1 and the abstain AUC after the rounds, the topics and their score.
_TARGETS = {"Shop": ("faq", 38, 69, 0.78, 100, 0.56), "Voice": ("faq-voice", 69, 87, 0.89, 28, 0.77)}


def _lowest(faq: Faq, undecided: list[str], count: int) -> list[str]:
    replies = faq.ask_many(undecided, 1, reasons=False)
    scores = [reply["results"][0]["score"] if reply["results"] else 1 for reply in replies]
    return [undecided[row] for row in np.argsort(scores, kind="stable")[:count]]


_CHOICES: dict[str, Choose] = {
    "faq review": lambda faq, _, count: [message["text"] for message in faq.review(count)],
    "Random choice": lambda _, undecided, count: (
        np.random.default_rng(0).permutation(undecided)[:count].tolist()
    ),
    "Lowest score first": _lowest,
}


def curves(case: Case, index: Path, vectors: dict[str, np.ndarray]) -> dict[str, list[dict]]:
    """Each way's figures before the first round and after each."""
    found: dict[str, list[dict]] = {}
    key = Index.load(index).snapshot.encoder.key
    for name, choose in _CHOICES.items():
        faq = Faq.load(index)
        found[name] = []
        for size in [0, *case.round_sizes()]:
            if size:
                known = {key(text) for text in faq.decisions}
                distinct = {key(text): text for text in case.log["query"].str.strip()}
                undecided = [
                    text for own, text in distinct.items() if own not in known and any(map(str.isalpha, text))
                ]
                faq.learn(case.decided(choose(faq, undecided, size)))
            found[name].append(faq.eval(case.queries))
            if name == "faq review":
                svm = _svm(case, case.decided(list(faq.decisions)), vectors)
                found.setdefault("Linear SVM, on review's decisions", []).append({"top_1": svm})
    return found


def _svm(case: Case, decisions: list[tuple[str, str | None]], vectors: dict[str, np.ndarray]) -> float:
    known = [*case.sheet.itertuples(index=False), *(each for each in decisions if each[1])]
    queries, n = case.queries.query("answer != ''"), len(known)
    texts = [*(text for text, _ in known), *queries["query"]]
    tfidf = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit(texts[:n]).transform(texts)
    features = sparse.hstack([tfidf, np.stack([vectors[text.strip()] for text in texts])]).tocsr()
    model = LinearSVC().fit(features[:n], [answer for _, answer in known])
    return float(model.score(features[n:], queries["answer"]))


def _topics(log: pd.DataFrame, count: int, vectors: dict[str, np.ndarray]) -> float:
    labels = np.full(len(log), -1)
    for number, topic in enumerate(topics_of_file(log[["query"]], DEFAULT_OPTIONS, count, None)):
        labels[topic["rows"]] = number
    k_means = KMeans(count, random_state=0).fit_predict(
        np.stack([vectors[text.strip()] for text in log["query"]])
    )
    # The messages that the FAQ does not cover have lost their intents, and are one class among all rows.
    for name, rows in (("all rows", log.index), ("the rows with an intent", log.index[log["answer"] != ""])):
        ours, theirs = (
            adjusted_mutual_info_score(log["answer"][rows], each[rows]) for each in (labels, k_means)
        )
        print(f"  Topics, on {name}: {ours:.3f}, and k-means on sentence vectors {theirs:.3f}")
    return ours


def main(data: Path, work: Path, plot: Path) -> None:
    encoder, figure = (
        SentenceTransformer(DEFAULT_SENTENCE_ENCODER, device="cpu"),
        Figure((8, 3), layout="tight"),
    )
    for axes, (name, targets) in zip(figure.subplots(1, 2), _TARGETS.items(), strict=True):
        folder, at_first, at_last, auc, n_topics, information = targets
        case, full = Case(name, data / folder, has_one_wording=True), Case(name, data / folder)
        texts = list(
            {text.strip() for text in (*case.sheet["question"], *case.log["query"], *case.queries["query"])}
        )
        vectors = dict(zip(texts, encoder.encode(texts, normalize_embeddings=True), strict=True))
        case.built(work, with_log=True)
        found = curves(case, work / "index", vectors)
        for way, figures in found.items():
            top_1 = [100 * each["top_1"] for each in figures]
            print(f"{name}, {way}: top-1", *(f"{each:.1f}" for each in top_1))
            axes.plot(np.cumsum([0, *case.round_sizes()]), top_1, marker="o", label=way)
        axes.set(title=name, xlabel="Decisions", ylabel="Top-1 (%)")
        ours = found["faq review"]
        print(
            "  answered and precision:",
            *(f"{each['answered']:.3f}/{each['precision'] or 0:.3f}" for each in ours),
        )
        report("top-1 with no decision", 100 * ours[0]["top_1"], at_least=at_first)
        report("top-1 after the rounds", 100 * ours[-1]["top_1"], at_least=at_last)
        report("abstain AUC after the rounds", ours[-1]["abstain_auc"], at_least=auc)
        without, logged = (full.built(work, with_log=each).eval(full.queries) for each in (False, True))
        report(
            "top-1 that the full sheet loses by the log",
            100 * (without["top_1"] - logged["top_1"]),
            at_most=1,
        )
        unsafe = sum(not is_safe(each["precision"], each["wrong"]) for each in (*ours, logged))
        report("rounds with too many wrong answers", unsafe, at_most=0)
        report(
            "the topics' adjusted mutual information",
            _topics(case.log, n_topics, vectors),
            at_least=information,
        )
    axes.legend(frameon=False, fontsize="small")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(plot, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    typer.run(main)
