import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.experiments.plan import read_plan
from benchmarks.experiments.running import Bench, Outcome
from benchmarks.experiments.slices import labels_and_slices
from benchmarks.experiments.tables import main_table, slice_table, threshold_table
from letdgl.cache.building import build_cache
from letdgl.config import read_settings
from letdgl.errors import LetdglError
from letdgl.models.registry import make_config
from letdgl.runtime.devices import Runtime
from letdgl.tables.pairs import Pair
from tests.support.samples import DEMO, ROOT, folder_content, write_pairs


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/experiments/*.toml")), ids=lambda path: path.stem)
def test_no_shipped_list_repeats_a_config(path):
    configs = [config for seeds in read_plan(path, {}).values() for config in seeds]
    assert len(set(configs)) == len(configs) > 1


def test_a_list_with_an_unknown_key_is_refused():
    Path("list.toml").write_text("seed = [0]\n[variants.a]")
    with pytest.raises(LetdglError, match=r"list\.toml"):
        read_plan(Path("list.toml"), {})


def test_tables_hold_means_spread_and_paired_differences():
    labels = np.arange(100) < 40

    def wrong_on_first(count):
        return Outcome({"accuracy": 0.5}, (labels ^ (np.arange(100) < count)).astype(float), 0.5)

    outcomes = {"old": [wrong_on_first(20), wrong_on_first(30)], "new": [wrong_on_first(0)]}
    old, new, trivial = cells(main_table(outcomes, labels))
    assert old[:4] == ["old", "2", "50.0 ± 0.0", "75.0 ± 7.1"]
    assert new[3:6] == ["100.0"] * 3
    difference, low, high = map(float, new[6].replace("(", "").replace(")", "").replace("to", "").split())
    assert (difference, low, high) == (25, pytest.approx(17, abs=1), pytest.approx(33, abs=1))
    assert trivial[3:6] == ["60.0", "0.0", "40.0"]
    slices = {"first": np.arange(100) < 20, "none": np.zeros(100, bool)}
    assert cells(slice_table(outcomes, labels, slices)) == [
        ["old", "0.0 ± 0.0"],
        ["new", "100.0, +100.0 (+100.0 to +100.0)"],
    ]


def test_each_seed_decides_at_its_own_threshold():
    labels, scores = np.array([0, 0, 1, 1]), np.array([0.1, 0.6, 0.8, 0.9])
    outcomes = {"one": [Outcome({}, scores, 0.7), Outcome({}, scores, 0.5)]}
    assert cells(threshold_table(outcomes, labels)) == [["one", "0.60", "87.5 ± 17.7", "90.0 ± 14.1"]]


def test_slices_mark_ambiguous_words_and_disputed_splits(real_recipe):
    hotel = "北京人和宾馆"
    pairs = [Pair("猫", "狗", 0), Pair("猫", "苹果", 0), Pair("猫", hotel, 1), Pair(hotel, hotel, 1)]
    labels, slices = labels_and_slices(build_cache(pairs, real_recipe, name="four", encoder="bilstm"))
    assert labels.tolist() == [0, 0, 1, 1]
    assert slices["A word has several senses"].tolist()[:2] == [False, True]
    assert slices["The segmenters disagree"].tolist() == [False, False, True, True]
    # 苹果 is one of its pair's two words, which is not over half.
    assert slices["Over half of the words have"].tolist()[:2] == [False, False]
    assert slices["On over half of the words"].tolist() == [False, False, False, True]


def test_a_run_is_reused_until_its_settings_or_data_change(tiny_config, tiny_encoder):
    rows = [("苹果", "苹果手机", 1), ("小米", "怎么吃", 0)] * 5
    pairs = write_pairs("pairs.tsv", rows)
    bench = Bench(Path("work"), train=pairs, dev=pairs, reported=pairs, runtime=Runtime.choose("cpu", "fp32"))
    recipe = {
        "recipe": {"lexicon": "sample", "segmenters": ["chars"]},
        "model": {"encoder": str(tiny_encoder)},
    }
    config = make_config(read_settings(tiny_config), recipe)

    first, written = bench.outcome(config), folder_content("work")
    assert bench.outcome(config).scores.tolist() == first.scores.tolist()
    assert folder_content("work") == written
    reseeded = make_config(config.model_dump(), {"training": {"seed": 1}})
    assert bench.outcome(reseeded).scores.tolist() != first.scores.tolist()
    halved = Bench(
        Path("work"), train=pairs, dev=pairs, reported=pairs, runtime=Runtime.choose("cpu", "bf16")
    )
    assert halved.outcome(config).scores.tolist() != first.scores.tolist()
    write_pairs("pairs.tsv", [(a, b, 1 - label) for a, b, label in rows])
    assert bench.outcome(config).scores.tolist() != first.scores.tolist()


def test_the_command_reports_what_training_measured_on_dev(tiny_config, tiny_encoder):
    Path("list.toml").write_text(
        f"""config = "{tiny_config}"
        seeds = [0, 1]
        common = {{ model.encoder = "{tiny_encoder}", recipe.segmenters = ["jieba"], training.epochs = 1 }}
        variants = {{ whole = {{}}, chars = {{ recipe.segmenters = ["chars"] }} }}"""
    )
    data = ["--train", DEMO / "test.tsv", "--dev", DEMO / "dev.tsv", "--lexicon", "sample"]
    command = [
        sys.executable,
        "-m",
        "benchmarks.experiments",
        "list.toml",
        "work",
        *data,
        "--precision",
        "fp32",
    ]
    result = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    whole, chars, _ = cells(result.stdout.split("\n\n")[1])
    assert (whole[:2], chars[:2]) == (["whole", "2"], ["chars", "2"])
    assert (whole[2], chars[2]) == (whole[3], chars[3])
