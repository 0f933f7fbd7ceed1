import csv
from pathlib import Path

import numpy as np
import pytest

from letdgl.cache.building import build_cache
from letdgl.cache.folder import Cache
from letdgl.config import read_settings
from letdgl.errors import LetdglError
from letdgl.experiments import formats
from letdgl.experiments.plan import read_plan
from letdgl.experiments.running import RunScores
from letdgl.experiments.slices import slices_of
from letdgl.experiments.tables import ResultTable, main_table, slice_table, threshold_table
from letdgl.tables.pairs import Pair
from letdgl.tasks.match import MATCH
from tests.support.samples import DEMO, INPUTS, ROOT, folder_content, write_pairs


def cells(table):
    return table.rows[1:]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/experiments/*.toml")), ids=lambda path: path.stem)
def test_no_shipped_list_repeats_a_config(path):
    configs = [config for seeds in read_plan(Path(path.stem)).values() for config in seeds]
    assert len(set(configs)) == len(configs) > 1


def test_a_list_with_an_unknown_key_is_refused():
    Path("list.toml").write_text("seed = [0]\n[variants.a]")
    with pytest.raises(LetdglError, match=r"list\.toml"):
        read_plan(Path("list.toml"))


def test_tables_hold_means_spread_and_paired_differences():
    labels = (np.arange(100) < 40).astype(int)

    def wrong_on_first(count):
        return RunScores(
            MATCH,
            "accuracy",
            "fp32",
            {"accuracy": 0.5},
            0.5,
            labels,
            (labels ^ (np.arange(100) < count)).astype(float),
        )

    outcomes = {"old": [wrong_on_first(20), wrong_on_first(30)], "new": [wrong_on_first(0)]}
    old, new, trivial = cells(main_table(outcomes))
    assert old[:4] == ["old", "2", "50.0 ± 0.0", "75.0 ± 7.1"]
    assert new[3:7] == ["100.0"] * 4
    difference, low, high = map(float, new[7].replace("(", "").replace(")", "").replace("to", "").split())
    assert (difference, low, high) == (25, pytest.approx(17, abs=1), pytest.approx(33, abs=1))
    assert trivial[3:7] == ["60.0", "0.0", "50.0", "40.0"]
    slices = {"first": np.arange(100) < 20, "none": np.zeros(100, bool), "all": np.ones(100, bool)}
    assert cells(slice_table(outcomes, slices, "by place")) == [
        ["old", "0.0 ± 0.0"],
        ["new", "100.0, +100.0 (+100.0 to +100.0)"],
    ]


def test_runs_that_decide_alike_are_compared_on_the_metric_that_chose_them():
    labels, dev = np.tile([0, 1], 50), {"average_precision": 0.5}
    outcomes = {
        name: [RunScores(MATCH, "average_precision", "bf16", dev, 0.5, labels, scores)]
        for name, scores in (("flat", np.full(100, 0.1)), ("ranking", 0.1 + 0.1 * labels))
    }
    table = main_table(outcomes)
    assert table.rows[0][-1] == "Average precision less the first row's" and "bf16" in table.title
    assert table.rows[2][-1].startswith("+50.0 (+4")


def test_each_seed_decides_at_its_own_threshold():
    labels, scores = np.array([0, 0, 1, 1]), np.array([0.1, 0.6, 0.8, 0.9])
    outcomes = {
        "one": [RunScores(MATCH, "accuracy", "fp32", {}, each, labels, scores) for each in (0.7, 0.5)]
    }
    assert cells(threshold_table(outcomes)) == [["one", "0.60", "87.5 ± 17.7", "90.0 ± 14.1", ""]]


def test_slices_mark_ambiguous_words_and_disputed_splits(real_recipe):
    hotel = "北京人和宾馆"
    pairs = [Pair("猫", "狗", 0), Pair("猫", "苹果", 0), Pair("猫", hotel, 1), Pair(hotel, hotel, 1)]
    slices = slices_of(build_cache(pairs, real_recipe, name="four", encoder="bilstm"))
    assert slices["A word has several senses"].tolist()[:2] == [False, True]
    assert slices["The segmenters disagree"].tolist() == [False, False, True, True]
    # 苹果 is one of its pair's two words, which is not over half.
    assert slices["Over half of the words have"].tolist()[:2] == [False, False]
    assert slices["On over half of the words"].tolist() == [False, False, False, True]


def test_a_configs_name_stays_text_in_each_format():
    table = ResultTable("Title", [["Config", "Accuracy"], ["=a|b_1 & 50% <i>", "1.0 ± 0.5"]])
    assert formats.markdown(table).endswith(r"| =a\|b_1 & 50% \<i> | 1.0 ± 0.5 |")
    assert r"=a$|$b\_1 \& 50\% $<$i$>$ & 1.0 $\pm$ 0.5 \\" in formats.latex(table).splitlines()
    assert formats.comma_separated(table).endswith("'=a|b_1 & 50% <i>,1.0 ± 0.5")


@pytest.fixture
def experiment(cli, tiny_config):
    def run(variants, *flags):
        opening = f'config = "{tiny_config}"\nseeds = [0, 1]\ncommon.training.epochs = 1\n[variants]\n'
        Path("list.toml").write_text(opening + variants)
        return cli("experiment", "list.toml", "--precision", "fp32", *flags).ok().stdout

    return run


def test_it_reports_what_training_measured_and_reuses_a_run_until_its_data_changes(experiment, recipe_flags):
    rows = [("苹果", "苹果手机", 1), ("小米", "怎么吃", 0), ("退货", "想退货", 1)] * 4
    flags = [
        "whole = {}",
        "--train",
        write_pairs("pairs.tsv", rows),
        "--dev",
        DEMO / "dev.tsv",
        *recipe_flags,
    ]
    (row,) = csv.DictReader(experiment(*flags, "--format", "csv").splitlines())
    assert (row["config"], row["seeds"], row["dev_accuracy"]) == ("whole", "2", row["accuracy"])
    written = folder_content("experiments")
    assert f"| whole | 2 | {float(row['accuracy']):.1f} ± " in experiment(*flags)
    assert folder_content("experiments") == written
    write_pairs("pairs.tsv", [(a, b, 1 - label) for a, b, label in rows])
    assert r"\begin{tabular}" in experiment(*flags, "--seed", 0, "--format", "latex")
    assert len(list(Path("experiments/runs").glob("[!.]*"))) == 3


def test_the_counterfactuals_of_its_runs_lie_in_its_own_folder(experiment, tiny_cache):
    experiment("robust = { training.robust = true }", "--train", tiny_cache, "--dev", tiny_cache, "--seed", 0)
    assert [each.parent for each in Path().rglob("counterfactuals-*/")] == [Path("experiments/graphs")]


def test_it_reports_on_several_sets_of_pairs_and_by_a_column(cli, experiment, tiny_cache):
    kinds = write_pairs(
        "kinds.tsv", [("a", "b", "label", "kind"), *[("退货", "想退货", 1, "x"), ("小米", "吃", 0, "y")] * 2]
    )
    flags = [
        "whole = {}",
        "--train",
        tiny_cache,
        "--test",
        tiny_cache,
        "--test",
        kinds,
        "--by",
        "kind",
        "--seed",
        0,
    ]
    rows = list(csv.DictReader(experiment(*flags, "--format", "csv").splitlines()))
    assert [(row["pairs"], row["group"]) for row in rows] == [
        (str(tiny_cache), ""),
        *(("kinds.tsv", each) for each in ("", "x", "y")),
    ]
    assert 2 * float(rows[1]["accuracy"]) == float(rows[2]["accuracy"]) + float(rows[3]["accuracy"])
    assert "Accuracy by kind (kinds.tsv)" in experiment(*flags)
    assert "column sort" in cli("experiment", "list.toml", *flags[1:], "--by", "sort").refusal()


def test_an_ablation_of_segmenters_needs_only_the_one_cache(cli, experiment, recipe_flags, monkeypatch):
    hard = [line.split("\t") for line in (INPUTS / "hard-text.tsv").read_text(encoding="utf-8").splitlines()]
    pairs = write_pairs(
        "pairs.tsv", [*hard, ("北京人和宾馆为什么" * 40, "花呗 4g", 1), ("有什么", "W" * 700, 0)]
    )
    Path("terms.txt").write_text("京人和", encoding="utf-8")
    fresh = {}
    for names in ("jieba,thulac", "thulac", "jieba,chars"):
        cli(
            "build", pairs, *recipe_flags, "--user-dict", "terms.txt", "--segmenters", names, "--out", names
        ).ok()
        fresh[Cache(Path(names)).recipe.digest] = Cache(Path(names))
    monkeypatch.setattr("letdgl.graph.assembly.load_segmenter", None)
    variants = (
        'both = {}\nthulac.recipe.segmenters = ["thulac"]\nchars.recipe.segmenters = ["jieba", "chars"]'
    )
    experiment(variants, "--train", "jieba,thulac", "--dev", "jieba,thulac", "--seed", 0)
    made = [Cache(folder) for folder in Path("experiments/graphs").glob("[!.]*")]
    assert len(made) == 2
    for cache in made:
        assert cache.manifest.shards == fresh[cache.recipe.digest].manifest.shards


def test_configs_are_found_by_name(cli, tiny_cache):
    assert "experiments/bert-ablations" in cli("configs").ok().stdout
    assert cli("configs", "default").ok().stdout == (ROOT / "configs" / "default.toml").read_text()
    assert read_settings(Path("aligned-tuned"))["training"]["tune_encoder"]
    assert (
        "bert-ablations"
        in cli("experiment", "ablatoins", "--train", tiny_cache, "--dev", tiny_cache).refusal()
    )
