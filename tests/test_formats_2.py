"""Caches and runs of format 2, with an index and an export of their first format. Never rebuild them."""

import json
import shutil

import pytest

from letdgl import GraphDataset, Matcher
from tests.support.samples import INPUTS, ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format-2"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def _copies():
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


def test_the_cache_opens(cli):
    pair = cli("inspect", "cache", "--verify", "--pair", 0, "--json").json()
    assert {key: pair["a"][key] for key in ("text", "words", "edges")} == EXPECTED["first_text"]
    assert [label for _, label in GraphDataset("cache")] == [1, 0, 1, 0]


@pytest.mark.parametrize("folder", ["run", "export", "unfinished"])
def test_an_aligned_model_gives_the_scores_it_gave(cli, folder):
    if folder == "unfinished":
        cli(
            "train", "--train", "cache", "--dev", "cache", "--resume", "--precision", "fp32", "--out", folder
        ).ok()
    matcher = Matcher.load(folder, precision="fp32")
    assert matcher.predict(INPUTS / "clean.tsv") == pytest.approx(EXPECTED["scores"], abs=1e-4)
    tuned = cli("eval", folder, "cache", "--json").json()["tuned"]
    if (
        folder == "unfinished"
    ):  # its threshold is chosen now, and the one of then refused a text against itself
        assert EXPECTED["threshold"] > matcher.predict(("退款", "退款")) > tuned["threshold"]
    else:
        assert tuned["threshold"] == pytest.approx(EXPECTED["threshold"], abs=1e-4)


@pytest.mark.parametrize("name", ["head.onnx", "embeddings.npy", "encoder.fp32.onnx"])
def test_a_cut_off_export_is_called_damaged(cli, tmp_path, name):
    path = tmp_path / "export" / name
    path.write_bytes(path.read_bytes()[:-1])
    assert "is damaged" in cli("explain", "export", "你", "我", "--precision", "fp32").refusal()
