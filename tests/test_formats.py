"""Caches and runs of format 1 keep opening. The fixtures are never rebuilt."""

import json
import shutil
from pathlib import Path

import pytest

from letdgl import GraphDataset, Matcher
from tests.support.commands import finish, start_child
from tests.support.samples import INPUTS, ROOT

FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def _copies():
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)


def edit(path, **changes):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_bytes()) | changes))


def test_a_cache_of_format_1_opens(cli):
    assert cli("inspect", "cache", "--verify", "--json").json()["positives"] == 2
    pair = cli("inspect", "cache", "--pair", 0, "--json").json()
    assert {key: pair["a"][key] for key in ("text", "words", "edges")} == EXPECTED["first_text"]
    assert [label for _, label in GraphDataset("cache")] == [1, 0, 1, 0]


def test_a_run_of_format_1_gives_the_scores_it_gave(cli):
    matcher = Matcher.load("run", precision="fp32")
    assert matcher.predict(INPUTS / "clean.tsv") == pytest.approx(EXPECTED["scores"], abs=1e-5)
    assert cli("eval", "run", "cache", "--json").json()["tuned"]["threshold"] == EXPECTED["threshold"]
    cli("train", "--train", "cache", "--init-from", "run", "--epochs", 1, "--out", "tuned").ok()


def test_an_unfinished_run_of_format_1_resumes(cli):
    cli(
        "train",
        "--train",
        "cache",
        "--dev",
        "cache",
        "--resume",
        "--precision",
        "fp32",
        "--out",
        "unfinished",
    ).ok()
    scores = Matcher.load("unfinished", precision="fp32").predict(INPUTS / "clean.tsv")
    assert scores == pytest.approx(EXPECTED["scores"], abs=1e-3)


@pytest.mark.parametrize(
    "flags",
    [["--resume", "--out", "unfinished"], ["--init-from", "run", "--epochs", 1, "--out", "tuned"]],
    ids=["resume", "init-from"],
)
def test_a_run_from_before_residuals_continues_as_it_was_and_refuses_them(cli, flags):
    Path("config.toml").write_text("model.residuals = true")
    command = ["train", "--train", "cache", "--dev", "cache", *flags]
    assert "residuals = False, not True" in cli(*command, "--config", "config.toml").refusal()
    cli(*command).ok()
    index = json.loads(Path(flags[-1], "run.json").read_bytes())
    assert (index["finished"], index["model"]["residuals"]) == (True, False)


def test_a_newer_format_is_refused_by_name_and_not_overwritten(cli, recipe_flags):
    edit("cache/manifest.json", format_version=7)
    edit("run/run.json", format_version=8)
    assert "cache of format 7" in cli("inspect", "cache").refusal()
    assert (
        "cache of format 7" in cli("build", INPUTS / "clean.tsv", *recipe_flags, "--out", "cache").refusal()
    )
    assert "run of format 8" in cli("explain", "run", "你", "我").refusal()
    assert "run of format 8" in cli("train", "--train", "cache", "--out", "run", "--overwrite").refusal()


@pytest.mark.parametrize("name", ["model.safetensors", "encoder.json", "run.json", "recipe/recipe.json"])
def test_a_cut_off_run_is_called_damaged(cli, name):
    path = Path("run") / name
    path.write_bytes(path.read_bytes()[:100])
    assert "is damaged" in cli("explain", "run", "你", "我").refusal()


def test_a_run_cannot_name_code_to_execute():
    Path("run/planted.py").write_text("open('ran', 'w')")
    named = {"AutoModel": "planted.Model", "AutoConfig": "planted.Config"}
    edit("run/encoder.json", auto_map=named, _name_or_path="run", attn_implementation="planted")
    assert finish(start_child("eval", "run", "cache", "--json")) == 0
    assert not Path("ran").exists()
    edit("run/encoder.json", model_type="planted")
    assert finish(start_child("eval", "run", "cache", "--json")) == 1
    assert not Path("ran").exists()
