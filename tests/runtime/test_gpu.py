"""The GPU's path, on a pretended one. `make test-gpu` runs it on a real one."""

import json
import socket
from fnmatch import fnmatch
from pathlib import Path

import pytest
import torch

from letdgl import AttentivePool, GraphDataset, LetdglError, Matcher, MultiDimGAT
from letdgl.runtime.devices import Runtime, has_native_bf16
from letdgl.runtime.run import Run
from letdgl.training import loop
from tests.support.pretended_gpu import pretended_gpu
from tests.support.samples import DEMO, write_sentence_encoder

PAIR = "苹果手机怎么截图", "苹果怎么吃"
MODELS = {
    "let": ["--epochs", 2],
    "bilstm": ["--encoder", "bilstm", "--epochs", 2],
    "aligned": ["--model", "aligned", "--epochs", 2],
    "tuned": ["--model", "aligned", "--tune-encoder", "--epochs", 2],
}


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: torch.ones(2, device="cuda") + torch.ones(2),
        lambda: torch.ones(2).cuda().sum().numpy(),
        lambda: torch.ones(2)[torch.zeros(1, dtype=torch.long).to("cuda")],
        lambda: torch.nn.Linear(2, 2).to("cuda")(torch.ones(2)),
        lambda: socket.create_connection(("localhost", 9)),
    ],
)
def test_the_pretended_gpu_fails_what_a_real_one_would_even_if_the_error_is_caught(mistake):
    with pytest.raises(AssertionError, match=r"GPU'|a call to"), pretended_gpu():  # noqa: SIM117
        with pytest.raises((RuntimeError, OSError)):
            mistake()


@pytest.mark.parametrize(
    ("kind", "model"), [*(("cuda", name) for name in MODELS), ("mps", "let"), ("mps", "aligned")]
)
@pytest.mark.slow
def test_a_model_trains_resumes_evaluates_and_explains(cli, tiny_cache, monkeypatch, kind, model):
    command = ["train", "--train", tiny_cache, "--dev", tiny_cache, *MODELS[model], "--out", "run"]
    precision = "bf16" if kind == "cuda" else "fp32"
    with pretended_gpu(kind):
        with monkeypatch.context() as patch:
            patch.setattr(loop.Loop, "_is_done", stopping_after_an_epoch)
            assert "Stopped" in cli(*command).refusal()
        log = cli(*command, "--resume").ok().stderr
        assert "Resuming at step" in log and f"Running on {kind}" in log and "torch kernel" in log
        assert f" in {precision}" in log or model == "bilstm"
        figures = cli("eval", "run", tiny_cache, "--json").json()
        score = cli("explain", "run", *PAIR, "--json").json()["score"]
        exact = Matcher.load("run", precision="fp32").predict(DEMO / "dev.tsv")
    on_cpu = Matcher.load("run", device="cpu", precision="fp32")
    assert len(Run(Path("run")).index.history) == 2 and figures["pairs"] == 60
    assert exact == pytest.approx(on_cpu.predict(DEMO / "dev.tsv"), abs=1e-4)
    assert score == pytest.approx(on_cpu.predict(PAIR), abs=0.05)


def stopping_after_an_epoch(self):
    self._must_stop = bool(self._position.history)
    return False


def test_an_encoder_with_a_dense_module_scores_in_bf16(cli, tmp_path):
    encoder = write_sentence_encoder(tmp_path / "dense", dense=16)
    cli("init", "--encoder", encoder, "--lexicon", "sample", "--segmenters", "jieba", "--out", "run").ok()
    expected = Matcher.load("run", precision="fp32").predict(PAIR)
    with pretended_gpu():
        assert Matcher.load("run").predict(PAIR) == pytest.approx(expected, abs=0.05)


def test_the_operators_take_a_graph_on_the_cpu_and_features_on_the_gpu(tiny_cache):
    graph = GraphDataset(tiny_cache)[0][0]
    features = [torch.randn(graph.num_nodes(kind), 8) for kind in ("token", "sense")]
    pool, attention = AttentivePool(width=8), MultiDimGAT(in_width=8, out_width=8, n_heads=2)

    def results(device):
        tokens, senses = (each.detach().to(device).requires_grad_() for each in features)
        words = pool.to(device)(graph["part_of"], tokens)
        messages = attention.to(device)(graph["sense_of"], senses, words)
        messages.square().sum().backward()
        weights = pool.weights(graph["part_of"], tokens), attention.weights(graph["sense_of"], senses, words)
        assert messages.device.type == device
        return [each.detach().cpu() for each in (messages, *weights, tokens.grad, senses.grad)]

    expected = results("cpu")
    with pretended_gpu():
        found = results("cuda")
    torch.testing.assert_close(found, expected)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Gives this machine an NVIDIA card, a driver and a build of torch."""

    def having(card, driver, capability, cuda, starts=False):
        program = tmp_path / "nvidia-smi"
        program.write_text(
            f'#!/bin/sh\ncase $1 in *compute*) echo {capability};; *) echo "{card}, {driver}";; esac'
        )
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: starts)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: card)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: divmod(round(10 * capability), 10))
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "sm_90", "compute_120"])

    return having


@pytest.mark.parametrize(
    ("parts", "cause", "remedy"),
    [
        (("A100", "550.54.15", 8.0, "13.0"), "needs NVIDIA's driver 580", "Run `pip install torch==*+cu126 "),
        (("Tesla V100", "580.65", 7.0, "13.0", True), "no code for the Tesla V100", "Run `pip*/cu126`"),
        (("RTX 4090", "581.29", 8.9, None), "a build for the CPU", "Run `pip*/cu130`"),
        (("RTX 5090", "570.86", 12.0, "13.0"), "has 570.86", "driver to 580 or later*/cu130`"),
        (("Orin", "580.65", 8.7, "13.0", True), "no code for the Orin", "NVIDIA makes for this board"),
        (("Tesla K80", "470.82", 3.7, "13.0"), "has 470.82", "No build*--device cpu"),
        (("Tesla T4", "470.82", 7.5, "13.0"), "has 470.82", "driver to 525 or later*/cu126`"),
    ],
)
def test_a_gpu_that_is_not_used_is_named_with_the_command_that_fits(machine, caplog, parts, cause, remedy):
    machine(*parts)
    assert Runtime.choose().device.type == "cpu"
    (warning,) = caplog.messages
    assert cause in warning and fnmatch(warning, f"*{remedy}*")
    with pytest.raises(LetdglError, match=cause):
        Runtime.choose("cuda")


def test_a_gpu_that_the_user_has_hidden_or_declined_is_not_mentioned(machine, caplog, monkeypatch):
    machine("A100", "550.54", 8.0, "13.0")
    Runtime.choose("cpu")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert Runtime.choose().device.type == "cpu" and not caplog.messages


def test_the_chosen_gpu_is_asked_for_bf16(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: [(8, 0), (7, 5)][device.index])
    assert [has_native_bf16(torch.device("cuda", index)) for index in (0, 1)] == [True, False]


@pytest.mark.parametrize("model", ["let", "aligned"])
def test_an_encoders_config_cannot_ask_for_a_kernel_from_the_hub(cli, tmp_path, model):
    config = write_sentence_encoder(tmp_path / "encoder") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"attn_implementation": "someone/kernel"}))
    flags = ["--encoder", config.parent, "--lexicon", "none", "--segmenters", "chars", "--epochs", 1]
    with pretended_gpu():
        cli("train", "--model", model, "--train", DEMO / "dev.tsv", *flags, "--out", "run").ok()
