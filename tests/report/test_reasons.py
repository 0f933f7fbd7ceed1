"""The aligned model's reasons, in the terminal and as pages."""

import re

import pytest

from letdgl.report.summaries.why import why
from tests.report.samples import APPLE, HOTEL, MARKUP, explanation_of


def test_the_terminal_adds_up_to_the_logit_and_has_no_attention(cli, aligned_run):
    pair = ("三楼几点关门", "五楼几点关门")
    shown, found = (
        cli("explain", aligned_run, *pair).ok().stdout,
        cli("explain", aligned_run, *pair, "--json").json(),
    )
    *terms, total = map(float, re.findall(r"^ *([+-]\d+\.\d\d) ", shown, flags=re.M))
    assert sum(terms) == pytest.approx(total, abs=0.05) and total == round(found["logit"], 2)
    assert re.search("三楼? against 五", shown) and "attention" not in shown.lower()


def test_the_page_marks_the_dearest_words_and_keeps_markup_as_text(cli, aligned_run, open_page):
    cli("explain", aligned_run, f"三楼的苹果{MARKUP}", f"五楼的苹果{MARKUP}", "--html", "why.html").ok()
    page = open_page("why.html")
    assert page.locator(".verdict .text").first.inner_text() == f"三楼的苹果{MARKUP}"
    hottest = page.locator(".verdict .text").first.locator(".heated").first
    assert hottest.inner_text().startswith("三") and hottest.get_attribute("style") == "--heat:1"
    assert page.locator("#decisive .name").first.inner_text()[0] in "三五"
    page.get_by_role("button", name="苹果").first.click()
    assert "水果" in page.locator(".panel").inner_text() and not page.locator(".heat").count()


@pytest.mark.parametrize(("change", "is_cause"), [(-0.002, False), (0.3, False), (-0.3, True)])
def test_only_a_sense_that_moves_the_score_towards_the_verdict_is_a_cause(change, is_cause):
    explanation = explanation_of(APPLE, HOTEL)
    for each in explanation.a.words + explanation.b.words:
        each.score_changes[:] = [change] * len(each.senses)
    assert (why(explanation) != ["No sense decided it."]) == is_cause
