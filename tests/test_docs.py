"""The demo, and the docs' commands and examples in the folder that it leaves."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from letdgl.runtime.run import Run
from tests.support.samples import ROOT, folder_content

pytestmark = pytest.mark.slow


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), flags=re.S)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    command = [sys.executable, "-m", "letdgl", "demo"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return folder / "letdgl-demo", result.stdout


@pytest.fixture
def _in_the_demo(demo, monkeypatch):
    monkeypatch.chdir(demo[0])


def test_the_demo_learns_with_the_real_segmenters_and_calls_itself_a_toy(demo):
    folder, printed = demo
    assert re.findall(r"^\$ letdgl (\w+)", printed, flags=re.M) == [
        "build",
        "inspect",
        "inspect",
        "train",
        "eval",
        "explain",
    ]
    assert "toy" in printed and "model-written" in printed
    run = Run(folder / "run")
    assert (list(run.recipe.segmenters), run.index.model.encoder) == (["jieba", "pkuseg", "thulac"], "bilstm")
    assert run.index.history[run.index.best_epoch - 1].dev["accuracy"] > 0.65


def test_the_demo_leaves_a_users_folder_alone(cli):
    Path("train.tsv").write_text("mine")
    assert "not the demo's own" in cli("demo", "--out", ".").refusal()
    assert folder_content(".") == {"train.tsv": b"mine"}


@pytest.mark.usefixtures("_in_the_demo")
def test_the_guides_commands_run(cli):
    commands = [shlex.split(line) for block in blocks("docs/guide.md", "sh") for line in block.splitlines()]
    assert {command[1] for command in commands} == {
        "train",
        "eval",
        "predict",
        "rank",
        "explain",
        "build",
        "inspect",
    }
    for command in commands:
        cli(*command[1:]).ok()
    assert all(Path(name).stat().st_size for name in ("report.html", "scored.xlsx", "why.html", "cache.html"))
    assert Path("lattice.svg").read_bytes() == (ROOT / "docs" / "images" / "lattice.svg").read_bytes()


@pytest.mark.usefixtures("_in_the_demo")
def test_the_api_examples_run_and_dgls_own_layer_learns():
    torch.manual_seed(0)
    names = {}
    for block in blocks("docs/api.md", "python"):
        exec(block, names)
    assert names["messages"].shape == names["words"].shape
    assert sum(names["losses"][-9:]) < 0.7 * sum(names["losses"][:9])


def test_links_between_pages_lead_somewhere():
    links = [
        (page, target)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    for page, target in links:
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), (page.name, target)
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), flags=re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (page.name, target)
