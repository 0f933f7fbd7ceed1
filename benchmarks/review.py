"""`letdgl review` against cleanlab on sentence vectors, at finding labels that were flipped on purpose."""

import json
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import Setup, letdgl, report
from letdgl.cache.folder import Cache
from letdgl.inspection.survey import Survey
from letdgl.matching.sentences import sentence_distances
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER
from letdgl.review.suspects import find_suspects
from letdgl.tables.formats.writing import write_table

_FLIPPED_SHARE, _SEEDS = 0.05, range(5)
_FIRST, _CHOSEN, _RANDOM = 500, 1500, 3000
_TESTS = {"lcqmc/train-20k": "lcqmc/test", "oppo/train": "oppo/dev"}
_TARGETS = {"lcqmc/train-20k": 60, "oppo/train": 43}


def measure_size(setup: Setup) -> None:
    rows = setup.lcqmc("train").read_bytes().splitlines(keepends=True)
    (tenth := setup.work / "train-tenth.tsv").write_bytes(b"".join(rows[::10]))
    small, large = (letdgl("review", setup.cache(each)) for each in (tenth, setup.lcqmc("train")))
    report("seconds to review all of LCQMC", large.seconds, at_most=90)
    report("its GB", large.megabytes / 1024, at_most=2)
    report("time at ten times the pairs", large.seconds / small.seconds, at_most=13)


def measure_flips(setup: Setup) -> None:
    for name, target in _TARGETS.items():
        folder = _cache(setup, name)
        started = time.perf_counter()
        vectors = _sentence_features(folder)
        encoding = time.perf_counter() - started
        distances = sentence_distances(Cache(folder), encoder=None)
        more_encoding = time.perf_counter() - started - encoding
        ours, more, peer = np.mean([_found(folder, vectors, distances, seed) for seed in _SEEDS], axis=0)
        print(f"  {name}: with --encoder we find {more[0]:.1f}% in {more_encoding + more[1]:.0f} s.")
        print(
            f"  {name}: we take {ours[1]:.0f} s. cleanlab finds {peer[0]:.1f}% in {encoding + peer[1]:.0f} s."
        )
        report("% of flips among as many suspects", ours[0], at_least=target)


def measure_choosing(setup: Setup) -> None:
    """It trains LET-BERT twelve times."""
    for name, test in _TESTS.items():
        accuracies: dict[str, list[float]] = {}
        for seed in range(2):
            for how, cache in labelled_sets(setup, name, seed).items():
                run = setup.work / f"run-{cache.name}"
                letdgl("train", "--train", cache, "--seed", seed, "--out", run, "--resume")
                scored = json.loads(letdgl("eval", run, _cache(setup, test), "--json").output)
                accuracies.setdefault(how, []).append(100 * scored["accuracy"])
        print(f"  {name}: {accuracies}")
        lead = np.mean(accuracies["chosen"]) - np.mean(accuracies["twice-as-many"])
        report("points of chosen labels over twice as many random ones", float(lead), at_least=0)


def labelled_sets(setup: Setup, name: str, seed: int) -> dict[str, Path]:
    """Gives caches of the same first pairs with more: chosen ones, as many at random, and twice as many."""
    pairs = list(Cache(_cache(setup, name)).pairs())
    order = np.random.default_rng(seed).permutation(len(pairs)).tolist()

    def cache(how: str, rows: list[int]) -> Path:
        file = setup.work / f"{name.replace('/', '-')}-{seed}-{how}.tsv"
        write_table(file, ["text_a", "text_b", "label"], [pairs[row][:3] for row in rows])
        letdgl("build", file, "--like", _cache(setup, name), "--out", file.with_suffix(""))
        return file.with_suffix("")

    first, pool = order[:_FIRST], order[_FIRST:]
    flags = "--unlabelled", cache("pool", pool), "--count", _CHOSEN, "--json"
    chosen = json.loads(letdgl("review", cache("first", first), *flags).output)["pairs"]
    more = {
        "chosen": [pool[each["pair"]] for each in chosen],
        "as-many": pool[:_CHOSEN],
        "twice-as-many": pool[:_RANDOM],
    }
    return {how: cache(how, first + rows) for how, rows in more.items()}


def _cache(setup: Setup, name: str) -> Path:
    """Corpora have files of one name, so each is copied under its own."""
    pairs = setup.work / f"{name.replace('/', '-')}.tsv"
    pairs.write_bytes((setup.data / f"{name}.tsv").read_bytes())
    return setup.cache(pairs)


def _found(folder: Path, vectors: np.ndarray, distances: np.ndarray, seed: int) -> list[tuple[float, float]]:
    """Gives each side's share of flips among its suspects, in percent, and its seconds."""
    survey = Survey(Cache(folder))
    is_flipped = np.random.default_rng(seed).permutation(len(vectors)) < _FLIPPED_SHARE * len(vectors)
    survey.labels = survey.labels ^ is_flipped
    results = []
    for suspicion in (
        lambda: find_suspects(survey).suspicion,
        lambda: find_suspects(survey, measure=lambda _: distances).suspicion,
        lambda: _cleanlab(vectors, survey.labels),
    ):
        started = time.perf_counter()
        worst = np.argsort(-suspicion())[: is_flipped.sum()]
        results.append((100 * is_flipped[worst].mean(), time.perf_counter() - started))
    return results


def _sentence_features(folder: Path) -> np.ndarray:
    from sentence_transformers import SentenceTransformer

    pairs, encoder = list(Cache(folder).pairs()), SentenceTransformer(DEFAULT_SENTENCE_ENCODER, device="cpu")
    a, b = (encoder.encode([pair[side] for pair in pairs], normalize_embeddings=True) for side in (0, 1))
    cosine = (a * b).sum(axis=1, keepdims=True)
    return np.hstack([np.abs(a - b), a * b, 10 * cosine, np.log(1.001 - cosine)])


def _cleanlab(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """It gets the cosine too, and a penalty that is chosen inside each fold."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, cross_val_predict

    model = GridSearchCV(LogisticRegression(max_iter=300), {"C": [0.1, 1, 10]}, scoring="neg_log_loss", cv=3)
    probabilities = cross_val_predict(model, vectors, labels, cv=5, method="predict_proba")
    return 1 - get_label_quality_scores(labels, probabilities)
