import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from letdgl import LetdglError, Matcher
from letdgl.cache.building import build_cache
from letdgl.config import read_settings
from letdgl.models.let.config import LetConfig
from letdgl.models.registry import MODELS, make_config
from letdgl.runtime.run import RUN_FORMAT, Run
from letdgl.tables.pairs import Pair
from tests.support.samples import CLEAN, DEMO, INPUTS, ROOT
from tests.support.trivial import TrivialConfig


def test_a_third_model_is_one_module_and_one_registration(cli, tiny_cache, monkeypatch):
    monkeypatch.setitem(MODELS, "trivial", TrivialConfig)
    Path("config.toml").write_text("model.sharpness = 3")
    data = ["--train", tiny_cache, "--dev", tiny_cache, "--precision", "fp32"]
    cli(
        "train",
        "--model",
        "trivial",
        "--config",
        "config.toml",
        *data,
        "--learning-rate",
        0.1,
        "--out",
        "run",
    ).ok()
    run = Run(Path("run"))
    bias, history = run.load_model().bias.item(), run.index.history
    assert bias < 0 and history[-1].loss < history[0].loss
    assert Matcher.load("run").predict(("苹果", "苹果")) == pytest.approx(1 / (1 + np.exp(-bias - 3)))
    found = cli("eval", "run", DEMO / "dev.tsv", "--json").json()
    assert found["auc"] == pytest.approx(history[run.index.best_epoch - 1].dev["auc"])


@pytest.mark.parametrize(
    ("model", "section", "key", "value"),
    [
        ({"kind": "aligned"}, "model", "gru", False),
        ({"kind": "aligned"}, "model", "sememe_vectors", "vectors.txt"),
        ({"kind": "aligned"}, "model", "uses_cls", False),
        ({"kind": "aligned"}, "model", "default_sense", True),
        ({"kind": "aligned"}, "model", "n_perspectives", 4),
        ({"kind": "aligned", "senses": False}, "model", "rounds", 3),
        ({}, "training", "near_misses", 0.0),
        ({}, "training", "tune_encoder", True),
        ({}, "model", "bilstm_apart", True),
        ({}, "model", "bilstm_width", 64),
        ({"senses": False}, "model", "sememe_width", 64),
        ({"encoder_alone": True}, "model", "n_perspectives", 4),
        ({"encoder_alone": True}, "model", "residuals", True),
        ({"encoder": "bilstm"}, "model", "encoder_layers", 2),
        ({"encoder_alone": True}, "model", "gru", False),
    ],
)
def test_a_setting_that_would_be_ignored_is_an_error(model, section, key, value):
    with pytest.raises(LetdglError, match=f"{section}.{key} would be ignored"):
        make_config({"model": model}, {section: {key: value}})


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.name)
def test_every_setting_of_a_shipped_config_is_used(path):
    settings = read_settings(path)
    config = make_config(settings).model_dump(mode="json")
    assert all(values.items() <= config[section].items() for section, values in settings.items())


def test_the_bilstm_brings_its_settings_and_yields_to_the_user_and_to_a_run():
    bilstm = {"model": {"encoder": "bilstm"}}
    spelled_out = make_config(read_settings(ROOT / "configs" / "bilstm.toml")).model_dump()
    assert make_config(bilstm).model_dump() == make_config(inherited=bilstm).model_dump() == spelled_out
    own = make_config({"model": {"residuals": False}, "training": {"batch_size": 32}}, bilstm)
    assert (own.model.residuals, own.training.batch_size, own.model.width) == (False, 32, 64)
    stored = LetConfig(encoder="bilstm")
    assert make_config(bilstm, inherited={"model": stored.model_dump()}).model == stored
    assert (stored.width, stored.residuals, stored.bilstm_apart) == (128, False, False)


def test_a_cache_built_for_the_bilstm_takes_its_settings(cli, tiny_recipe):
    build_cache([Pair(*pair) for pair in CLEAN], tiny_recipe, name="", encoder="bilstm", out=Path("cache"))
    Path("config.toml").write_text("model.bilstm_width = 8")
    cli("train", "--train", "cache", "--dev", "cache", "--config", "config.toml", "--out", "run").ok()
    index = Run(Path("run")).index
    assert (index.model.bilstm_width, index.model.residuals, index.training.learning_rate) == (8, True, 1e-3)


def test_a_stored_run_of_the_papers_model_that_holds_an_ignored_size_opens_and_trains_on(
    cli, tiny_run, tiny_cache
):
    run = Run(Path(shutil.copytree(tiny_run, "run")))
    sized = run.index.model.model_copy(update={"bilstm_width": 16})
    RUN_FORMAT.write_index(run.folder, run.index.model_copy(update={"model": sized}))
    assert (
        cli("eval", "run", tiny_cache, "--json").json() == cli("eval", tiny_run, tiny_cache, "--json").json()
    )
    cli("train", "--train", tiny_cache, "--init-from", "run", "--epochs", 1, "--out", "next").ok()


def test_a_stored_run_that_holds_ignored_settings_opens():
    stored = ROOT / "tests" / "fixtures" / "format-2" / "run"
    index = Path(shutil.copytree(stored, "run"), "run.json")
    content = json.loads(index.read_bytes())
    content["model"] |= {"gru": False, "uses_cls": False, "default_sense": True}
    index.write_text(json.dumps(content | {"checksum": None}))
    ours, theirs = (Matcher.load(run).predict(INPUTS / "clean.tsv") for run in ("run", stored))
    assert ours.tolist() == theirs.tolist()
