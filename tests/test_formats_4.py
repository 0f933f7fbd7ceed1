"""A cache of format 3 and a run of format 4, of classes and with plug-ins' words. Never rebuild them."""

import json

import pytest
import torch

from letdgl import GraphDataset, collate, load_model
from tests.support.samples import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format-4"


def test_the_cache_keeps_its_classes_sources_and_annotations(cli):
    pair = cli("inspect", FIXTURES / "cache", "--verify", "--pair", 0, "--json").json()
    apple = next(word for word in pair["a"]["words"] if word["text"] == "苹果")
    assert pair["label"] == "neutral" and apple["annotations"] == {"fruit": "apple", "size": 2, "twin": [4]}
    assert pair["a"]["words"][1]["segmenters"] == ["twos"]


@torch.no_grad()
def test_the_run_gives_the_logits_it_gave(cli):
    expected = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))
    graph, labels = collate(GraphDataset(FIXTURES / "cache")[:])
    assert labels.tolist() == [2, 0, 1] and labels.dtype == torch.int64
    assert load_model(FIXTURES / "run")(graph).flatten().tolist() == pytest.approx(
        expected["logits"], abs=1e-4
    )
    assert cli("eval", FIXTURES / "run", FIXTURES / "cache", "--json").json() == pytest.approx(
        expected["figures"]
    )
