"""Training the aligned model never leaves it worse than it was."""

import sys
from pathlib import Path

import pytest

from letdgl import Matcher
from letdgl.runtime.run import Run
from letdgl.tables.pairs import read_pairs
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
