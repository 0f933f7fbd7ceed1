"""python -m benchmarks.words DATA RUN: how an aligned run does on pairs that are one word apart."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from letdgl.graph.assembly import Assembler
from letdgl.graph.pairs import PairTable
from letdgl.lexicon.replacement import BIAS, WEIGHTS, evidence
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.aligned.calibration import sample_distance
from letdgl.models.aligned.costs import LEAST_GAP
from letdgl.runtime.saved import open_saved
from letdgl.tables.pairs import read_pairs


def figures(labels: np.ndarray, logits: np.ndarray) -> str:
    return (
        f"accuracy {np.mean((logits >= 0) == labels):.1%}, "
        f"{np.mean(logits[labels == 0] >= 0):.1%} of the non-matches accepted, "
        f"AUC {roc_auc_score(labels, logits):.3f}"
    )


def cross_validated(model: BiEncoder, table: PairTable, logits: np.ndarray) -> np.ndarray:
    """The logits, with every weight of a replaced word fitted anew on the other nine tenths of the pairs."""
    vectors = model.text_vectors(table.graphs)
    a, b = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[table.members.T]
    log_gaps = np.log(24 * (1 - (a * b).sum(axis=1)).clip(0) + LEAST_GAP)
    rows, features = [], []
    for row, replaced in enumerate(model.compared(table)[1]):
        if replaced and replaced.difference:
            cues = replaced.cues
            known = evidence(*replaced.difference.words, model.recipe.lexicon, 1 - cues.distance)
            rows.append(row)
            features.append([*known, cues.is_marked, cues.is_added, cues.is_for_grammar, log_gaps[row]])
    relations = np.array(features, float)[:, : len(WEIGHTS)]
    fit = LogisticRegression(C=3, max_iter=1000).fit(relations, 1 - table.labels[rows])
    print("weight: as set by hand, and as a regression on these pairs gives it")
    for name, ours, theirs in zip(
        ("bias", *WEIGHTS._fields), (BIAS, *WEIGHTS), (*fit.intercept_, *fit.coef_[0]), strict=True
    ):
        print(f"  {name}: {ours:.1f}, {theirs:.1f}")
    refitted = logits.copy()
    refitted[rows] = cross_val_predict(
        LogisticRegression(C=3, max_iter=1000),
        np.array(features, float),
        table.labels[rows],
        cv=StratifiedKFold(10, shuffle=True, random_state=0),
        method="decision_function",
    )
    return refitted


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds one-word/dev.tsv.")],
    run: Annotated[Path, typer.Argument(exists=True, help="From `letdgl init`, with or without a lexicon.")],
    precision: str = "auto",
) -> None:
    model = open_saved(run).scorer("auto", precision)
    assert isinstance(model, BiEncoder), "The run must be an aligned one."
    typed = Assembler(model.recipe).table(read_pairs(data / "one-word" / "dev.tsv").pairs)
    model, table = model.prepared(typed)
    logits = model.logits(table)
    print(f"the sample's distance: {sample_distance(model):.4f}")
    print(f"as it is: {figures(table.labels, logits)}")
    if model.config.word_knowledge:
        print(f"cross-validated: {figures(table.labels, cross_validated(model, table, logits))}")


typer.run(main)
