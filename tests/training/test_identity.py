"""Each part of what a run or a cache is made from is changed in turn."""

import shutil
from pathlib import Path

import pytest

from letdgl.plugin_source import source_of
from letdgl.runtime.run import Run
from tests.support.samples import DEMO, write_encoder

CODE = """
import letdgl

@letdgl.segmenter("twos", version="1")
def twos(text):
    return [(start, start + 2) for start in range(0, len(text) - 1, 2)]

@letdgl.model("mine", version="1")
class Mine(letdgl.Let):
    shift = 1
"""
RECIPE = ["--code", "mine.py", "--segmenters", "twos", "--lexicon", "sample", "--encoder", "encoder"]
RECIPE += ["--user-dict", "terms.txt"]
MODEL = ["--model", "mine", "--sememe-vectors", "vectors.txt", "--epochs", 1, "--precision", "fp32"]
TRAIN = ["train", "--train", "pairs.tsv", "--dev", "pairs.tsv", *RECIPE, *MODEL, "--out", "run"]


def edit(file, old, new):
    return lambda: Path(file).write_text(Path(file).read_text().replace(old, new, 1))


CHANGES = {
    "pairs": edit("pairs.tsv", "\t1\n", "\t0\n"),
    "user_terms": edit("terms.txt", "花呗", "借呗"),
    "segmenter twos": edit("mine.py", "- 1, 2", "- 1, 3"),
    "model mine": edit("mine.py", "shift = 1", "shift = 2"),
    "encoder": lambda: write_encoder(Path("encoder"), layers=2),
    "sememe vectors": edit("vectors.txt", "0.5", "0.7"),
}
OF_A_CACHE = ["pairs", "user_terms", "segmenter twos"]


@pytest.fixture
def run(cli, tiny_encoder, forget_plugins):
    shutil.copytree(tiny_encoder, "encoder")
    shutil.copy(DEMO / "dev.tsv", "pairs.tsv")
    for name, content in {"mine.py": CODE, "terms.txt": "花呗\n", "vectors.txt": "1 2\n水果 0.5 1\n"}.items():
        Path(name).write_text(content)

    def in_a_new_process(*arguments):
        forget_plugins()
        return cli(*arguments)

    return in_a_new_process


@pytest.mark.parametrize("part", OF_A_CACHE)
def test_build_names_what_changed_and_builds_again(run, part):
    build = ["build", "pairs.tsv", *RECIPE, "--out", "cache"]
    run(*build).ok()
    assert "up to date" in run(*build).ok().stderr
    CHANGES[part]()
    (line,) = [line for line in run(*build).ok().stderr.splitlines() if line.startswith("Replacing")]
    assert part in line


@pytest.mark.parametrize("part", CHANGES)
def test_a_finished_run_is_not_taken_for_one_of_other_parts(run, part):
    run(*TRAIN).ok()
    assert "already finished" in run(*TRAIN, "--resume").ok().stderr
    CHANGES[part]()
    assert part in run(*TRAIN, "--resume").refusal()


def test_resuming_compares_the_settings_the_teacher_and_the_earlier_run(
    run, tiny_run, aligned_run, trained_aligned_run
):
    train = ["train", "--model", "aligned", "--train", "pairs.tsv", "--epochs", 1, "--out", "run", "--resume"]
    same = ["--teacher", tiny_run, "--init-from", aligned_run]
    run(*train, *same).ok()
    assert "already finished" in run(*train, *same).ok().stderr
    assert "seed = 0, not 1" in run(*train, *same, "--seed", 1).refusal()
    assert "its teacher differed" in run(*train, "--teacher", aligned_run).refusal()
    assert "its teacher differed" in run(*train).refusal()
    assert "its --init-from run differed" in run(*train, *same, "--init-from", trained_aligned_run).refusal()


@pytest.mark.parametrize("part", ["segmenter twos", "model mine"])
def test_a_run_is_not_scored_with_edited_code(run, part):
    run(*TRAIN).ok()
    CHANGES[part]()
    for command in ("eval", "predict"):
        assert (
            f"The code of the {part} has changed"
            in run(command, "run", "pairs.tsv", "--code", "mine.py").refusal()
        )


def test_graphs_of_earlier_code_are_not_trained_on(run):
    run("build", "pairs.tsv", *RECIPE, "--out", "cache").ok()
    CHANGES["segmenter twos"]()
    assert "segmenter twos" in run("train", "--train", "cache", "--code", "mine.py", "--out", "run").refusal()


def test_an_experiment_trains_again_after_each_change(run):
    Path("list.toml").write_text("seeds = [0]\n[variants]\nLET = {}\n")
    for count, change in enumerate([lambda: None, *CHANGES.values()], 1):
        change()
        for _ in range(2):
            run("experiment", "list.toml", "--train", "pairs.tsv", "--dev", "pairs.tsv", *RECIPE, *MODEL).ok()
        assert len(list(Path("experiments/runs").glob("*/run.json"))) == count


def test_counterfactuals_are_made_again_for_other_pairs_graphs_and_judges(run):
    for count, part in enumerate([None, *OF_A_CACHE, "encoder"], 1):
        CHANGES.get(part, lambda: None)()
        run(*TRAIN, "--robust", "--overwrite").ok()
        assert len(list(Path("graphs").glob("counterfactuals-*"))) == count


def test_a_run_goes_on_without_its_encoders_folder_unless_that_must_judge(run):
    run(*TRAIN).ok()
    assert Run(Path("run")).index.model.encoder == "local:encoder"
    more = ["train", "--init-from", "run", "--train", "pairs.tsv", "--code", "mine.py", "--epochs", 1]
    run(*more, "--out", "second").ok()
    assert "Give that folder as --encoder" in run(*more, "--robust", "--out", "third").refusal()
    run(*more, "--robust", "--encoder", "encoder", "--out", "third").ok()


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("import re", "import os, re", False),
        ("OTHER = 1", "OTHER = 2", False),
        ("Cuts.", "Cuts a text.", False),
        ("print(cut('a'))", "print(re.escape('b'))", False),
        ("SIZE = 2", "SIZE = 3", True),
        ("add('苹果')", "add('手机')", True),
    ],
)
def test_only_what_a_plugin_uses_counts_as_its_code(old, new, counts):
    code = """
import re
SIZE = 2
OTHER = 1
WORDS = set()
WORDS.add('苹果')

def cut(text):
    "Cuts."
    return [each for each in re.findall("." * SIZE, text) if each in WORDS]

if __name__ == "__main__":
    print(cut('a'))
"""
    Path("a.py").write_text(code)
    Path("b.py").write_text(code.replace(old, new))
    assert (
        source_of(str(Path("a.py").resolve()), "cut") != source_of(str(Path("b.py").resolve()), "cut")
    ) == counts
