"""The scripts in examples/, run as a user runs them."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from safetensors.torch import load_file

import letdgl
from letdgl.runtime.run import Run
from tests.support import commands
from tests.support.samples import DEMO, ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def example(monkeypatch):
    """A script in the place of `letdgl`."""

    def run(name, *arguments):
        def script():
            runpy.run_path(str(EXAMPLES / name), run_name="__main__")
            sys.exit()

        with monkeypatch.context() as patch:
            patch.setattr(commands, "main", script)
            return commands.run_cli(*arguments).ok().stdout

    return run


def test_a_swapped_stage_learns_is_compared_and_explains(cli, tiny_cache, tiny_run, forget_plugins):
    def with_code(*arguments):
        return cli(*arguments, "--code", EXAMPLES / "swap_stage.py").ok().stdout

    data = ["--train", tiny_cache, "--dev", tiny_cache, "--encoder", "bilstm", "--batch-size", 8]
    with_code("train", "--model", "gat", *data, "--epochs", 8, "--patience", 8, "--out", "run")
    history, weights = Run(Path("run")).index.history, load_file("run/model.safetensors")
    assert history[-1].loss < 0.7 * history[0].loss
    # GATConv's bias starts at zero.
    assert weights["sagt.from_later.bias"].any() and "sagt.update_word.weight_ih" not in weights
    found = json.loads(with_code("eval", "run", tiny_cache, "--against", tiny_run, "--json"))
    original = cli("eval", tiny_run, tiny_cache, "--json").json()["accuracy"]
    assert found["against"]["difference"] == pytest.approx(found["accuracy"] - original)
    assert "电脑" in with_code("explain", "run", "苹果手机", "苹果")
    assert "score" in with_code("explain", "run", "zz", "qq", "--json")  # with no sense at all
    forget_plugins()
    assert "--code FILE.py" in cli("eval", "run", tiny_cache).refusal()


def test_parts_of_speech_are_cached_read_and_compared_with_let(cli, recipe_flags, forget_plugins):
    code = ["--code", EXAMPLES / "parts_of_speech.py"]
    cli("build", DEMO / "dev.tsv", *code, "--annotators", "pos", *recipe_flags, "--out", "cache").ok()
    pair = cli("inspect", "cache", "--find", "苹果", "--json").json()["pairs"][0]
    assert {word["text"]: word["annotations"] for side in "ab" for word in pair[side]["words"]}["苹果"] == {
        "pos": "n"
    }
    data = ["--train", "cache", "--dev", "cache", "--epochs", 1, "--format", "csv"]
    table = cli("experiment", EXAMPLES / "parts_of_speech.toml", *code, *data).ok().stdout.splitlines()
    assert [row.split(",")[:2] for row in table[1:]] == [["LET", "2"], ["LET with parts of speech", "2"]]
    weights = [
        load_file(path).get("annotations.embedding.weight")
        for path in Path().glob("experiments/runs/*/model.*")
    ]
    assert sorted(each is not None and bool(each.any()) for each in weights) == [False, False, True, True]
    assert not Path("experiments/graphs").exists()


@pytest.mark.slow
def test_the_plain_loop_trains_let_and_the_commands_take_its_run(example, cli, tiny_cache):
    printed = example(
        "plain_loop.py", tiny_cache, tiny_cache, "--encoder", "bilstm", "--epochs", 15, "--out", "run"
    )
    first, *_, last = (list(map(float, re.findall(r"\d\.\d+", line))) for line in printed.splitlines())
    assert last[0] < 0.7 * first[0] and last[1] > 0.8
    assert cli("eval", "run", tiny_cache, "--json").json()["accuracy"] == pytest.approx(last[1], abs=0.001)


def test_a_layer_over_the_lattice_learns_and_needs_dgl(cli, tiny_cache, forget_plugins):
    code = ["--code", EXAMPLES / "own_layer.py"]
    data = ["--train", tiny_cache, "--dev", tiny_cache, "--encoder", "bilstm", "--batch-size", 8]
    cli("train", *code, "--model", "smooth", *data, "--epochs", 6, "--patience", 6, "--out", "run").ok()
    history, model = Run(Path("run")).index.history, letdgl.load_model("run")
    assert history[-1].loss < 0.7 * history[0].loss
    model(letdgl.GraphDataset(tiny_cache)[0][0]).backward()
    assert all(each.grad.any() for each in model.annotations.parameters())
    assert "cannot be converted to ONNX" in cli("export", "run", *code, "--out", "export").refusal()


def test_hugging_faces_trainer_trains_let(example, cli, tiny_cache):
    flags = ["--encoder", "bilstm", "--epochs", 15, "--rate", 0.003, "--out", "run"]
    accuracy = float(example("with_trainer.py", tiny_cache, tiny_cache, *flags).split()[-1])
    assert accuracy > 0.8
    assert cli("eval", "run", tiny_cache, "--json").json()["accuracy"] == pytest.approx(accuracy, abs=0.001)
