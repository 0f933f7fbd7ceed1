"""The scripts in examples/, run as a user runs them."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from safetensors.torch import load_file

from letdgl.models.registry import MODELS
from letdgl.runtime.run import Run
from tests.support import commands
from tests.support.samples import ROOT


@pytest.fixture
def example(monkeypatch):
    """A script in the place of `letdgl`. What it registers is forgotten afterwards."""
    monkeypatch.setitem(MODELS, "gat", None)

    def run(name, *arguments):
        def script():
            runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
            sys.exit()

        with monkeypatch.context() as patch:
            patch.setattr(commands, "main", script)
            return commands.run_cli(*arguments).ok().stdout

    return run


def test_a_swapped_stage_learns_is_compared_and_explains(example, cli, tiny_cache, tiny_run):
    data = ["--train", tiny_cache, "--dev", tiny_cache, "--encoder", "bilstm", "--batch-size", 8]
    example("swap_stage.py", "train", "--model", "gat", *data, "--epochs", 8, "--patience", 8, "--out", "run")
    history, weights = Run(Path("run")).index.history, load_file("run/model.safetensors")
    assert history[-1].loss < 0.7 * history[0].loss
    # GATConv's bias starts at zero.
    assert weights["sagt.from_later.bias"].any() and "sagt.update_word.weight_ih" not in weights
    found = json.loads(example("swap_stage.py", "eval", "run", tiny_cache, "--against", tiny_run, "--json"))
    original = cli("eval", tiny_run, tiny_cache, "--json").json()["accuracy"]
    assert found["against"]["difference"] == pytest.approx(found["accuracy"] - original)
    assert "电脑" in example("swap_stage.py", "explain", "run", "苹果手机", "苹果")
    assert "score" in example("swap_stage.py", "explain", "run", "zz", "qq", "--json")  # with no sense at all


def test_the_plain_loop_learns(example, tiny_cache):
    printed = example("plain_loop.py", tiny_cache, tiny_cache, "--epochs", 15)
    first, *_, last = (list(map(float, re.findall(r"\d\.\d+", line))) for line in printed.splitlines())
    assert last[0] < 0.7 * first[0] and last[1] > 0.8
