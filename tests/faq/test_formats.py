"""The indexes of each release. Never rebuild them, nor the scores that the latest release gave for them."""

import json
import shutil

import pytest

from letdgl import Faq
from tests.support.samples import INPUTS, LIBRARY_FAQ

FIXTURES = INPUTS.parent
SCORES = json.loads((FIXTURES / "index-scores.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SCORES)
def test_an_index_scores_as_it_did(name):
    faq = Faq.load(FIXTURES / name)
    for query, logits in SCORES[name].items():
        found = {each["question"]: each["logit"] for each in faq.ask(query)["results"]}
        assert found == pytest.approx(logits, abs=0.05)  # int8's rounding differs between CPUs


def test_the_first_index_is_rebuilt_from_what_it_holds(cli):
    shutil.copytree(FIXTURES / "format-2" / "index", "index")
    expected = json.loads((FIXTURES / "format-2" / "expected.json").read_text(encoding="utf-8"))
    for _ in range(2):
        assert Faq.load("index").ask(expected["query"])["results"][0]["question"] == expected["results"][0][0]
        assert cli("faq", "build", LIBRARY_FAQ, "--out", "index", "--json").json()["edits"] == 0
