import functools
import json
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from letdgl.cache.folder import Cache
from letdgl.config import read_settings
from letdgl.models.let.config import LetTrainingConfig
from letdgl.models.let.model import Let
from letdgl.models.registry import make_config
from letdgl.runtime.run import Run, save_weights
from letdgl.text import segmenters
from letdgl.training import loop
from letdgl.training.step import Stepper
from letdgl.training.world import World
from tests.support.samples import DEMO, INPUTS, ROOT, folder_content, write_encoder, write_pairs

SEMEMES = "senses.sets.sememes.weight"


@pytest.fixture
def train(cli, tiny_cache, tiny_config):
    return lambda *flags: cli("train", "--train", tiny_cache, "--config", tiny_config, "--out", "run", *flags)


def index_of(run):
    return Run(Path(run)).index


def test_the_default_config_spells_out_the_defaults():
    settings = read_settings(ROOT / "configs" / "default.toml")
    assert make_config(settings).model_dump() == make_config().model_dump()
    in_comments = "metric", "sample", "encoder_learning_rate", "frozen_layers"
    assert {*settings["training"], *in_comments} == set(LetTrainingConfig.model_fields)


def test_the_aligned_config_spells_out_that_models_defaults():
    settings = read_settings(ROOT / "configs" / "aligned.toml")
    assert make_config(settings).model_dump() == make_config({"model": {"kind": "aligned"}}).model_dump()


@pytest.mark.parametrize("name", ["authors", "bilstm"])
def test_the_shipped_configs_are_followed_and_learn(cli, tiny_cache, name):
    config = ROOT / "configs" / f"{name}.toml"
    longer = {"epochs": 20, "patience": 20, "batch_size": 8}
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in longer.items()]
    cli("train", "--train", tiny_cache, "--config", config, *flags, "--out", "run").ok()
    index, settings = index_of("run"), read_settings(config)
    assert index.model.model_dump().items() >= settings["model"].items()
    assert index.training.model_dump().items() >= (settings["training"] | longer).items()
    assert index.history[-1].loss < 0.8 * index.history[0].loss


def test_training_fits_its_pairs_and_keeps_the_best_epoch(train, cli, tiny_cache):
    train(
        "--dev", tiny_cache, "--encoder", "bilstm", "--epochs", 14, "--patience", 14, "--learning-rate", 0.01
    ).ok()
    index, found = index_of("run"), cli("eval", "run", tiny_cache, "--json").json()
    assert found["accuracy"] == max(record.dev["accuracy"] for record in index.history) > 0.9
    assert found["pairs"] == 60 and found["tuned"]["threshold"] == index.threshold
    assert found["tuned"]["accuracy"] >= found["accuracy"]
    events = EventAccumulator("run/logs").Reload()
    assert (len(events.Scalars("train/loss")), len(events.Scalars("dev/accuracy"))) == (14 * 4, 14)
    assert not Path("run/checkpoint.pt").exists()


def test_early_stopping_keeps_the_best_epochs_weights(train, tiny_cache, monkeypatch):
    values, dev_scores = iter([0.5, 0.8, 0.8, 0.7, 0.9]), []
    monkeypatch.setattr(
        "letdgl.tasks.match.figures", lambda _, scores: dev_scores.append(scores) or {"f1": next(values)}
    )
    train("--epochs", 9, "--metric", "f1", "--dev", tiny_cache, "--precision", "fp32").ok()
    assert (index_of("run").best_epoch, len(index_of("run").history)) == (2, 4)
    kept = Run(Path("run")).load_model().probabilities(Cache(tiny_cache).table(0))
    assert [kept == pytest.approx(scores, abs=1e-6) for scores in dev_scores] == [False, True, False, False]


def test_an_encoder_that_comes_from_the_cache_is_named_unless_it_was_chosen(train):
    assert "The encoder is the cache's" in train("--epochs", 1).ok().stderr
    assert "The encoder is" not in train("--epochs", 1, "--encoder", "bilstm", "--overwrite").ok().stderr


def test_without_dev_a_share_is_held_out(train):
    assert "15 pairs are held out" in train("--epochs", 1, "--dev-fraction", 0.25).ok().stderr


@pytest.fixture
def make_stepper(tiny_recipe, tiny_encoder):
    def make(**training):
        torch.manual_seed(0)
        config = make_config({"model": {"encoder": str(tiny_encoder), "dropout": 0}, "training": training})
        model = Let.fresh(config.model, tiny_recipe)
        return model, Stepper(model, config.training, World(torch.device("cpu")), total_steps=10)

    return make


def test_a_step_uses_dropout_clipping_and_two_learning_rates(make_stepper, tiny_cache):
    model, stepper = make_stepper(
        learning_rate=1e-2, encoder_learning_rate=1e-4, max_gradient_norm=1e-2, warmup_fraction=0.2
    )
    table = Cache(tiny_cache).table(0)
    # Only the pretrained encoder has dropout here, and it is loaded in evaluation mode.
    assert stepper.backward(table, 1) != stepper.backward(table, 0) == stepper.backward(table, 0)
    assert torch.cat([p.grad.flatten() for p in model.parameters()]).norm().item() == pytest.approx(
        1e-2, rel=1e-3
    )
    before = {name: p.detach().clone() for name, p in model.named_parameters()}
    stepper.update(0)
    moved = {name: (p - before[name]).abs().max().item() for name, p in model.named_parameters()}
    assert moved["classifier.layers.3.bias"] == pytest.approx(1e-2 / 2, rel=0.02)
    assert moved["encoder.transformer.pooler.dense.bias"] == pytest.approx(1e-4 / 2, rel=0.02)
    assert [stepper.schedule(step) for step in (0, 1, 2, 6, 9)] == [0.5, 1, 1, 0.5, 0.125]


def test_the_class_weight_scales_only_positives(make_stepper, tiny_cache):
    table = Cache(tiny_cache).table(0)
    for label, factor in ((1, 3), (0, 1)):
        rows = table.take((table.labels == label).nonzero()[0])
        plain, weighted = (make_stepper(positive_weight=weight)[1].backward(rows, 0) for weight in (1, 3))
        assert weighted == pytest.approx(factor * plain)


def test_a_model_scores_the_same_after_saving_and_loading(train, tiny_cache, monkeypatch):
    table, scores = Cache(tiny_cache).table(0), []

    def save(folder, model, *results):
        scores.append(model.probabilities(table))
        save_weights(folder, model, *results)

    monkeypatch.setattr(loop, "save_weights", save)
    train("--epochs", 1, "--precision", "fp32").ok()
    assert (Run(Path("run")).load_model().probabilities(table) == scores[0]).all()


@pytest.mark.parametrize("model_type", ["bert", "electra"])
def test_another_encoder_of_another_width_trains_and_the_run_stands_alone(train, cli, tmp_path, model_type):
    folder = write_encoder(tmp_path / "other", width=40, model_type=model_type)
    train("--encoder", folder, "--epochs", 1).ok()
    shutil.rmtree(folder)
    shutil.move("run", "moved")
    assert load_file("moved/model.safetensors")["projection.1.weight"].shape == (16, 40)
    assert cli("eval", "moved", INPUTS / "hard-text.tsv", "--json").json()["pairs"] == 5


@pytest.mark.slow
def test_the_script_trains_from_a_cache_without_loading_a_segmenter(tiny_cache, tiny_config):
    arguments = ["--train", tiny_cache, "--config", tiny_config, "--encoder", "bilstm", "--out", "run"]
    command = [sys.executable, "-X", "importtime", ROOT / "train.py", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "dgl" in imported and not {"jieba", "thulac", "spacy_pkuseg"} & imported
    assert result.stdout == "run\n"


def test_training_does_not_keep_the_segmenters_that_built_its_pairs(train, monkeypatch):
    loader = functools.cache(segmenters.load_segmenter.__wrapped__)  # as in a new process
    monkeypatch.setattr(segmenters, "load_segmenter", loader)
    monkeypatch.setattr("letdgl.graph.assembly.load_segmenter", loader)
    with mock.patch.object(segmenters, "_load_jieba", return_value=list) as load_jieba:
        train("--dev", INPUTS / "clean.tsv", "--epochs", 1).ok()
    assert (load_jieba.call_count, loader.cache_info().currsize) == (1, 0)


def test_several_inputs_train_as_one(train):
    log = train("--train", INPUTS / "clean.tsv", "--dev", DEMO / "test.tsv", "--epochs", 1).ok().stderr
    assert "Epoch 1/1: 64/64 pairs" in log


def test_fine_tuning_keeps_sememe_rows_by_name_under_a_changed_lexicon(cli, tiny_run):
    Path("own.jsonl").write_text(json.dumps({"word": "额度", "senses": [["AAA", "水果"]]}))
    still = ["--learning-rate", 1e-12, "--encoder-learning-rate", 0, "--epochs", 1]
    Path("vec.txt").write_text("AAA" + " 7" * 8 + "\n水果" + " 9" * 8, encoding="utf-8")
    lexicons = ["--lexicon", "sample", "--lexicon", "own.jsonl", "--sememe-vectors", "vec.txt"]
    cli(
        "train", "--train", INPUTS / "clean.tsv", "--init-from", tiny_run, *lexicons, *still, "--out", "run"
    ).ok()
    old, new = load_file(tiny_run / "model.safetensors"), load_file("run/model.safetensors")
    assert Run(Path("run")).recipe.lexicon.sememes == ["AAA", *Run(tiny_run).recipe.lexicon.sememes]
    torch.testing.assert_close(new | {SEMEMES: new[SEMEMES][1:]}, old)
    assert new[SEMEMES][0].tolist() == [7] * 8


def test_a_cache_of_another_recipe_is_refused_by_what_differs(train, cli, recipe_flags, tiny_run):
    cli("build", INPUTS / "clean.tsv", *recipe_flags, "--segmenters", "jieba", "--out", "other").ok()
    for result in (cli("eval", tiny_run, "other"), train("--dev", "other"), train("--segmenters", "chars")):
        assert "in its segmenters (" in result.refusal() and "lexicon" not in result.refusal()


def test_two_runs_compare_pair_by_pair_across_recipes(cli, tiny_run, tiny_cache, tiny_config, recipe_flags):
    flags = [*recipe_flags, "--segmenters", "chars", "--config", tiny_config, "--epochs", 8, "--patience", 8]
    flags += ["--encoder-learning-rate", 0.01, "--dev", DEMO / "dev.tsv"]
    cli("train", "--train", DEMO / "dev.tsv", *flags, "--out", "other").ok()
    found = cli("eval", tiny_run, tiny_cache, "--against", "other", "--json").json()
    against = found["against"]
    assert against["accuracy"] == cli("eval", "other", DEMO / "dev.tsv", "--json").json()["accuracy"]
    assert against["difference"] == pytest.approx(found["accuracy"] - against["accuracy"])
    assert against["difference"] == pytest.approx((len(against["fixed"]) - len(against["broken"])) / 60)
    assert against["interval"][0] < against["difference"] < against["interval"][1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "holds a finished run"),
        (["--overwrite", "--dev", "missing.tsv"], "missing.tsv"),
        (["--overwrite", "--epochs", 0], "training.epochs"),
        (["--overwrite", "--epoch-count", 1], "--epoch-count"),
        (["--overwrite", "--config", "typo.toml"], "model.round: unknown key"),
        (["--overwrite", "--config", "missing.toml"], "missing.toml"),
        (["--overwrite", "--segmenters", "jeiba"], "'jeiba'"),
        (["--overwrite", "--encoder", "./no/such/folder"], "./no/such/folder"),
        (["--overwrite", "--sememe-vectors", INPUTS / "not-vectors.txt"], "Expected word2vec"),
        (["--overwrite", "--dev", INPUTS / "scores.tsv"], "line 1"),
        (["--overwrite", "--dev", "unlabelled.tsv"], "have no labels"),
        (["--overwrite", "--dev", "positive.tsv", "--metric", "auc"], "one label"),
        (["--overwrite", "--precision", "int8"], "int8 is for scoring"),
        (["--overwrite", "--init-from", "run"], "is an input folder"),
        (["--overwrite", "--out", "."], "not a letdgl run"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_the_earlier_run_whole(train, tiny_run, flags, message):
    shutil.copytree(tiny_run, "run")
    Path("typo.toml").write_text("[model]\nround = 3")
    write_pairs("unlabelled.tsv", [("你好", "您好")])
    write_pairs("positive.tsv", [("你好", "您好", 1)])
    assert message in train(*flags).refusal()
    assert folder_content("run") == folder_content(tiny_run)
