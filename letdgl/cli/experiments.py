"""The commands that run lists of experiments, and show the shipped configs."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import ModelKind, ReadFlags, RecipeFlags, RuntimeFlags, with_groups
from letdgl.cli.outputs import FolderOutput
from letdgl.errors import LetdglError

log = logging.getLogger(__name__)


@with_groups
def experiment(
    plan: Annotated[
        Path, Argument(metavar="LIST", help="A TOML file, or a name that `letdgl configs` lists.")
    ],
    *,
    train: Annotated[
        Path, Option(metavar="DATA", exists=True, help="The training pairs: a cache or a pair file.")
    ],
    dev: Annotated[
        Path | None,
        Option(metavar="DATA", exists=True, help="The dev pairs. Default: a held-out part of --train."),
    ] = None,
    test: Annotated[
        list[Path] | None,
        Option(metavar="DATA", exists=True, help="Report on these pairs instead of dev. Repeatable."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also report on each value of this column. Repeatable."),
    ] = None,
    out: Annotated[
        Path,
        Option(metavar="DIR", file_okay=False, help="The folder for the experiment's caches and runs."),
        FolderOutput(),
    ] = Path("experiments"),
    seed: Annotated[
        list[int] | None, Option(help="Use this seed instead of the list's seeds. Repeatable.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Train for this many epochs, whatever the list says.")] = None,
    format: Annotated[
        Literal["markdown", "csv", "latex"], Option(help="The format of the tables.")
    ] = "markdown",
    model: ModelKind = None,
    recipe: RecipeFlags,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Train a list of configs and seeds, and print their table. Repeat the command to resume."""
    if not (sources := test or ([dev] if dev else [])):
        raise BadParameter("give --dev or --test, for the tables to report on.")

    from letdgl.cache.folder import Cache
    from letdgl.config import Settings
    from letdgl.experiments.plan import read_plan

    base = next((Cache(data) for data in (train, dev, *sources) if data and data.is_dir()), None)
    flags: list[Settings] = [
        *recipe.settings(model),
        {"model": {"task": reading.task}, "training": {"epochs": epochs}},
    ]
    inherited = {"model": {"encoder": base.manifest.encoder, "task": base.task.name}} if base else None
    variants = read_plan(plan, flags, seed, inherited)
    if len({configs[0].model.task for configs in variants.values()}) > 1:
        raise LetdglError("The variants of one list must have one task, or their figures cannot be compared.")

    from letdgl.experiments import formats, reports
    from letdgl.experiments.graphs import Caches
    from letdgl.experiments.running import Experiment, RunScores
    from letdgl.runtime.devices import Runtime

    caches = Caches(out / "graphs", reading.options(), base)
    work = Experiment(
        folder=out,
        caches=caches,
        train=train,
        dev=dev,
        reported=sources,
        runtime=Runtime.choose(**vars(runtime)),
    )
    # A fault in any variant's recipe is told now, and not after hours of the others.
    first, *_ = [[caches.of(each, configs[0]) for each in sources] for configs in variants.values()]
    reported = reports.reported_on(sources, first, by or [], reading.options())
    outcomes: list[dict[str, Sequence[RunScores]]] = [{} for _ in sources]
    for number, (name, configs) in enumerate(variants.items(), 1):
        log.info("Variant %d of %d: %s", number, len(variants), name)
        for own, seeds in zip(outcomes, zip(*map(work.outcomes, configs), strict=True), strict=True):
            own[name] = seeds
    log.info("`letdgl eval` gives these figures with --precision %s.", work.runtime.precision)
    if format == "csv":
        print(formats.comma_separated(reports.number_table(reported, outcomes)))
        return
    found = reports.text_tables(reported, outcomes)
    print("\n\n".join(map(formats.latex if format == "latex" else formats.markdown, found)))


def show_configs(name: Annotated[str | None, Argument(help="The config or list to print.")] = None) -> None:
    """List the shipped configs and lists of experiments, or print one."""
    from letdgl.config import shipped_folder

    folder = shipped_folder()
    files = {
        file.relative_to(folder).with_suffix("").as_posix(): file for file in sorted(folder.rglob("*.toml"))
    }
    if name is None:
        for each, file in files.items():
            print(f"{each:28}{file.read_text('utf-8').splitlines()[0].removeprefix('# ')}")
    elif found := files.get(name) or files.get(f"experiments/{name}"):
        print(found.read_text("utf-8"), end="")
    else:
        raise BadParameter(f"none is called {name}. They are {', '.join(files)}.")
