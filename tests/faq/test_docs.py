"""The demo, and the docs' commands and examples in the folder that it leaves. They use both packages."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from letdgl import Faq, Matcher
from letdgl.runtime.run import Run
from letdgl.tables.pairs import read_pairs
from tests.support.manual import blocks, run_page
from tests.support.samples import INPUTS, ROOT, folder_content

pytestmark = pytest.mark.slow
PAGES = [page for page in sorted(ROOT.glob("docs/[!_]*.md")) if blocks(page) and ".zh" not in page.suffixes]


def english_words(text):
    """A plural, and an id with digits in it, may differ from run to run."""
    return {re.sub("e?s$", "", word) for word in re.findall(r"\b[A-Za-z]{3,}\b", text)}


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


def test_the_demo_begins_with_the_paper_and_what_it_shows_is_right(demo):
    folder, printed = demo
    commands = re.findall(r"^\$ letdgl (\w+)", printed, flags=re.M)
    assert commands == ["build", "train", "inspect", "train", "eval", "explain", *["faq"] * 9]
    assert len(printed.splitlines()) <= 40 and "toy" in printed and "model-written" in printed
    assert "No match" in printed and re.search(r"read as \{.*电脑.*\} and then as \{.*水果.*\}", printed)
    verdicts = re.findall(r"^  (Answer|Did you mean|No answer)", printed, flags=re.M)
    assert verdicts == ["Answer", "Did you mean", "No answer", "Did you mean", "Answer"]
    assert all(
        each in printed for each in ("退回原支付账户", "华为 where the entry has 苹果", "满69元免运费")
    )
    assert Run(folder / "let").index.model.kind == "let"
    run = Run(folder / "run")
    assert (list(run.recipe.segmenters), run.index.model.kind) == (["jieba", "pkuseg", "thulac"], "aligned")
    assert run.index.kept_dev["accuracy"] >= run.index.fallback_dev["accuracy"] > 0.7


@pytest.mark.usefixtures("_in_the_demo")
def test_near_misses_other_scripts_and_unknown_characters_get_their_labels(cli):
    cli("init", "--lexicon", "sample", "--out", "as-made").ok()
    untrained, trained = Matcher.load("as-made"), Matcher.load("run")
    pairs = [
        pair
        for name in ("traditional", "unknown-characters", "near-misses")
        for pair in read_pairs(INPUTS / "pairs" / f"{name}.tsv").pairs
    ]
    for matcher in (untrained, trained):
        wrong = []
        for pair in pairs:
            found = matcher.explain(pair.a, pair.b)
            if found.is_match != pair.label:
                wrong.append(pair)
            costliest = max(found.a.words + found.b.words, key=lambda word: word.cost)
            assert (
                pair.label
                or costliest.is_moved
                or not (costliest.text in pair.a and costliest.text in pair.b)
            ), pair
        assert not wrong


def test_near_misses_are_asked_back_and_rewordings_are_answered(demo):
    faq = Faq.build(INPUTS / "club" / "faq.tsv", "club", run=next(demo[0].glob("faq/model-*")))
    queries = pd.read_csv(INPUTS / "club" / "queries.tsv", sep="\t", keep_default_na=False)
    assert [each["answer"] or "" for each in faq.ask_many(list(queries["query"]))] == list(queries["answer"])


def test_the_demo_leaves_a_users_folder_alone(cli):
    Path("train.tsv").write_text("mine")
    assert "not the demo's own" in cli("demo", "--out", ".").refusal()
    assert folder_content(".") == {"train.tsv": b"mine"}


@pytest.fixture
def _in_a_copy_of_the_demo(demo):
    """The demo's models take a gigabyte. They never change in place, so they are linked."""

    def copy(source, target):
        (os.link if Path(source).suffix in (".safetensors", ".onnx", ".npy") else shutil.copy)(source, target)

    folder = shutil.copytree(demo[0], Path("letdgl-demo").resolve(), copy_function=copy)
    with contextlib.chdir(folder):
        yield
    shutil.rmtree(folder)


@pytest.mark.usefixtures("forget_plugins", "_in_a_copy_of_the_demo")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_print_what_it_shows(page, monkeypatch):
    """The figures, and so the pairs that are listed, depend on the CPU. The messages do not."""
    monkeypatch.setenv("COLUMNS", "100")
    for command, shown, printed in run_page(page):
        assert english_words(shown) <= english_words(printed), (command, printed)
    if page.name == "inspect.md":
        assert Path("lattice.svg").read_bytes() == (ROOT / "docs" / "images" / "lattice.svg").read_bytes()


def test_the_chinese_tutorial_has_the_same_examples():
    assert blocks(ROOT / "docs" / "tutorial.zh.md") == blocks(ROOT / "docs" / "tutorial.md") != []


def test_the_notebook_trains_its_layer(demo, forget_plugins):
    shutil.copytree(demo[0] / "graphs", "letdgl-demo/graphs")
    notebook, names = json.loads((ROOT / "examples" / "lattices.ipynb").read_text(encoding="utf-8")), {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["losses"][-1] < 0.7 * names["losses"][0]
    assert all(each.grad.any() for each in names["model"].annotations.parameters())


def test_links_between_pages_lead_somewhere():
    links = [
        (page, target)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/[!_]*.md")]
        for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    for page, target in links:
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), (page.name, target)
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), flags=re.M)
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in anchors, (page.name, target)
