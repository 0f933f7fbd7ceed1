"""A run of format 3, which is rescaled and holds corrections. Never rebuild it."""

import json

import pytest

from letdgl import Matcher
from tests.support.samples import INPUTS, ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format-3"


def test_the_run_gives_the_scores_it_gave_and_follows_its_corrections():
    matcher = Matcher.load(FIXTURES / "run", precision="fp32")
    expected = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))
    assert matcher.predict(INPUTS / "clean.tsv") == pytest.approx(expected["scores"], abs=1e-4)
    same, itself, different = matcher.predict([("发快递吗", "发SF吗"), ("快递", "快递"), ("订单", "发票")])
    assert same == pytest.approx(itself, abs=1e-4) and different < 0.001
