"""python -m benchmarks DATA RUN WORK: measure the speed and memory targets. Linux only."""

import os
import pkgutil
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.measuring import Setup, describe_machine

# Whole commands come first: a child's peak memory counts that of this process when it was started.
_PARTS = {
    "build": "commands:measure_build",
    "rebuild": "commands:measure_rebuild",
    "review-size": "review:measure_size",
    "epoch": "commands:measure_epoch",
    "waiting": "commands:measure_waiting",
    "commands": "scoring:measure_commands",
    "train-command": "commands:measure_training",
    "explorer": "explorer:measure",
    "asking": "asking:measure",
    "faq": "scale:measure_faq",
    "log": "scale:measure_log",
    "duplicates": "scale:measure_duplicates",
    "serving": "serving:measure",
    "sharing": "serving:measure_sharing",
    "rerank": "rerank:measure",
    "review-flips": "review:measure_flips",
    "review-choosing": "review:measure_choosing",
    "bilstm": "bilstm:measure",
    "training": "training:measure",
    "scoring": "scoring:measure",
    "aligned-accuracy": "accuracy:measure_aligned",
    "let-accuracy": "accuracy:measure_let",
}


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds lcqmc/ and hownet/.")],
    run: Annotated[Path, typer.Argument(help="A LET-BERT run.")],
    work: Annotated[Path, typer.Argument(help="A folder for caches and runs.")],
    only: Annotated[str, typer.Option(help="Comma-separated parts.")] = ",".join(_PARTS),
    aligned: Annotated[Path | None, typer.Option(exists=True, help="Default: an untrained run.")] = None,
    distilled: Annotated[Path | None, typer.Option(exists=True)] = None,
    student: Annotated[Path | None, typer.Option(exists=True, help="A distilled LET-BiLSTM.")] = None,
    onnx_python: Annotated[
        Path | None, typer.Option(exists=True, help="A Python that has sentence-transformers[onnx].")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=10)] = 3,
) -> None:
    if unknown := set(only.split(",")) - set(_PARTS):
        raise typer.BadParameter(f"no part is called {', '.join(unknown)}.")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    work.mkdir(parents=True, exist_ok=True)
    print(describe_machine())
    setup = Setup(data, work, run, rounds, aligned, distilled, student, onnx_python)
    for name, function in _PARTS.items():
        if name in only.split(","):
            print(f"\n{name}", flush=True)
            pkgutil.resolve_name(f"benchmarks.{function}")(setup)


typer.run(main)
