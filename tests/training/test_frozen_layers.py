from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from letdgl import LetdglError
from letdgl.cache.folder import Cache
from letdgl.models.base import moved
from letdgl.models.registry import make_config
from letdgl.models.samples import sample_input
from letdgl.runtime.onnx.frozen_layers import run_in_int8
from letdgl.runtime.run import Run, fresh_model
from tests.support.samples import write_encoder


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(write_encoder(tmp_path_factory.mktemp("four-layers"), layers=4))


def started(encoder, recipe, training=None, **model):
    config = make_config({"model": {"encoder": encoder, **model}, "training": training or {}})
    made = fresh_model(config, recipe)
    made.start_training(config.training)
    return made.train()


def trained_parts(model):
    names = (name for name, each in model.encoder.transformer.named_parameters() if each.requires_grad)
    return {name.split(".")[2] if ".layer." in name else name.split(".")[0] for name in names}


@pytest.mark.parametrize(
    ("amount", "trained"),
    [(None, "123"), (0, ["embeddings", *"0123"]), (1, "123"), (0.5, "23"), (0.8, "3"), (3, "3")],
)
def test_a_count_or_a_share_of_the_lowest_layers_is_frozen(encoder, tiny_recipe, amount, trained):
    assert trained_parts(started(encoder, tiny_recipe, {"frozen_layers": amount})) == {*trained, "pooler"}


def test_frozen_layers_have_no_dropout_and_the_others_keep_theirs(encoder, tiny_recipe):
    model = started(encoder, tiny_recipe, {"frozen_layers": 2})
    rows = moved(sample_input(model), model.device)
    lower = [model.encoder.frozen.states(input_ids=rows.ids) for _ in range(2)]
    assert torch.equal(*lower) and not lower[0].requires_grad
    assert not torch.equal(model.encoder(rows).tokens, model.encoder(rows).tokens)


def test_marks_train_all_layers_and_a_setting_that_cannot_hold_is_refused(encoder, tiny_recipe):
    assert "embeddings" in trained_parts(started(encoder, tiny_recipe, marks=True))
    refusals = [(2, {"marks": True}, "would be ignored"), (4, {}, "at most 3"), (1.5, {}, "whole number")]
    for amount, model, cause in refusals:
        with pytest.raises(LetdglError, match=cause):
            started(encoder, tiny_recipe, {"frozen_layers": amount}, **model)


def test_the_encoders_rate_is_lower_when_all_its_layers_are_trained():
    own = {"frozen_layers": 6, "encoder_learning_rate": 1e-5}
    ways = {"frozen_layers": 6}, {"frozen_layers": 0}, {"robust": True}, own
    rates = [make_config({"training": each}).training.encoder_learning_rate for each in ways]
    assert rates == [5e-5, 3e-5, 3e-5, 1e-5]


@pytest.mark.slow
def test_in_int8_they_give_about_the_same_gradients(encoder, tiny_recipe, tiny_cache):
    model, table = started(encoder, tiny_recipe, {"frozen_layers": 2}).eval(), Cache(tiny_cache).table(0)

    def gradient():
        model.zero_grad()
        model(model.batch(table)).sum().backward()
        return torch.cat(
            [each.grad.flatten() for each in model.encoder.parameters() if each.grad is not None]
        )

    exact = gradient()
    run_in_int8(model, model.encoder.frozen)
    assert 0 < (gradient() - exact).norm() < 0.05 * exact.norm()
    assert len(model.encoder.transformer.encoder.layer) == 4


def test_training_leaves_them_as_they_were(cli, encoder, tiny_cache, tiny_config):
    flags = ["--config", tiny_config, "--encoder", encoder, "--frozen-layers", 3, "--epochs", 1]
    cli("train", "--train", tiny_cache, *flags, "--out", "run").ok()
    before, after = (load_file(Path(each, "model.safetensors")) for each in (encoder, "run"))
    changed = {name for name in before if not torch.equal(before[name], after[f"encoder.transformer.{name}"])}
    assert changed and all(name.startswith(("encoder.layer.3.", "pooler")) for name in changed)
    assert Run(Path("run")).index.training.frozen_layers == 3
