"""An export of format 2, in int8, of the run of format 2. Never rebuild it."""

import json
import shutil
from pathlib import Path

import pytest

from letdgl import Matcher
from tests.support.samples import INPUTS, ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "export-2"


@pytest.fixture(autouse=True)
def _copies():
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


def test_it_gives_the_scores_it_gave():
    expected, matcher = json.loads(Path("expected.json").read_bytes()), Matcher.load("export")
    assert matcher.predict(INPUTS / "clean.tsv") == pytest.approx(expected["scores"], abs=1e-3)
    assert matcher.threshold == expected["threshold"]


@pytest.mark.parametrize("name", ["embeddings.npy", "embedding_scales.npy", "encoder.int8.onnx"])
def test_a_cut_off_file_is_called_damaged(cli, name):
    path = Path("export", name)
    path.write_bytes(path.read_bytes()[:-1])
    assert "is damaged" in cli("explain", "export", "你", "我").refusal()
