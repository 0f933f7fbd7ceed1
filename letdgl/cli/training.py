"""The commands that train."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from letdgl.cli.flags import (
    ModelKind,
    ReadFlags,
    RecipeFlags,
    RuntimeFlags,
    WordsFile,
    found_run,
    with_groups,
)
from letdgl.cli.outputs import FolderOutput, TableOutput, put_table
from letdgl.errors import LetdglError

log = logging.getLogger(__name__)
NewRun = Annotated[Path, Option(metavar="RUN", help="The run folder to write."), FolderOutput()]


@dataclass(frozen=True)
class TrainingFlags:
    """The keys of a config's [training] that are changed most often."""

    epochs: Annotated[int | None, Option(help="Train for at most this many epochs.")] = None
    seed: Annotated[int | None, Option(help="The seed of the first weights and of the pairs' order.")] = None
    batch_size: Annotated[int | None, Option(help="The number of pairs in a step, over all processes.")] = (
        None
    )
    learning_rate: Annotated[float | None, Option(help="The learning rate of the new layers.")] = None
    encoder_learning_rate: Annotated[
        float | None, Option(help="The learning rate of a pretrained encoder.")
    ] = None
    frozen_layers: Annotated[
        float | None,
        Option(metavar="N", help="Freeze this count or share of the encoder's lowest layers. Default: 0.42."),
    ] = None
    sample: Annotated[
        float | None,
        Option(metavar="N", help="Train on only the pairs that teach most. It takes a count or a share."),
    ] = None
    near_pairs: Annotated[
        float | None,
        Option(
            metavar="N",
            help="Add unlabelled pairs of similar texts for --teacher. It takes a count or a share.",
        ),
    ] = None
    positive_weight: Annotated[float | None, Option(help="The weight of matching pairs in the loss.")] = None
    metric: Annotated[
        str | None,
        Option(help="Dev's metric: accuracy, f1, auc, average_precision, macro_f1, spearman or pearson."),
    ] = None
    patience: Annotated[int | None, Option(help="Stop after this many epochs without a gain.")] = None
    dev_fraction: Annotated[
        float | None, Option(help="The share of pairs to hold out when there is no --dev.")
    ] = None
    robust: Annotated[
        bool | None, Option("--robust", help="Also train on counterfactual pairs, which are one edit apart.")
    ] = None
    tune_encoder: Annotated[
        bool | None,
        Option(
            "--tune-encoder", help="Train the aligned model's encoder too, which is slower and more accurate."
        ),
    ] = None
    near_misses: Annotated[
        float | None, Option(help="For the aligned model, add this share of counterfactual non-matches.")
    ] = None


@with_groups
def train(
    context: Context,
    *,
    train: Annotated[
        list[Path],
        Option(
            metavar="DATA",
            exists=True,
            help="The training pairs: a cache, a pair file or an FAQ sheet. Repeatable.",
        ),
    ],
    dev: Annotated[
        Path | None,
        Option(
            metavar="DATA",
            exists=True,
            help="The pairs on which the best epoch and the threshold are chosen.",
        ),
    ] = None,
    out: NewRun,
    init_from: Annotated[
        Path | None, Option(metavar="RUN", callback=found_run, help="Fine-tune this run's weights.")
    ] = None,
    teacher: Annotated[
        Path | None, Option(metavar="RUN", callback=found_run, help="Distil this run into a new model.")
    ] = None,
    encoder_layers: Annotated[int | None, Option(help="Keep only so many of the encoder's layers.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue from the checkpoint in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    checkpoint_minutes: Annotated[float, Option(min=0, help="The time between two checkpoints.")] = 10,
    model: ModelKind = None,
    words: WordsFile = None,
    training: TrainingFlags,
    recipe: RecipeFlags,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Train a model, and print the run folder. `letdgl configs default` prints all settings."""
    from letdgl.models.registry import UNTRAINED, make_config

    settings = [
        *recipe.settings(model),
        {"training": vars(training), "model": {"encoder_layers": encoder_layers, "task": reading.task}},
    ]
    if teacher:
        settings.insert(0, UNTRAINED)
    has_cache = any(data and data.is_dir() for data in (*train, dev))
    if not (resume or init_from or has_cache):  # which bring a model or an encoder
        make_config(*settings)  # tells a bad setting before the seconds that torch takes to import

    from letdgl.training import job

    index = job.train(
        job.Job(
            train=train,
            dev=dev,
            out=out,
            settings=settings,
            reader=context.obj.pair_reader(reading.options()),
            init_from=init_from,
            teacher=teacher,
            words=words,
            resume=resume,
            overwrite=overwrite,
            checkpoint_seconds=60 * checkpoint_minutes,
            **vars(runtime),
        )
    )
    kept = "No epoch showed a gain on dev. Kept the model from before them"
    if index.best_epoch:
        kept = f"Kept epoch {index.best_epoch} of {len(index.history)}"
    log.info("%s%s.", kept, f", with the threshold {index.threshold:.3f}" * index.model.task.tells_matches)
    if log.isEnabledFor(logging.INFO):  # of several processes, only the first speaks
        print(out)


@with_groups
def counterfactuals(
    context: Context,
    data: Annotated[Path, Argument(metavar="PAIRS|CACHE", exists=True, help="The texts to edit.")],
    *,
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            dir_okay=False,
            help="The file to write, as TSV, CSV, JSON Lines, xlsx or Parquet.",
        ),
        TableOutput(("label", "kind")),
    ],
    count: Annotated[int, Option(min=1, help="Make at most this many pairs.")] = 1000,
    seed: Annotated[int, Option(help="The seed that chooses the edits.")] = 0,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the file, and any corrections in it.")
    ] = False,
    device: Annotated[str, Option(help="Where the encoder that checks fluency runs.")] = "auto",
    recipe: RecipeFlags,
    reading: ReadFlags,
) -> None:
    """Write pairs that are one edit apart, each with its label and its kind."""
    if out.exists() and not overwrite:
        raise LetdglError(f"{out} exists. Give another --out, or replace it with --overwrite.")

    from letdgl.training.counterfactuals.making import Counterfactual
    from letdgl.training.counterfactuals.sources import counterfactuals_of

    reader = context.obj.pair_reader(reading.options())
    made = counterfactuals_of(data, recipe.settings(), reader, count=count, seed=seed, device=device)
    put_table(out, Counterfactual._fields, made)
    print(out)


@with_groups
def init(
    *,
    out: NewRun,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    recipe: RecipeFlags,
) -> None:
    """Make an aligned model that works with no training, and print its run folder."""
    from letdgl.training.job import initialise

    initialise(out, recipe.settings(), overwrite=overwrite)
    print(out)


def demo(
    context: Context,
    out: Annotated[
        Path, Option(metavar="DIR", file_okay=False, help="The folder to work in."), FolderOutput()
    ] = Path("letdgl-demo"),
) -> None:
    """Do the main jobs on the bundled sample, printing each command."""
    from letdgl.demo.walkthrough import walk_through

    def run_command(arguments: list[str]) -> None:
        if context.find_root().command.main(arguments, standalone_mode=False):
            raise LetdglError(f"The demo stopped at `letdgl {' '.join(arguments)}`.")

    walk_through(out, run_command, context.obj.demo_chapters())
