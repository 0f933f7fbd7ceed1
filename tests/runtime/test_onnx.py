import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper

from letdgl import Matcher
from letdgl.runtime import devices
from letdgl.runtime.exporting import write_export
from letdgl.runtime.onnx import encoder, sessions, tracing
from letdgl.runtime.onnx.quantising import quantised
from letdgl.tables.pairs import read_pairs
from tests.support.samples import DEMO, INPUTS

PAIRS = [pair[:2] for name in (DEMO / "dev.tsv", INPUTS / "hard-text.tsv") for pair in read_pairs(name).pairs]


@pytest.mark.parametrize("run", ["tiny_run", "trained_aligned_run"])
def test_an_encoder_in_onnx_scores_as_in_torch_whatever_its_batch(request, monkeypatch, run):
    folder = request.getfixturevalue(run)
    expected = Matcher.load(folder, precision="fp32").predict(PAIRS)
    monkeypatch.setattr(devices, "_WEIGHTS_WORTH_CONVERTING", 0)
    exact = Matcher.load(folder, precision="fp32")
    assert isinstance(exact._model.encoder, devices.OnnxEncoder)
    assert exact.predict(PAIRS) == pytest.approx(expected, abs=1e-5)
    monkeypatch.setattr(torch.ao.quantization, "quantize_dynamic", None)  # it has no engine on ARM
    monkeypatch.setattr(tracing, "traced_encoder", None)  # the conversion is kept
    small = Matcher.load(folder, precision="int8")
    scores = small.predict(PAIRS)
    assert 0 < np.abs(scores - expected).max() < 0.02
    assert [small.predict(pair) for pair in PAIRS[:5]] == pytest.approx(scores[:5], abs=1e-4)


@pytest.mark.parametrize("n_tokens", [1, 7])
def test_the_largest_products_do_not_overflow_in_int8(n_tokens):
    weight = np.random.default_rng(0).choice(np.float32([1, 1, 0, -1]), size=(385, 40))
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    product = helper.make_node("MatMul", ["x", "w"], ["y"])
    graph = helper.make_graph([product], "product", [x], [y], [numpy_helper.from_array(weight, "w")])
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)])
    tokens = np.ones((n_tokens, len(weight)), np.float32)
    (found,) = sessions.Session(quantised(model.SerializeToString()))({"x": tokens})
    assert found == pytest.approx(tokens @ weight, rel=0.01)


@pytest.mark.parametrize(
    ("run", "is_quick", "expected"),
    [("aligned_run", True, "int8"), ("aligned_run", False, "fp32"), ("tiny_run", True, "int8")],
)
def test_auto_takes_int8_where_it_is_quick(request, monkeypatch, caplog, run, is_quick, expected):
    monkeypatch.setattr(devices, "_WEIGHTS_WORTH_CONVERTING", 0)
    monkeypatch.setattr(devices, "has_quick_int8", lambda: is_quick)
    monkeypatch.setattr(devices, "has_native_bf16", lambda _: False)
    folder = request.getfixturevalue(run)
    with caplog.at_level("INFO", "letdgl"):
        Matcher.load(folder)
    assert f"cpu in {expected}" in caplog.text


@pytest.mark.slow
def test_an_export_gives_the_same_scores_and_reasons(trained_aligned_run):
    write_export(trained_aligned_run, Path("exact"), "fp32")
    original, copy = Matcher.load(trained_aligned_run, precision="fp32"), Matcher.load("exact")
    assert copy.threshold == original.threshold
    assert copy.predict(PAIRS) == pytest.approx(original.predict(PAIRS), abs=1e-4)
    for pair in (("zzqx", "qqzx"), ("x", "x"), ("苹果", "苹果手机")):  # without senses, and of one word
        costs = [[word.cost for word in matcher.explain(*pair).a.words] for matcher in (original, copy)]
        assert costs[1] == pytest.approx(costs[0], abs=1e-4)
    assert str(Path(sys.prefix)).encode() not in b"".join(
        path.read_bytes() for path in Path("exact").rglob("*.onnx")
    )


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    model = INPUTS.parent / "export-2" / "export" / "head.onnx"
    code = f"from letdgl.runtime.onnx.sessions import Session; Session({str(model)!r})"
    bare = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", code], env=bare, check=True)
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_exported_is_refused(cli, tiny_run, aligned_run):
    assert "an input folder" in cli("export", aligned_run, "--out", aligned_run).refusal()
    assert "not a letdgl export" in cli("export", aligned_run, "--out", tiny_run).refusal()


def test_an_encoder_that_int8_would_change_stays_in_fp32(monkeypatch, caplog, tmp_path, aligned_run):
    monkeypatch.setenv("LETDGL_HOME", str(tmp_path))
    monkeypatch.setattr(encoder, "_MAX_INT8_ERROR", 1e-4)
    expected = Matcher.load(aligned_run, precision="fp32").predict(PAIRS)
    for _ in ("converted", "kept"):
        caplog.clear()
        with caplog.at_level("INFO", "letdgl"):
            assert Matcher.load(aligned_run, precision="int8").predict(PAIRS) == pytest.approx(
                expected, abs=1e-5
            )
        assert "stays in fp32" in caplog.text and "cpu in fp32" in caplog.text
