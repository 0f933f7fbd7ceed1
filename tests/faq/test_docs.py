"""The demo, and the docs' commands and examples in the folder that it leaves. They use both packages."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from letdgl import Faq, Matcher
from letdgl.runtime.run import Run
from letdgl.tables.pairs import read_pairs
from tests.support.samples import INPUTS, ROOT, folder_content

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


@pytest.mark.usefixtures("_in_the_demo")
def test_the_readmes_answer_is_what_the_command_prints(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    (session,) = blocks("README.md", "console")
    command, *shown = session.splitlines()
    printed = cli(*shlex.split(command)[2:]).ok().stdout.splitlines()

    def words_and_figures(lines):
        """The figures' last digits, and the order of nearly equal words, depend on the CPU."""
        words = [sorted(re.findall(r"[^\W\d]+", line)) for line in lines]
        return words, [each for line in lines for each in sorted(map(float, re.findall(r"-?\d+\.\d+", line)))]

    (words, figures), (shown_words, shown_figures) = map(words_and_figures, (printed, shown))
    assert words == shown_words and figures == pytest.approx(shown_figures, abs=0.11)


@pytest.mark.usefixtures("_in_the_demo")
def test_the_guides_commands_run(cli):
    commands = [shlex.split(line) for block in blocks("docs/guide.md", "sh") for line in block.splitlines()]
    assert {command[1] for command in commands} >= {
        "faq",
        "init",
        "duplicates",
        "train",
        "explain",
        "inspect",
    }
    for command in commands:
        cli(*command[1:]).ok()
    assert all(Path(name).stat().st_size for name in ("report.html", "scored.xlsx", "why.html", "cache.html"))
    assert Path("lattice.svg").read_bytes() == (ROOT / "docs" / "images" / "lattice.svg").read_bytes()


@pytest.mark.usefixtures("_in_the_demo")
def test_the_python_examples_run(forget_plugins):
    names = {}
    for block in (
        blocks("docs/api.md", "python")
        + blocks("docs/explorer.md", "python")
        + blocks("docs/extending.md", "python")
    ):
        exec(block, names)
    assert names["messages"].shape == names["words"].shape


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
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in anchors, (page.name, target)
