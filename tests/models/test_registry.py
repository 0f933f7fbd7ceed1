import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from letdgl import LetdglError, Matcher
from letdgl.config import read_settings
from letdgl.models.registry import MODELS, make_config
from letdgl.runtime.run import Run
from tests.support.samples import DEMO, INPUTS, ROOT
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
        ({"kind": "aligned"}, "model", "uses_cls", False),
        ({"kind": "aligned"}, "model", "default_sense", True),
        ({"kind": "aligned"}, "model", "n_perspectives", 4),
        ({"kind": "aligned", "senses": False}, "model", "rounds", 3),
        ({}, "training", "near_misses", 0.0),
        ({}, "training", "tune_encoder", True),
        ({}, "model", "bilstm_apart", True),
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


def test_a_stored_run_that_holds_ignored_settings_opens():
    stored = ROOT / "tests" / "fixtures" / "format-2" / "run"
    index = Path(shutil.copytree(stored, "run"), "run.json")
    content = json.loads(index.read_bytes())
    content["model"] |= {"gru": False, "uses_cls": False, "default_sense": True}
    index.write_text(json.dumps(content | {"checksum": None}))
    ours, theirs = (Matcher.load(run).predict(INPUTS / "clean.tsv") for run in ("run", stored))
    assert ours.tolist() == theirs.tolist()
