"""Exports of the paper's model."""

import json
import re
import subprocess
import sys
import threading
from importlib.metadata import distribution, packages_distributions
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import letdgl
from letdgl import GraphDataset, Let, Matcher
from letdgl.models.let.exported import ExportedLet
from letdgl.progress import Abandoned, abandoned_when
from letdgl.tables.pairs import read_pairs
from tests.support.samples import DEMO, INPUTS, ROOT, write_pairs

ODD = [("zzqx", "qqzx"), ("x", "x"), ("北京到上海", "上海到北京"), ("好" * 200 + "买", "好" * 200 + "卖")]
PAIRS = [pair[:2] for name in (DEMO / "dev.tsv", INPUTS / "hard-text.tsv") for pair in read_pairs(name).pairs]
# Runs a command as if the modules in its first argument were not installed.
LIMITED = """
import json, sys
absent = json.loads(sys.argv.pop(1))
class Absent:
    def find_spec(self, name, *_):
        if name in absent:
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Absent())
from letdgl.cli import main
main()
"""


@pytest.fixture(scope="module")
def export(tmp_path_factory, cli, tiny_run):
    folder = tmp_path_factory.mktemp("exports") / "let"
    cli("export", tiny_run, "--out", folder, "--precision", "fp32").ok()
    return folder


def numbers(value):
    if isinstance(value, dict | list | tuple):
        return [
            each for item in (value.values() if isinstance(value, dict) else value) for each in numbers(item)
        ]
    return [value] if isinstance(value, float) else []


def assert_alike(run, export):
    original, copy = Matcher.load(run, precision="fp32"), Matcher.load(export)
    assert copy.threshold == original.threshold
    assert copy.predict(PAIRS) == pytest.approx(original.predict(PAIRS), abs=1e-4)
    for pair in ODD:
        assert copy.predict(pair) == pytest.approx(original.predict(pair), abs=1e-4)
    return original, copy


def test_an_export_gives_its_runs_scores_and_explanations(tiny_run, export):
    matchers = assert_alike(tiny_run, export)
    for pair in (PAIRS[0], ODD[0]):
        expected, found = (numbers(each.explain(*pair).to_dict()) for each in matchers)
        assert found == pytest.approx(expected, abs=1e-4) and len(found) > 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("classes", {"encoder": "bilstm"}),
        ("grades", {"encoder": "bilstm", "bilstm_apart": False, "senses": False, "gru": False}),
        ("match", {"marks": True, "default_sense": True}),
        ("classes", {"encoder_alone": True}),
    ],
    ids=str,
)
def test_each_encoder_task_and_switch_is_exported(cli, recipe_flags, task, settings):
    rows = [(*pair, at % (2 if task == "match" else 3)) for at, pair in enumerate(PAIRS[:9])]
    cli("build", write_pairs("pairs.tsv", rows), "--task", task, *recipe_flags, "--out", "cache").ok()
    letdgl.save_model(Let.for_dataset(GraphDataset("cache"), **settings), "run")
    cli("export", "run", "--out", "exact", "--precision", "fp32").ok()
    original, _ = assert_alike("run", "exact")
    cli("export", "run", "--out", "small", "--precision", "int8").ok()
    assert np.abs(Matcher.load("small").predict(PAIRS) - original.predict(PAIRS)).max() < 0.02


@pytest.mark.slow
def test_a_student_scores_several_batches_at_once_and_stops_when_nobody_waits(cli, tiny_run, monkeypatch):
    data = ["--train", DEMO / "dev.tsv", "--dev", DEMO / "dev.tsv", "--lexicon", "sample", "--epochs", 1]
    cli("train", "--config", "student", "--teacher", tiny_run, *data, "--out", "run").ok()
    cli("export", "run", "--out", "export", "--precision", "fp32").ok()
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    _, student = assert_alike("run", "export")

    both, is_dropped, batches = threading.Barrier(2, timeout=30), threading.Event(), count()
    score = ExportedLet.batch_logits

    def watched(model, pairs):
        if next(batches) < 2:
            both.wait()
        is_dropped.set()
        return score(model, pairs)

    monkeypatch.setattr(ExportedLet, "batch_logits", watched)
    with abandoned_when(is_dropped), pytest.raises(Abandoned):
        student.predict(PAIRS * 20, batch_size=1)
    assert 2 <= next(batches) < 10 * len(PAIRS)


@pytest.mark.slow
def test_a_stage_of_ones_own_is_exported_and_then_needs_only_the_annotator(cli, recipe_flags, forget_plugins):
    code = ["--code", ROOT / "examples" / "parts_of_speech.py"]
    flags = ["--annotators", "pos", "--model", "let_pos", *recipe_flags, "--epochs", 1]
    cli("train", "--train", DEMO / "dev.tsv", *code, *flags, "--learning-rate", 0.01, "--out", "run").ok()
    cli("export", "run", "--out", "export", "--precision", "fp32").ok()
    assert_alike("run", "export")
    assert json.loads(Path("export/export.json").read_text())["model"]["kind"] == "let"


def test_eval_takes_an_export(cli, tiny_run, export, tiny_cache):
    found = cli("eval", export, tiny_cache, "--json", "--html", "page.html").json()
    assert found["auc"] == pytest.approx(
        cli("eval", tiny_run, tiny_cache, "--json", "--precision", "fp32").json()["auc"]
    )


def limited(*files):
    """Gives the command `letdgl`, as it would be with only what these files of requirements bring."""
    lines = [line for file in files for line in file.read_text().splitlines() if line[0] not in "#-"]
    needed, installed = list(map(Requirement, lines)), {"letdgl"}
    for each in needed:  # the list grows as it is read
        is_wanted = not each.marker or each.marker.evaluate({"extra": ""})
        if is_wanted and canonicalize_name(each.name) not in installed:
            installed.add(canonicalize_name(each.name))
            needed += map(Requirement, distribution(each.name).requires or ())
    modules = packages_distributions().items()
    absent = [module for module, names in modules if installed.isdisjoint(map(canonicalize_name, names))]
    assert {"torch", "dgl", "transformers", "thulac", "pandas"} <= set(absent)
    return [sys.executable, "-c", LIMITED, json.dumps(absent)]


def test_what_its_requirements_bring_is_enough(export):
    least, more = limited(export / "requirements.txt"), limited(*export.glob("requirements*.txt"))
    texts = write_pairs("texts.txt", [pair[:1] for pair in PAIRS[:30]])
    subprocess.run([*least, "predict", export, DEMO / "dev.tsv", "--out", "scores.xlsx"], check=True)
    subprocess.run([*least, "explain", export, "苹果手机", "苹果", "--html", "page.html"], check=True)
    refused = subprocess.run([*least, "rank", export, "怎么退款", texts], capture_output=True, text=True)
    assert "This needs scipy, which is not installed" in refused.stderr
    subprocess.run([*more, "rank", export, "怎么退款", texts], check=True)
    subprocess.run([*more, "duplicates", export, texts], check=True)
    with subprocess.Popen(
        [*more, "serve", export, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            assert httpx.post(f"{url}/explain", json={"text_a": "退款", "text_b": "退钱"}).json()["a"][
                "words"
            ]
        finally:
            server.kill()
