from dataclasses import replace
from pathlib import Path

import pytest

from letdgl.evaluation.comparisons import Comparison
from letdgl.inspection.search import view_pairs
from letdgl.report.pages.evaluation import write_evaluation_page
from letdgl.report.pages.explanation import write_explanation_page
from tests.report.geometry import faults_at_both_widths
from tests.report.reading import chart, follow, ready, shown_pairs, texts, word
from tests.report.samples import (
    APPLE,
    HOSTILE,
    HOSTILE_SHOWN,
    HOSTILE_TEXT,
    HOTEL,
    compared_runs,
    evaluation_of,
    explanation_of,
)
from tests.support.samples import write_pairs

PAGE = Path("page.html")


def plotted(figure):
    """A curve's dots, as fractions of its axes."""
    frame = [rule.bounding_box() for rule in figure.locator(".rule").all()]
    ticks = [box["y"] + box["height"] / 2 for box in frame]
    dots = [dot.bounding_box() for dot in figure.locator("circle").all()]
    return [
        pytest.approx(
            (
                (dot["x"] + dot["width"] / 2 - frame[0]["x"]) / frame[0]["width"],
                (dot["y"] + dot["height"] / 2 - ticks[0]) / (ticks[-1] - ticks[0]),
            ),
            abs=0.01,
        )
        for dot in dots
    ]


def assert_markup_stayed_text(page):
    assert HOSTILE_SHOWN in page.locator("main").inner_text()
    assert page.locator("img, i, main script").count() == 0
    assert PAGE.read_text(encoding="utf-8").replace("\n", "").isprintable()


def test_a_click_or_enter_opens_a_words_senses_and_lights_its_edges(open_page):
    write_explanation_page(PAGE, explanation_of(HOTEL, APPLE))
    page = open_page(PAGE)
    assert texts(page, ".panel") == []
    word(page, "和").click()
    assert texts(page, ".panel p") == ["和 2 senses · from jieba, thulac · characters 3:4"]
    assert page.locator(".edge.lit").count() == 3
    word(page, "人和宾馆").press("Enter")
    assert texts(page, ".panel") == ["人和宾馆 no senses · from pkuseg · characters 2:6"]
    word(page, "人和宾馆").click()
    assert page.locator(".panel, .edge.lit, [aria-expanded=true]").count() == 0


def test_the_explanation_page(open_page):
    write_explanation_page(PAGE, explanation_of(HOTEL, APPLE))
    page = open_page(PAGE)
    assert texts(page, "#score, .verdict .note") == ["0.8125", "match The threshold is 0.6000."]
    assert "hint and not a proof" in page.locator("main").inner_text()
    assert texts(page, "#decisive tr")[1:3] == ["A 和 和谐 关系 67% -0.0200", "B 苹果 水果 67% -0.0200"]
    assert "人 人和宾馆 50% 人 33% 北京人 17%" in texts(page, ".leanings > div")
    a_reads_b, b_reads_a = page.locator(".heat").all()
    assert texts(a_reads_b, "tr")[:2] == ["苹 果 4 G", "北 10 20 30 40"]
    assert texts(b_reads_a, "tr")[-1] == "G 5 10 14 19 24 29"
    word(page, "苹果").click()
    assert texts(page, ".panel tr")[1:] == ["水果 67% -0.0200", "电脑 能 33% -0.0100"]
    assert texts(page, ".panel .chosen .sememes") == ["水果"]
    page.fill("#search", "国都")
    assert texts(page, ".entry:visible .name") == ["北京"]
    assert faults_at_both_widths(page) == []


def test_senses_that_nearly_tie_are_highlighted_alike(open_page):
    explanation = explanation_of(HOTEL, APPLE, score=0.25)
    explanation.b.words[0] = replace(explanation.b.words[0], sense_weights=[0.501, 0.499])
    write_explanation_page(PAGE, explanation)
    page = open_page(PAGE)
    word(page, "苹果").click()
    assert texts(page, ".panel .chosen .sememes") == ["电脑 能", "水果"]
    assert texts(page, "h1") == ["Why this pair is no match"]


def test_markup_stays_text_in_the_explanation_page(open_page):
    write_explanation_page(PAGE, explanation_of(HOSTILE_TEXT, HOSTILE_TEXT))
    page = open_page(PAGE)
    word(page, "好").click()
    assert_markup_stayed_text(page)
    assert faults_at_both_widths(page) == []


def test_the_evaluation_page(open_page, cache):
    write_evaluation_page(PAGE, *compared_runs(cache))
    page, pairs = open_page(PAGE), list(cache.pairs())
    assert texts(page, ".headline") == ["62.50% accuracy", "57.14% F1", "62.50% AUC", "3 mistakes"]
    assert "Recall 50.00% 50.00%" in texts(page, "#figures tr")
    assert texts(page, "#confusion strong") == ["3", "1", "2", "2"]
    assert plotted(chart(page, "Precision and recall")) == [(1 / 2, 2 / 3)]
    assert plotted(chart(page, "Calibration"))[::6] == [(0.075, 0.5), (0.9, 1)]
    assert chart(page, "Accuracy by length").locator("title").all_text_contents() == [
        "10: 50.0%",
        "30: 75.0%",
    ]
    coverage = chart(page, "Accuracy by lexicon coverage")
    assert coverage.locator("title").all_text_contents() == ["0%: 50.0%", "100%: 75.0%"]
    assert texts(page, "#comparison dd")[2:4] == [
        "+12.50 points",
        "-25.00 to +50.00 points, by the paired bootstrap",
    ]
    fixed, broken = page.locator(".changes").all()
    assert texts(fixed, "td:first-child") == ["1", "0"]
    assert texts(broken, "tr")[1:] == [f"3 A {pairs[3].a} B {pairs[3].b} {pairs[3].label} 0.050 0.800"]
    assert faults_at_both_widths(page) == []
    assert follow(ready(page), page.locator("#confusion a").first) == [7]
    page.select_option("[name=only]", "misses")
    page.wait_for_selector("#pair-3")
    assert shown_pairs(page) == [3, 2]
    assert follow(page, page.get_by_role("link", name="Mistakes", exact=True)) == [3, 7, 2]
    assert texts(page, ".pair .bad") == [
        "scored 0.0500",
        "scored 0.7000",
        "scored 0.4000",
    ]
    assert faults_at_both_widths(page) == []

    page.fill("#search", pairs[2].a)
    assert shown_pairs(page) == [2]
    word(page, "退货").click()
    senses = next(w.senses for w in view_pairs(cache, [2])[0].a.words if w.text == "退货")
    assert texts(page, ".panel li") == [" ".join(sememes) for sememes in senses] != []


@pytest.mark.parametrize(
    ("labels", "scores", "confusion"),
    [([1], [1.0], "0001"), ([0], [0.9], "0100"), ([0, 0], [0.0, 0.2], "2000"), ([0, 1], [0.6, 0.75], "1001")],
)
def test_the_evaluation_page_needs_no_mistake_or_second_label(open_page, cache, labels, scores, confusion):
    write_evaluation_page(PAGE, evaluation_of(cache, labels, scores), None)
    page = ready(open_page(PAGE))
    content = page.locator("main").inner_text()
    assert texts(page, "#confusion strong") == list(confusion)
    assert ("There are no mistakes." in content) == (confusion[1:3] == "00")
    assert ("need pairs of both labels" in content) == (len(set(labels)) == 1)
    assert faults_at_both_widths(page) == []


def test_markup_stays_text_in_the_evaluation_page(open_page, hard_cache):
    ours = evaluation_of(hard_cache, [1] * 7, [0.1] * 7, run=HOSTILE)
    other = evaluation_of(hard_cache, [1] * 7, [0.1] * 4 + [1, 0.9, 0.9], run=HOSTILE)
    write_evaluation_page(PAGE, ours, Comparison(ours, other, "accuracy"))
    page = open_page(PAGE)
    assert texts(page, ".changes bdi")[0] == "<script>alert(1)</script>"
    assert HOSTILE_SHOWN in page.title()
    assert page.locator("img, main script").count() == 0
    assert faults_at_both_widths(page) == []


def test_a_real_runs_pages_agree_with_its_json(open_page, cli, tiny_run, tiny_cache):
    explained = cli("explain", tiny_run, "苹果手机怎么截图", "zzqx", "--json", "--html", PAGE).json()
    page = open_page(PAGE)
    assert texts(page, "#score") == [f"{explained['score']:.4f}"]
    word(page, "苹果").click()
    weights = next(w["sense_weights"] for w in explained["a"]["words"] if w["text"] == "苹果")
    assert texts(page, ".panel td.weight") == [f"{weight:.0%}" for weight in sorted(weights, reverse=True)]

    figures = cli("eval", tiny_run, tiny_cache, "--against", tiny_run, "--json", "--html", PAGE).json()
    page = open_page(PAGE)
    assert texts(page, ".headline")[0] == f"{figures['tuned']['accuracy']:.2%} accuracy"
    assert texts(page, ".changes .note") == ["0 pairs.", "0 pairs."]


def test_every_mistake_is_held_and_the_surest_have_the_reason_that_explain_gives(open_page, cli, aligned_run):
    rows = [("三楼几点关门", "五楼几点关门", 1), *((f"第{n}个苹果", f"第{n}个苹果", 0) for n in range(25))]
    cli("eval", aligned_run, write_pairs("wrong.tsv", rows), "--html", PAGE).ok()
    page = ready(open_page(PAGE))
    follow(page, page.locator("#confusion a").first)
    assert texts(page, "#found") == ["25 of 26 mistakes"] and page.locator(".why").count() == 10
    page.go_back()
    assert follow(page, page.locator("#confusion a").last) == [0]
    explained = cli("explain", aligned_run, *rows[0][:2], "--json").json()
    dearest = max((*explained["a"]["words"], *explained["b"]["words"]), key=lambda each: each["cost"])
    assert (
        f"costs {dearest['cost']:.2f}" in texts(page, ".why li")[1]
        and "another number" in texts(page, ".why")[0]
    )


def test_figures_by_a_column_are_those_of_its_rows_alone(open_page, cli, tiny_run, cache):
    rows = [(*pair[:2], pair.label, "app" if at % 3 else "<i>web") for at, pair in enumerate(cache.pairs())]
    write_pairs("all.tsv", [("text_a", "text_b", "label", "Source"), ("", "坏行", 1, "web"), *rows])
    command = ["eval", tiny_run, "all.tsv", "--skip-bad-rows", "--by"]
    by = cli(*command, "source", "--json", "--html", PAGE).json()["by"]
    alone = cli("eval", tiny_run, write_pairs("web.tsv", [row[:3] for row in rows[::3]]), "--json").json()
    assert list(by) == ["app", "<i>web"] and by["<i>web"] == alone
    assert texts(open_page(PAGE), "#by tr")[2].startswith(f"<i>web 20 {alone['accuracy']:.1%}")
    assert "<i>web" in cli(*command, 4).ok().stdout
    assert "Its columns are text_a, text_b, label, Source" in cli(*command, "topic").refusal()
    assert "Give its pair file" in cli("eval", tiny_run, cache.folder, "--by", "label").refusal()
