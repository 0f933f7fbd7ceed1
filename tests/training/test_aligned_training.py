import math
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from letdgl import Matcher, load_model
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.graph.assembly import Assembler
from letdgl.models.aligned.model import Aligned
from letdgl.runtime.run import Run
from letdgl.tables.pairs import Pair
from letdgl.training import loop
from letdgl.training.teacher import taught
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import DEMO, write_encoder, write_pairs

QUERY_WEIGHT = "encoder.transformer.encoder.layer.0.attention.self.query.weight"


@pytest.fixture
def command(tiny_cache):
    data = ["--train", tiny_cache, "--dev", tiny_cache]
    return ["train", "--model", "aligned", *data, "--epochs", 2, "--batch-size", 16, "--precision", "fp32"]


@pytest.fixture
def _every_epoch_gains(monkeypatch):
    monkeypatch.setattr(loop, "ranks_better", lambda *_: True)


def test_training_learns_and_leaves_a_frozen_encoder_alone(aligned_run, trained_aligned_run):
    history = Run(trained_aligned_run).index.history
    assert history[-1].loss < 0.85 * history[0].loss
    before, after = (load_file(run / "model.safetensors") for run in (aligned_run, trained_aligned_run))
    assert torch.equal(before[QUERY_WEIGHT], after[QUERY_WEIGHT])


@pytest.mark.usefixtures("_every_epoch_gains")
def test_a_tuned_encoder_changes(cli, command, aligned_run):
    cli(*command, "--init-from", aligned_run, "--tune-encoder", "--out", "run").ok()
    before, after = (load_file(Path(run, "model.safetensors")) for run in (aligned_run, "run"))
    assert not torch.equal(before[QUERY_WEIGHT], after[QUERY_WEIGHT])


@pytest.mark.usefixtures("_every_epoch_gains")
def test_a_tuned_encoder_has_more_say_on_a_replaced_word(cli, command, aligned_run):
    still = ["--learning-rate", 1e-9, "--encoder-learning-rate", 0, "--epochs", 1]
    cli(*command, *still, "--init-from", aligned_run, "--tune-encoder", "--out", "run").ok()

    def say(run):
        """Gives how far the logit falls when the gap grows, though not beyond that of one word."""
        model = load_model(run)
        table = Assembler(model.recipe).table([Pair("怎么开通自动续费", "怎么关闭自动续费")])
        model.costs.log_scale.data -= math.log(4)
        before = model.logits(table)
        model.costs.log_scale.data += math.log(2)
        return (before - model.logits(table)).item()

    assert say("run") > 1.3 * say(aligned_run) > 0


def test_a_frozen_encoder_reads_each_text_once(cli, command, aligned_run, tiny_cache, monkeypatch):
    counts, encode = [], Aligned.encode
    monkeypatch.setattr(
        Aligned, "encode", lambda self, rows: counts.append(len(rows.ids)) or encode(self, rows)
    )
    words, word_vectors = [], Aligned.word_vectors
    monkeypatch.setattr(
        Aligned, "word_vectors", lambda self, new: words.extend(new) or word_vectors(self, new)
    )
    monkeypatch.delattr(Aligned, "_encode")
    cli(*command, "--init-from", aligned_run, "--near-misses", 0, "--out", "run").ok()
    assert len(words) == len(set(words))
    assert sum(counts) - len(words) == len({text for pair in Cache(tiny_cache).pairs() for text in pair[:2]})


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
def test_a_killed_run_resumes_to_the_same_weights(cli, command):
    cli(*command, "--out", "whole").ok()
    point = kill_at("letdgl.training.step.Stepper.update", 7)
    assert finish(start_child(*command, "--checkpoint-minutes", 0, "--out", "run", signal_at=point)) < 0
    assert "Resuming at step 6" in cli(*command, "--out", "run", "--resume").ok().stderr
    assert Path("run/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()


def test_a_teachers_scores_become_the_targets(tiny_run, tiny_cache, tiny_recipe):
    teacher, table = Run(tiny_run).load_model(), Cache(tiny_cache).table(0)
    (found,) = taught(Corpus.of([Cache(tiny_cache)]), tiny_recipe, lambda: teacher, Path("kept")).tables()
    assert found.targets == pytest.approx((table.targets + teacher.probabilities(table)) / 2, abs=1e-6)


def test_any_run_is_distilled_into_fewer_layers_on_unlabelled_pairs(cli, tiny_run, recipe_flags):
    unlabelled = write_pairs(
        "pairs.tsv",
        [line.split("\t")[:2] for line in (DEMO / "test.tsv").read_text(encoding="utf-8").splitlines()],
    )
    encoder = write_encoder(Path("encoder").resolve(), layers=4)
    flags = [
        *recipe_flags,
        "--encoder",
        encoder,
        "--segmenters",
        "jieba",
        "--encoder-layers",
        2,
        "--epochs",
        1,
    ]
    command = ["train", "--teacher", tiny_run, "--train", unlabelled, *flags, "--out", "run"]
    assert "no labels" in cli(*command).refusal()
    cli(*command, "--dev", DEMO / "dev.tsv").ok()
    original, kept = load_file(encoder / "model.safetensors"), load_file("run/model.safetensors")
    name = "encoder.layer.{}.output.dense.weight"
    assert all(
        torch.equal(kept[f"encoder.transformer.{name.format(new)}"], original[name.format(old)])
        for new, old in ((0, 1), (1, 3))
    )
    # What was saved is the student whose dev figures the run records.
    found, run = (
        cli("eval", "run", DEMO / "dev.tsv", "--precision", "fp32", "--json").json(),
        Run(Path("run")),
    )
    assert run.index.model.kind == "aligned" and len(run.load_model().encoder.transformer.encoder.layer) == 2
    assert found["auc"] == pytest.approx(run.index.history[0].dev["auc"], abs=0.01)


def test_a_run_keeps_its_corrections_and_hands_them_on(cli, command):
    words = write_pairs("words.tsv", [("快递", "same", "SF")])
    cli(*command, "--words", words, "--out", "run").ok()
    words.unlink()
    cli(*command, "--init-from", "run", "--out", "next").ok()
    cli("export", "next", "--out", "export").ok()
    pairs = [("发快递吗", "发SF吗"), ("发快递吗", "发快递吗")]
    for folder in ("run", "next", "export"):
        respelt, itself = Matcher.load(folder).predict(pairs)
        assert respelt == pytest.approx(itself)
    respelt, itself = Matcher.load("run", words=write_pairs("other.tsv", [("花呗", "term")])).predict(pairs)
    assert respelt < itself - 1e-3
    labelled = write_pairs("pairs.tsv", [(*pairs[0], 0), ("发快递吗", "发快递", 1)])
    assert cli("eval", "run", labelled, "--json").json()["auc"] == 0
