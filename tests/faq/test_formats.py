"""The indexes of each release. Never rebuild them, nor the scores that the latest release gave for them."""

import json
import re
import shutil
from pathlib import Path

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


@pytest.mark.slow
def test_the_first_index_is_rebuilt_from_what_it_holds(cli):
    shutil.copytree(FIXTURES / "format-2" / "index", "index")
    expected = json.loads((FIXTURES / "format-2" / "expected.json").read_text(encoding="utf-8"))
    for _ in range(2):
        assert Faq.load("index").ask(expected["query"])["results"][0]["question"] == expected["results"][0][0]
        assert cli("faq", "build", LIBRARY_FAQ, "--out", "index", "--json").json()["edits"] == 0


def test_an_index_of_format_3_opens_with_its_history_and_takes_its_download(cli):
    """It is the index of format 2 with its log deleted. Then came a download, two edits and an undo."""
    faq = Faq.load(shutil.copytree(FIXTURES / "index-3" / "index", "index"))
    assert [(each["step"], each["undoes"], bool(each["checks"])) for each in faq.history()] == [
        (4, 3, True),
        (3, None, True),
        (2, None, True),
        (1, None, False),
    ]
    assert faq.decisions == {"发票怎么要": 2} and faq.ask("我要退钱")["results"][0]["answer"] == "点退款按钮"
    report = cli("faq", "build", FIXTURES / "index-3" / "download.csv", "--out", "index", "--json").json()
    assert report["changes"] == [] and [each["index"] for each in report["conflicts"]] == ["请联系客服"]
    assert Faq.load("index").undo()["undoes"] == 2 and Faq.load("index").entries[1].answer == "在订单页修改"
    digests = [
        re.findall(rb"#[0-9a-f]{16}", next(each.glob("traces-*")).read_bytes())
        for each in (FIXTURES / "index-3" / "index", Path("index"))
    ]
    assert digests[0] and not digests[1]
