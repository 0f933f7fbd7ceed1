"""A cache of format 4, a run of format 5 with marks, and its export of format 3. Never rebuild them."""

import json
from pathlib import Path

import pytest

from letdgl import Matcher, plugins
from tests.support.samples import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format-5"
pytestmark = pytest.mark.usefixtures("forget_plugins")


@pytest.mark.parametrize("folder", ["run", "export"])
def test_it_gives_the_scores_it_gave_with_the_code_it_had(folder):
    expected = json.loads((FIXTURES / "expected.json").read_bytes())
    plugins.load_code(FIXTURES / "mine.py")
    matcher = Matcher.load(FIXTURES / folder, precision="fp32")
    assert matcher.predict(FIXTURES / "cache") == pytest.approx(expected["scores"], abs=1e-4)
    assert matcher.threshold == expected["threshold"] and matcher.explain("苹果", "报告").a.words


def test_it_knows_other_code(cli):
    Path("mine.py").write_text((FIXTURES / "mine.py").read_text().replace("- 1, 2", "- 1, 3"))
    assert (
        "twos has changed" in cli("eval", FIXTURES / "run", FIXTURES / "cache", "--code", "mine.py").refusal()
    )
