"""python -m benchmarks.reliance RUN DATA: which parts of a trained model its decisions rest on."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import Tensor
from typer import Argument

from benchmarks.measuring import markdown
from letdgl.cache.corpus import Corpus
from letdgl.cache.inputs import PairReader, open_data
from letdgl.errors import LetdglError
from letdgl.graph.arrays import length_groups
from letdgl.graph.schema import SENSE_OF_WORD, TOKEN
from letdgl.models.let.model import Let
from letdgl.models.scorer import SCORING_BATCH_SIZE
from letdgl.runtime.devices import Runtime
from letdgl.runtime.run import Run
from letdgl.tasks.metrics import figures

NOTHING = "nothing"


@torch.no_grad()
def blinded_scores(model: Let, corpus: Corpus) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Labels; scores with each part held at its mean; and the larger weight of each two-sense word."""
    found: dict[str, list] = defaultdict(list)
    for table in corpus.tables():
        for rows in length_groups(table.count(TOKEN), max_rows=SCORING_BATCH_SIZE):
            inputs = model.text_input(model.batch(table.take(rows)))
            relations, states = inputs.relations, model.read(inputs)
            with model.senses.register_forward_hook(lambda _stage, _inputs, output: _at_mean(output)):
                no_senses = model.read(inputs).lattices
            assert states.lattices is not None and no_senses is not None
            words = states.lattices.words
            for name, each in (("texts", words), ("senses", no_senses.words), ("words", _at_mean(words))):
                found[name].append(model.matching(relations, states.tokens, each))
            word = relations[SENSE_OF_WORD].receivers
            weights = model.sagt.sense_weights(relations, states.lattices).mean(dim=1)
            found["weights"].append(weights[(word.bincount()[word] == 2) & (weights >= 0.5)])
            found["labels"].append(torch.from_numpy(table.labels[rows]))
            found["pairs"].append(states.pairs)

    joined = {name: torch.cat(parts) for name, parts in found.items()}
    pairs, texts = joined["pairs"], joined["texts"]
    logits = {
        NOTHING: model.classifier(pairs, texts),
        "the senses": model.classifier(pairs, joined["senses"]),
        "the words": model.classifier(pairs, joined["words"]),
        "r_a and r_b": model.classifier(pairs, _at_mean(texts)),
        "c_CLS": model.classifier(_at_mean(pairs), texts),
    }
    scores = {part: each.sigmoid().cpu().numpy() for part, each in logits.items()}
    return joined["labels"].cpu().numpy(), scores, joined["weights"].cpu().numpy()


def _at_mean(states: Tensor) -> Tensor:
    """Zeros would be states that the later layers have never seen."""
    return states.mean(dim=0).expand_as(states)


def main(run: Path, data: Annotated[Path, Argument(help="A labelled pair file or cache.")]) -> None:
    opened = Run(run)
    config = opened.index.model
    if getattr(config, "encoder_alone", False):
        raise LetdglError(f"{run} is the encoder alone, so it has no graph to rely on.")
    cache = open_data(
        data, opened.recipe, whose=f"that of {run}", encoder=config.encoder, reader=PairReader()
    )
    model = opened.load_model(Runtime.choose())
    if not isinstance(model, Let):
        raise LetdglError(f"{run} is an aligned model, whose score `letdgl explain` shares out exactly.")
    labels, scores, weights = blinded_scores(model, Corpus.of([cache]))
    rows = [["Held at its mean", "Accuracy", "Average precision", "Decisions changed"]]
    for part, each in scores.items():
        found, changed = figures(labels, each), np.mean((each >= 0.5) != (scores[NOTHING] >= 0.5))
        cells = (found["accuracy"], found["average_precision"], changed)
        rows.append([part, *("" if cell is None else f"{100 * cell:.1f}" for cell in cells)])
    print(markdown(rows))
    if len(weights):
        print(f"\nThe larger weight of a word's two senses has the median {np.median(weights):.2f}.")


if __name__ == "__main__":
    try:
        typer.run(main)
    except (LetdglError, OSError) as error:
        sys.exit(f"Error: {error}")
