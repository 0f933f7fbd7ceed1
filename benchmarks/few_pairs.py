"""What a few hundred pairs do to the aligned model: `python -m benchmarks.few_pairs -h`."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

from letdgl.cache.inputs import PairReader
from letdgl.config import Settings
from letdgl.evaluation.runs import evaluate
from letdgl.models.registry import UNTRAINED
from letdgl.runtime.run import Run
from letdgl.tables.formats.writing import write_table
from letdgl.tables.pairs import Pair, read_pairs
from letdgl.training.job import Job, initialise, train

_CORPORA = ("lcqmc", "oppo", "afqmc")
_SEEDS = (0, 1, 2)
_MOST_DEV_PAIRS = 1000
_MOST_JUDGED_PAIRS = 2000


def written(path: Path, pairs: Sequence[Pair]) -> Path:
    write_table(path, ("text_a", "text_b", "label"), (pair[:3] for pair in pairs))
    return path


def auc(run: Path, pairs: Path) -> float:
    return evaluate(Run(run), pairs, PairReader(), device="cpu", precision="auto").figures()["auc"]


def main() -> None:
    parser = argparse.ArgumentParser(description="A part of dev is --dev, and another gives the AUC.")
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("work", type=Path)
    parser.add_argument("--pairs", type=int, default=300)
    parser.add_argument("--corpora", nargs="+", default=_CORPORA)
    parser.add_argument("--no-dev", action="store_true", help="train without --dev")
    parser.add_argument("--from-dev", action="store_true", help="cut the training pairs from dev too")
    given = parser.parse_args()
    work: Path = given.work
    work.mkdir(parents=True, exist_ok=True)
    recipe: Settings = {"recipe": {"lexicon": str(given.data / "hownet" / "word_senses.jsonl")}}
    initialise(work / "untrained", [recipe], overwrite=True)
    for corpus in given.corpora:
        dev = read_pairs(given.data / corpus / "dev.tsv").pairs
        random.Random(0).shuffle(dev)
        chooser, rest = dev[:_MOST_DEV_PAIRS], dev[_MOST_DEV_PAIRS:]
        judged = written(work / "judged.jsonl", rest[:_MOST_JUDGED_PAIRS])
        source = (
            rest[_MOST_JUDGED_PAIRS:]
            if given.from_dev
            else read_pairs(given.data / corpus / "train.tsv").pairs
        )
        untrained = auc(work / "untrained", judged)
        for seed in _SEEDS:
            job = Job(
                train=[written(work / "train.jsonl", random.Random(seed).sample(source, given.pairs))],
                dev=None if given.no_dev else written(work / "dev.jsonl", chooser),
                out=work / "run",
                settings=[UNTRAINED, recipe, {"training": {"seed": seed}}],
                overwrite=True,
            )
            epoch, gain = train(job).best_epoch, auc(job.out, judged) - untrained
            print(f"{corpus}, seed {seed}: AUC {untrained:.3f} {gain:+.3f}, epoch {epoch}", flush=True)


if __name__ == "__main__":
    main()
