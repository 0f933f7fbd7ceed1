"""Argument parsing and nothing else. Commands import what they need when they run."""

import io
import logging
import os
import re
import sys
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from typing import Annotated

import typer

from letdgl.cli import duplicates, experiments, graphs, inspecting, models, review, serve, threshold, training
from letdgl.cli.application import Application
from letdgl.cli.flags import add_command, with_code
from letdgl.cli.outputs import guarded
from letdgl.errors import LetdglError

_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": training.demo,
    "fetch": graphs.fetch,
    "build": graphs.build,
    "inspect": inspecting.inspect,
    "review": review.review,
    "relabel": review.relabel,
    "init": training.init,
    "train": training.train,
    "counterfactuals": training.counterfactuals,
    "experiment": experiments.experiment,
    "configs": experiments.show_configs,
    "eval": models.evaluate,
    "predict": models.predict,
    "threshold": threshold.threshold,
    "rank": models.rank,
    "explain": models.explain,
    "duplicates": duplicates.duplicates,
    "export": models.export,
    "serve": serve.serve,
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"letdgl {version('letdgl')}")
        raise typer.Exit


def make_app(command: str | None = None) -> typer.Typer:
    """Makes `letdgl`, or one of its commands as a program of its own."""
    application = _application()
    app = typer.Typer(
        help="Tell whether two short Chinese texts mean the same, and show why.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "obj": application},
    )
    for name, function in _COMMANDS.items():
        if command in (None, name):
            add_command(app, name, function if name in ("demo", "configs") else with_code(function))
    if command is None:
        app.callback()(_options)
        application.add_commands(app)
    for group in (app, *(each.typer_instance for each in app.registered_groups)):
        for each in group.registered_commands if group else ():
            each.callback = each.callback and guarded(each.callback)
    return app


def main(command: str | None = None) -> None:
    """Run `letdgl`, or one of its commands as a script of its own."""
    app = make_app(command)
    _set_up_output()
    try:
        app()
    except (LetdglError, OSError) as error:
        sys.exit(_harmless(f"Error: {error}"))
    except ModuleNotFoundError as error:  # as after an install for exports alone
        sys.exit(f"Error: This needs {error.name}, which is not installed. Install it, or all of letdgl.")
    except (MemoryError, RuntimeError) as error:
        # torch has no exception of its own for the CPU's memory.
        if isinstance(error, RuntimeError) and not re.search("out of memory|can't allocate", str(error)):
            raise
        sys.exit("Error: Out of memory. Try a smaller --batch-size, or fewer --workers or --segmenters.")


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _application() -> Application:
    if find_spec("letdgl_faq") is None:
        return Application()
    from letdgl_faq.cli import FaqApplication

    return FaqApplication()


def _harmless(message: str) -> str:
    """Messages quote users' texts and paths, which must not steer the terminal."""
    from letdgl.report.summaries.safe_text import visible

    return "\n".join(map(visible, message.split("\n")))


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time, as a progress bar swaps the stream to print above itself.
        print(_harmless(prefix + record.getMessage()), file=sys.stderr)


def _set_up_output() -> None:
    # A pipe on Chinese Windows is GBK by default, which cannot hold every text.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("letdgl")
    log.handlers = [_StderrHandler()]
    log.propagate = False
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    # We check the encoder's weights ourselves, and its table of unused ones only alarms.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if sys.stderr.isatty() else "1")
