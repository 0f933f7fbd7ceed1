"""python -m benchmarks.aligned DATA RUN: an aligned run's accuracy, senses, reasons and corrections."""

import random
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from sklearn.metrics import roc_auc_score

from benchmarks.senses import right_senses
from letdgl import Matcher
from letdgl.graph import schema
from letdgl.graph.assembly import Assembler
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.aligned.words.features import text_features
from letdgl.runtime.saved import load_corrections, open_saved
from letdgl.tables.pairs import Pair, read_pairs
from letdgl.tasks.metrics import best_threshold

_PARTS = "lcqmc/dev,oppo/dev,senses,reasons,corrections"
_CORRECTIONS = 50
_NON_MATCHES = 500
_RARE_CHARACTERS = "翊珩瑄铖沣滢骁岚钰昶璟煊"


def accuracy(model: BiEncoder, threshold: float, pairs: list[Pair]) -> str:
    model, table = model.prepared(Assembler(model.recipe).table(pairs))
    labels, scores = table.labels, model.probabilities(table)
    vectors = model.text_vectors(table.graphs)
    a, b = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[table.members.T]
    cosines = (a * b).sum(axis=1)

    def at(values: np.ndarray, cut: float) -> str:
        return f"{np.mean((values >= cut) == labels):.2%}"

    return (
        f"accuracy {at(scores, threshold)} at the run's threshold, {at(scores, 0.5)} at 0.5 and "
        f"{at(scores, best_threshold(labels, scores, 'accuracy'))} at best, "
        f"AUC {roc_auc_score(labels, scores):.4f}; "
        f"its encoder's cosine: {at(cosines, best_threshold(labels, cosines, 'accuracy'))} at best, "
        f"AUC {roc_auc_score(labels, cosines):.4f}"
    )


def reasons(model: BiEncoder, pairs: list[Pair]) -> str:
    """How much the logit of a non-match rises without its costliest word, and without any word."""
    assembler, chance = Assembler(model.recipe), random.Random(0)
    non_matches = chance.sample([p for p in pairs if not p.label], _NON_MATCHES)
    reader, table = model.prepared(assembler.table(non_matches))
    found, texts = reader.score(reader.arrays(table)), text_features(table.graphs, model.recipe)
    before: list[float] = []
    edited: list[Pair] = []
    by_pair = np.split(found.costs, np.cumsum(table.count(schema.WORD))[:-1])
    for members, costs, logit in zip(table.members, by_pair, found.logits, strict=True):
        sides = [texts[row] for row in members]
        without = [
            Pair(own.text[:start] + own.text[end:], other.text)
            for own, other in (sides, sides[::-1])
            for start, end in own.spans
        ]
        chosen = [without[costs.argmax()], chance.choice(without)]
        if all(model.recipe.tokenizer.has_token(pair.a) for pair in chosen):
            before.append(logit)
            edited += chosen
    costliest, other = (model.logits(assembler.table(edited)).reshape(-1, 2).T - before).mean(axis=1)
    return (
        f"on {len(before)} non-matches, the logit changes by {costliest:+.2f} without the costliest word, "
        f"and by {other:+.2f} without a random one"
    )


def corrections(model: BiEncoder, threshold: float, pairs: list[Pair]) -> str:
    chance, plain = random.Random(0), Matcher(model, threshold)
    table = Assembler(model.recipe).table(chance.sample([pair for pair in pairs if pair.label], 3000))
    texts, same, different = text_features(table.graphs, model.recipe), [], []
    for (first, second), score in zip(table.members, model.probabilities(table), strict=True):
        a, b = texts[first], texts[second]
        shared = [form for form in a.forms if len(form) > 1 and form in b.forms and form.isalpha()]
        swaps = [
            (x, y)
            for x in a.forms
            for y in b.forms
            if min(len(x), len(y)) > 1
            and x not in b.text
            and y not in a.text
            and a.text.replace(x, y) == b.text
        ]
        if score >= threshold and shared:
            word, made_up = chance.choice(shared), "".join(chance.sample(_RARE_CHARACTERS, 3))
            same.append(((a.text, b.text.replace(word, made_up)), (word, "same", made_up)))
        if score >= threshold and swaps:
            different.append(((a.text, b.text), (swaps[0][0], "different", swaps[0][1])))

    def corrected(rows: list[Any]) -> Matcher:
        words = load_corrections(pd.DataFrame(rows), model.config, model.recipe)
        return Matcher(model.with_corrections(words), threshold)

    same, different = same[:_CORRECTIONS], different[:_CORRECTIONS]
    before = sum(plain.predict([pair for pair, _ in same]) >= threshold)
    mended = sum(corrected([row]).predict(pair) >= threshold for pair, row in same)
    parted = sum(corrected([row]).predict(pair) < threshold for pair, row in different)
    rows = [row for _, row in different]
    others = [
        pair[:2]
        for pair in pairs[:1000]
        if not any(word in pair.a + " " + pair.b for row in rows for word in row[::2])
    ]
    moved = int((corrected(rows).predict(others) != plain.predict(others)).sum())
    return (
        f"{mended} of {len(same)} made-up words match once called the same ({before} before); {parted} of "
        f"{len(different)} matches stop once called different; {moved} of {len(others)} other pairs move"
    )


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds lcqmc/, oppo/ and wsd/.")],
    run: Annotated[Path, typer.Argument(exists=True)],
    only: Annotated[
        str, typer.Option(help="Comma-separated parts, or pair files such as lcqmc/test.")
    ] = _PARTS,
    precision: str = "auto",
) -> None:
    saved = open_saved(run)
    model, threshold = saved.scorer("auto", precision), saved.index.threshold
    assert isinstance(model, BiEncoder), "The run must be an aligned one."
    dev = read_pairs(data / "lcqmc" / "dev.tsv").pairs
    for part in only.split(","):
        if part == "senses":
            right, known, off_lattice = right_senses(model, data / "wsd" / "dev.jsonl")
            found = f"{right / known:.1%} of {known} uses, of which {off_lattice} are no word of the lattice"
        elif part == "reasons":
            found = reasons(model, dev)
        elif part == "corrections":
            found = corrections(model, threshold, dev)
        else:
            found = accuracy(model, threshold, read_pairs(data / f"{part}.tsv").pairs)
        print(f"{part}: {found}", flush=True)


typer.run(main)
