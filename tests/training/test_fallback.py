"""Training the aligned model never leaves it worse than it was."""

import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from letdgl import Matcher
from letdgl.runtime.run import Run
from letdgl.tables.pairs import read_pairs
from letdgl.training.few_pairs import shows_gain
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import DEMO, write_pairs

PAIRS = read_pairs(DEMO / "dev.tsv").pairs


@pytest.fixture
def misleading(tiny_cache):
    """Training on dev's own pairs with their labels turned round."""
    wrong = write_pairs("wrong.tsv", [(a, b, 1 - int(target)) for a, b, target, _ in PAIRS])
    flags = [
        "--epochs",
        5,
        "--patience",
        5,
        "--batch-size",
        8,
        "--learning-rate",
        0.01,
        "--precision",
        "fp32",
    ]
    return ["train", "--model", "aligned", "--train", wrong, "--dev", tiny_cache, *flags, "--out", "run"]


def scores(run):
    return Matcher.load(run, precision="fp32").predict([pair[:2] for pair in PAIRS])


def test_pairs_that_mislead_leave_the_untrained_model(cli, misleading, aligned_run):
    assert "No epoch showed a gain" in cli(*misleading).ok().stderr
    index = Run(Path("run")).index
    assert index.history[-1].dev["auc"] < index.kept_dev["auc"] and not index.is_trained
    assert scores("run") == pytest.approx(scores(aligned_run), abs=1e-3)
    assert index.threshold == 0.5


def test_they_leave_a_trained_model_as_it_was_too(cli, misleading, trained_aligned_run):
    cli(*misleading, "--init-from", trained_aligned_run).ok()
    index, earlier = Run(Path("run")).index, Run(trained_aligned_run).index
    assert (scores("run") == scores(trained_aligned_run)).all()
    assert index.is_trained and index.threshold == earlier.threshold


def test_an_epoch_that_gains_is_kept(trained_aligned_run):
    index = Run(trained_aligned_run).index
    assert index.best_epoch and index.kept_dev["auc"] > index.fallback_dev["auc"] + 0.05


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
@pytest.mark.parametrize("minutes", [0, 10], ids=["with a checkpoint", "before any"])
def test_a_killed_run_still_has_its_fallback(cli, misleading, aligned_run, minutes):
    point = kill_at("letdgl.training.step.Stepper.update", 3)
    assert finish(start_child(*misleading, "--checkpoint-minutes", minutes, signal_at=point)) < 0
    cli(*misleading, "--resume").ok()
    assert scores("run") == pytest.approx(scores(aligned_run), abs=1e-3)


def test_few_pairs_rescale_the_costs_but_never_cheapen_a_marked_word(cli, recipe_flags, aligned_run):
    """Here only the short pairs match, and an epoch is too slow to learn that."""
    things, tail = ["手机", "快递", "积分", "发票", "订单", "会员"], "我的账户到底应该在哪里修改"
    rows = [
        (one + end, other + end, int(not end)) for one, other in permutations(things, 2) for end in (tail, "")
    ]
    pairs = write_pairs("pairs.tsv", rows)
    flags = ["--epochs", 1, "--learning-rate", 1e-9, "--near-misses", 0, "--precision", "fp32"]
    log = (
        cli(
            "train",
            "--model",
            "aligned",
            "--train",
            pairs,
            "--dev",
            pairs,
            *recipe_flags,
            *flags,
            "--out",
            "run",
        )
        .ok()
        .stderr
    )
    assert "Rescaled" in log and not Run(Path("run")).index.best_epoch
    before, after = (Matcher.load(run, precision="fp32") for run in (aligned_run, "run"))
    assert after.predict(rows[1][:2]) > before.predict(rows[1][:2])
    marked = [("3个", "5个"), ("喜欢", "不喜欢")]
    assert (after.predict(marked) <= before.predict(marked) + 1e-4).all()
    assert after.predict((tail, tail)) == pytest.approx(before.predict((tail, tail)), abs=1e-4)
    found = after.explain(*rows[1][:2])
    assert found.logit == pytest.approx(
        found.base - sum(word.cost for word in found.a.words + found.b.words), abs=1e-3
    )


def test_a_rescaling_must_decide_better_and_not_only_rank_better():
    labels = np.arange(400) % 2
    noise = np.random.default_rng(0).normal(size=400)
    before, sharper = 2 * labels - 1 + noise, 4 * labels - 2 + noise
    assert shows_gain(labels, sharper, before, "accuracy")
    assert not shows_gain(labels, sharper + 3, before, "accuracy")
