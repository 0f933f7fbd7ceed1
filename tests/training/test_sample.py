import shutil
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.models.let.model import Let
from letdgl.review.sampling import drawn
from letdgl.runtime.run import Run
from letdgl.training import loop
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import DEMO


@pytest.fixture
def command(tiny_cache, tiny_config):
    data = ["--train", tiny_cache, "--dev", tiny_cache]
    return [
        "train",
        *data,
        "--config",
        tiny_config,
        "--encoder",
        "bilstm",
        "--batch-size",
        8,
        "--device",
        "cpu",
    ]


def test_hard_pairs_are_likelier_easy_ones_stay_wrong_ones_go_and_the_prior_holds():
    suspicion = np.tile([0.0, 0.0, 0.5, 0.99], 2500)
    labels = ((suspicion == 0) & (np.arange(10_000) % 8 < 6)).astype(int)  # all matches are easy
    rows = drawn(suspicion, labels, 2000, seed=0)
    assert len(set(rows)) == 2000 and labels[rows].mean() == pytest.approx(labels.mean(), abs=0.001)
    assert suspicion[rows].max() == 0.5
    assert not np.array_equal(rows, drawn(suspicion, labels, 2000, seed=1))
    of_grades = suspicion[drawn(suspicion, suspicion * 5, 1000, seed=0)]
    assert 0.7 < (of_grades == 0.5).mean() < 0.85


def test_places_name_each_pair_across_caches(tiny_cache):
    corpus = Corpus.of([Cache(tiny_cache), Cache(tiny_cache)]).take(np.array([3, 59, 60, 100]))
    caches, rows = corpus.places()
    assert len(caches) == 2 and rows.tolist() == [3, 59, 60, 100]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
def test_a_sample_resumes_exactly_also_when_it_is_judged_again(cli, command):
    command += ["--sample", 0.5]
    assert "the 30 of 60 pairs" in cli(*command, "--out", "whole").ok().stderr
    point = kill_at("letdgl.training.step.Stepper.update", 3)
    assert finish(start_child(*command, "--checkpoint-minutes", 0, "--out", "run", signal_at=point)) < 0
    shutil.rmtree("graphs")
    assert "sample = 0.5" in cli(*command[:-1], 40, "--out", "run", "--resume").refusal()
    assert "Resuming at step 2" in cli(*command, "--out", "run", "--resume").ok().stderr
    assert Path("run/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()
    assert Run(Path("run")).index.data["train"].pairs == 30


def test_a_sample_that_is_too_small_is_refused_and_a_large_one_takes_all(cli, command):
    assert "Take 20 or more" in cli(*command, "--sample", 5, "--out", "run").refusal()
    cli(*command, "--sample", 1000, "--out", "run").ok()
    assert Run(Path("run")).index.data["train"].pairs == 60


def test_a_student_learns_near_pairs_too_and_the_teacher_scores_them_once(cli, tiny_run, recipe_flags):
    command = ["train", "--train", DEMO / "train.tsv", "--dev", DEMO / "dev.tsv", *recipe_flags]
    command += ["--model", "let", "--encoder", "bilstm", "--epochs", 1, "--near-pairs", 100]
    assert "--teacher" in cli(*command, "--out", "run").refusal()
    cli(*command, "--teacher", tiny_run, "--out", "run").ok()
    (near,) = Path("graphs").glob("near-*")
    known = {frozenset(line.split("\t")[:2]) for line in (DEMO / "train.tsv").read_text("utf-8").splitlines()}
    made = {frozenset(pair[:2]) for pair in Cache(near).pairs()}
    assert len(made) == 100 and not made & known and set().union(*made) <= set().union(*known)
    assert Run(Path("run")).index.data["train"].pairs == len(known) - 1 + 100
    with mock.patch("letdgl.training.data.load_scorer", side_effect=AssertionError):
        cli(*command, "--teacher", tiny_run, "--seed", 1, "--out", "again").ok()


def test_a_long_training_says_so_once(cli, command, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_TO_SHOW_THE_RATE", 0)
    stderr = cli(*command, "--epochs", 10**7, "--patience", 1, "--out", "run").ok().stderr
    assert stderr.count("At this rate the training takes up to") == 1
    assert "At this rate" not in cli(*command, "--out", "short").ok().stderr


@pytest.mark.parametrize(("task", "least", "most"), [("match", 15, 45), ("classes", 0, 0)])
def test_quick_turns_about_half_of_the_pairs_round_unless_their_order_may_matter(
    cli, recipe_flags, monkeypatch, task, least, most
):
    seen, batch = [], Let.batch

    def watched(model, table):
        seen.extend(map(tuple, table.graphs.texts[table.members]))
        return batch(model, table)

    monkeypatch.setattr(Let, "batch", watched)
    data = ["--train", DEMO / "dev.tsv", "--dev", DEMO / "dev.tsv", "--task", task, *recipe_flags]
    cli("train", *data, "--config", "quick", "--sample", 60, "--out", "run").ok()
    given = {tuple(line.split("\t")[:2]) for line in (DEMO / "dev.tsv").read_text("utf-8").splitlines()[1:]}
    assert set(map(frozenset, seen)) == set(map(frozenset, given))
    assert least <= len(set(seen) - given) <= most
