"""python -m benchmarks.experiments LIST WORK --train FILE …: train a list, and print its tables."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from benchmarks.experiments.plan import read_plan
from benchmarks.experiments.running import Bench
from benchmarks.experiments.slices import labels_and_slices
from benchmarks.experiments.tables import main_table, slice_table, threshold_table
from letdgl.cli.flags import RuntimeFlags, with_groups
from letdgl.config import Settings
from letdgl.errors import LetdglError
from letdgl.runtime.devices import Runtime


@with_groups
def main(
    *,
    plan: Annotated[Path, Argument(metavar="LIST", exists=True, help="See configs/experiments/.")],
    work: Annotated[Path, Argument(help="A folder for caches and runs. Repeat the command to resume.")],
    train: Annotated[Path, Option(exists=True, dir_okay=False)],
    dev: Annotated[Path | None, Option(exists=True, dir_okay=False, help="Or else a part of train.")] = None,
    test: Annotated[Path | None, Option(exists=True, dir_okay=False, help="Leave out to tune.")] = None,
    lexicon: Annotated[list[str] | None, Option(help="As for build.")] = None,
    sememe_vectors: str | None = None,
    seed: Annotated[list[int] | None, Option(help="Instead of the list's seeds. Repeatable.")] = None,
    runtime: RuntimeFlags,
) -> None:
    if not (reported := test or dev):
        raise LetdglError("Give --dev or --test, for the tables to report on.")
    flags: Settings = {"recipe": {"lexicon": lexicon or None}, "model": {"sememe_vectors": sememe_vectors}}
    variants = read_plan(plan, flags, seed)
    bench = Bench(work, train=train, dev=dev, reported=reported, runtime=Runtime.choose(**vars(runtime)))
    labels, slices = labels_and_slices(bench.reported_pairs(next(iter(variants.values()))[0]))
    outcomes = {}
    for name, configs in variants.items():
        print(f"\n{name}", file=sys.stderr)
        outcomes[name] = [bench.outcome(config) for config in configs]
    print(f"On the {len(labels):,} pairs of {reported.name}, deciding at 0.5:")
    print(f"\n{main_table(outcomes, labels)}\n\n{slice_table(outcomes, labels, slices)}")
    print(f"\nAt the threshold chosen on dev:\n\n{threshold_table(outcomes, labels)}")


os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
logging.basicConfig(format="%(message)s")
logging.getLogger("letdgl").setLevel(logging.INFO)
try:
    typer.run(main)
except (LetdglError, OSError) as error:
    sys.exit(f"Error: {error}")
