"""The command that gives a run or an export another threshold."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option

from letdgl.cli.flags import Json, ReadFlags, RuntimeFlags, print_json, with_groups


@with_groups
def threshold(
    context: Context,
    run: Annotated[Path, Argument(exists=True, file_okay=False, help="The folder of a run or an export.")],
    dev: Annotated[
        Path | None, Argument(exists=True, help="Labelled pairs that the model did not train on.")
    ] = None,
    *,
    precision_target: Annotated[
        float | None, Option(help="Take the threshold with the best recall at this precision.")
    ] = None,
    recall_target: Annotated[
        float | None, Option(help="Take the highest threshold with this recall.")
    ] = None,
    value: Annotated[float | None, Option("--set", help="Take this threshold. DEV is then optional.")] = None,
    json: Json = False,
    reading: ReadFlags,
    runtime: RuntimeFlags,
) -> None:
    """Store a new threshold in a model, and show the figures before and after."""
    flags = {"precision": precision_target, "recall": recall_target, "set": value}
    given = [(name, number) for name, number in flags.items() if number is not None]
    if len(given) != 1:
        raise BadParameter("give one of --precision-target, --recall-target and --set.")
    ((figure, number),) = given
    if not 0 < number < 1:
        raise BadParameter("a target or a threshold lies between 0 and 1, such as 0.9.")
    if value is None and not dev:
        raise BadParameter("a target needs DEV, the labelled pairs on which to reach it.")

    from letdgl.evaluation.runs import evaluate
    from letdgl.evaluation.thresholds import threshold_for
    from letdgl.report.terminal.results import print_thresholds
    from letdgl.runtime.saved import open_saved
    from letdgl.storage.folders import locked

    with locked(run, wait=False):
        saved = open_saved(run)
        saved.index.model.task.require_matches("A threshold")
        before, after = {"threshold": saved.index.threshold}, {"threshold": number}
        interval = None
        if dev:
            result = evaluate(saved, dev, context.obj.pair_reader(reading.options()), **vars(runtime))
            if value is None:
                number, *interval = threshold_for(result.labels, result.scores, figure, number)
            before, after = (each.figures()["tuned"] for each in (result, replace(result, threshold=number)))
        saved.store_threshold(number)
    if json:
        print_json({"before": before, "after": after, "interval": interval})
    else:
        print_thresholds(before, after, figure, interval)
