"""Running the command line inside the test's own process, or in a child that may be killed."""

import contextlib
import io
import json
import logging
import multiprocessing
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from unittest import mock

from letdgl.cli import main

# Children are forked from a server that has imported the slow libraries once.
_children = multiprocessing.get_context("forkserver")
_children.set_forkserver_preload(
    [
        "letdgl.training.job",
        "torch._dynamo",
        "transformers.models.auto.tokenization_auto",
        "transformers.models.bert.modeling_bert",
    ]
)


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    def json(self):
        return json.loads(self.ok().stdout)

    def ok(self):
        assert self.code == 0, self.stderr
        return self

    def refusal(self):
        """The one message of a command that failed as it should."""
        assert self.code != 0
        assert self.stderr.count("Error: ") == 1, self.stderr
        return self.stderr.partition("Error: ")[2]


def run_cli(*arguments):
    """An exception that the command lets through, which a user would see as a traceback, fails the test."""
    stdout, stderr = io.StringIO(), io.StringIO()
    log = logging.getLogger("letdgl")
    with (
        mock.patch.object(sys, "argv", ["letdgl", *map(str, arguments)]),
        mock.patch.multiple(log, handlers=[], propagate=True),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as exit_:
            code = exit_.code
        finally:
            log.setLevel(logging.NOTSET)
    if isinstance(code, str):
        return Result(1, stdout.getvalue(), f"{stderr.getvalue()}{code}\n")
    return Result(code or 0, stdout.getvalue(), stderr.getvalue())


def start_child(*arguments, signal_at=None, shard_pairs=None, environment=()):
    """`signal_at` is (function's dotted name, which call, signal): the child signals itself just before."""
    child = _children.Process(
        target=_child, args=(Path.cwd(), arguments, signal_at, shard_pairs, environment)
    )
    child.start()
    return child


def finish(child):
    child.join(180)
    if child.is_alive():
        child.kill()
        raise AssertionError("The command hangs.")
    return child.exitcode


def kill_at(function, call):
    return (function, call, signal.SIGKILL)


def _child(folder, arguments, signal_at, shard_pairs, environment):
    os.chdir(folder)
    os.environ.update(environment)
    if shard_pairs:
        mock.patch("letdgl.cache.building.SHARD_PAIRS", shard_pairs).start()
    if signal_at:
        name, fatal_call, number = signal_at
        original, calls = resolve_name(name), []

        def signalling(*args, **kwargs):
            calls.append(None)
            if len(calls) == fatal_call:
                os.kill(os.getpid(), number)
            return original(*args, **kwargs)

        mock.patch(name, signalling).start()
    sys.argv = ["letdgl", *map(str, arguments)]
    main()
