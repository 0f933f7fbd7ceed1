"""What keeps a training from misreading its input or losing its work."""

import json
import platform
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from letdgl import Matcher
from letdgl.cache.folder import Cache
from letdgl.models.let.model import Let
from letdgl.models.registry import make_config
from letdgl.runtime.memory import reusing_free_memory
from letdgl.runtime.run import RUN_FORMAT, Run, save_weights
from letdgl.training import step
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import DEMO, folder_content, write_pairs

needs_signals = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")


@pytest.fixture
def command(tiny_cache, tiny_config):
    return ["train", "--train", tiny_cache, "--config", tiny_config, "--precision", "fp32", "--out", "run"]


def flip_a_bit(path):
    content = bytearray(Path(path).read_bytes())
    content[
        content.index(torch.load(path)["model"]["classifier.layers.0.weight"].numpy().tobytes())
        if path.endswith(".pt")
        else -9
    ] ^= 1
    Path(path).write_bytes(content)


def test_pairs_of_one_class_are_refused(cli, recipe_flags):
    write_pairs("p.tsv", [("你好", "您好", 1), ("退款", "退钱", 1), ("苹果", "水果", 1)])
    assert (
        "Every training pair is labelled 1"
        in cli("train", "--train", "p.tsv", *recipe_flags, "--out", "run").refusal()
    )


def test_an_unlabelled_file_is_refused_before_it_is_built(cli, recipe_flags):
    write_pairs("p.tsv", [("你好", "您好"), ("退款", "退钱")])
    assert "no labels" in cli("train", "--train", "p.tsv", *recipe_flags, "--out", "run").refusal()
    assert not Path("graphs").exists()


def test_a_threshold_from_few_pairs_is_warned_of(cli, command, tiny_run):
    log = cli(*command, "--init-from", tiny_run, "--epochs", 1).ok().stderr
    assert "only 6 dev pairs" in log and f"{Run(tiny_run).index.threshold:.3f}, is not kept" in log


def test_resume_keeps_weights_that_have_no_checkpoint(cli, command):
    cli(*command).ok()
    RUN_FORMAT.write_index(Path("run"), Run(Path("run")).index.model_copy(update={"finished": False}))
    before = folder_content("run")
    assert "weights but no checkpoint" in cli(*command, "--resume").refusal()
    assert folder_content("run") == before


@needs_signals
def test_a_kill_after_the_weights_leaves_them_with_their_own_threshold(cli, command):
    assert finish(start_child(*command, signal_at=kill_at("letdgl.training.loop.Loop._write_index", 1))) < 0
    scores = Matcher.load("run", precision="fp32")
    assert json.loads(Path("run/run.json").read_bytes())["threshold"] == 0.5 != scores.threshold


@needs_signals
def test_a_flipped_bit_in_a_checkpoint_does_not_resume(cli, command):
    assert finish(start_child(*command, signal_at=kill_at("letdgl.training.step.Stepper.update", 6))) < 0
    flip_a_bit("run/checkpoint.pt")
    assert "is damaged" in cli(*command, "--resume").refusal()


def test_a_flipped_bit_in_the_weights_does_not_score(cli, tiny_run):
    shutil.copytree(tiny_run, "run")
    flip_a_bit("run/model.safetensors")
    assert "does not match its checksum" in cli("explain", "run", "你", "我").refusal()


def test_a_changed_count_in_a_manifest_drops_no_pair(cli, tiny_cache, tiny_run):
    path = Path(shutil.copytree(tiny_cache, "cache"), "manifest.json")
    manifest = json.loads(path.read_bytes())
    manifest["shards"][0]["pairs"] -= 1
    path.write_text(json.dumps(manifest))
    assert "is damaged" in cli("eval", tiny_run, "cache").refusal()


def test_a_normalisation_that_this_release_lacks_is_refused(cli, tiny_run):
    run = Run(Path(shutil.copytree(tiny_run, "run")))
    recipe = replace(run.recipe, normalisation="later-3")
    recipe.save(run.folder)
    RUN_FORMAT.write_index(run.folder, run.index.model_copy(update={"recipe_digest": recipe.digest}))
    assert "'later-3'" in cli("explain", "run", "你", "我").refusal()


@pytest.fixture
def bilstm(tiny_recipe):
    return Let.fresh(
        make_config({"model": {"encoder": "bilstm", "width": 16, "bilstm_width": 16}}).model, tiny_recipe
    )


def test_a_new_dropout_reaches_the_bilstm(bilstm, tiny_recipe):
    model = bilstm.continued(bilstm.config.model_copy(update={"dropout": 0.4}), tiny_recipe)
    assert model.encoder.dropout.p == 0.4 and torch.equal(
        model.encoder.tokens.weight, bilstm.encoder.tokens.weight
    )


def test_an_lstm_whose_weights_share_a_buffer_is_saved(bilstm):
    """As cuDNN lays them out."""
    weights = list(bilstm.encoder.rightward.parameters())
    buffer = torch.cat([weight.detach().flatten() for weight in weights])
    for weight, piece in zip(weights, buffer.split([weight.numel() for weight in weights]), strict=True):
        weight.data = piece.view_as(weight)
    Path("run.json").touch()
    save_weights(Path(), bilstm, 1, 0.5)
    assert torch.equal(load_file("model.safetensors")["encoder.rightward.weight_hh_l0"], weights[1])


def test_freed_memory_is_given_back_as_training_goes(cli, command, tiny_cache, monkeypatch):
    calls = []
    monkeypatch.setattr(step, "release_free_memory", lambda: calls.append(None))
    monkeypatch.setattr(step, "_STEPS_BETWEEN_TRIMS", 25)
    cli(*command, "--batch-size", 1, "--epochs", 1, "--dev", DEMO / "test.tsv").ok()
    assert len(calls) == len(Cache(tiny_cache)) // 25


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc's allocator is tuned.")
def test_a_step_takes_the_pages_that_the_last_one_freed():
    def faults():
        bytearray(b"x") * 2**26
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        bytearray(b"x") * 2**26
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    resource = pytest.importorskip("resource")
    with reusing_free_memory():
        assert faults() < 2**26 / 4096 / 100
