from pathlib import Path

import pytest

from letdgl.inspection.search import view_pairs
from letdgl.report.summaries.safe_text import visible
from tests.report.geometry import faults_at_both_widths
from tests.report.reading import chart, follow, ready, shown_pairs, texts, word
from tests.report.samples import HOSTILE_SHOWN

PAGE = Path("page.html")
_LATTICES = """lattices => lattices.map((lattice) => [
  lattice.querySelectorAll(".edge").length,
  [...lattice.querySelectorAll(".word")].map((word) => [word.ariaLabel, word.querySelector("small").innerText,
    +(word.querySelector(".badge")?.innerText ?? 0)]),
])"""


@pytest.fixture
def explore(cli, open_page):
    def opened(cache, *flags):
        cli("inspect", cache.folder, "--html", PAGE, *flags).ok()
        return ready(open_page(PAGE))

    return opened


def test_it_finds_a_pair_anywhere_by_text_word_sememe_number_or_label(explore, cache):
    page, views = explore(cache), view_pairs(cache, range(60))

    def having(test):
        return [view.index for view in views if any(map(test, (view.a, view.b)))]

    with_apple = having(lambda text: "苹果" in text.text)
    for typed, expected in (
        ("蘋果", with_apple),
        (views[59].b.text, having(lambda text: views[59].b.text in text.text)),
        ("特定牌子", having(lambda text: any("特定牌子" in s for w in text.words for s in w.senses))),
        ("#57", [57]),
        ("label 0", [view.index for view in views if view.label == 0]),
    ):
        page.fill("#search", typed)
        assert shown_pairs(page) == expected[:20] != [] and texts(page, "#found") == [
            f"{len(expected)} of 60 pairs"
        ]
    page.fill("#search", "no such text")
    assert shown_pairs(page) == []

    page.fill("#search", "苹果")
    word(page, "苹果").click()
    assert "水果" in texts(page, ".panel")[0] and f"In {len(with_apple)} pair" in texts(page, ".panel")[0]
    assert follow(page, page.locator(".uses")) == with_apple and set(texts(page, ".found bdi")) == {"苹果"}
    page.reload()
    assert shown_pairs(ready(page)) == with_apple
    assert faults_at_both_widths(page) == []


def test_bars_and_words_of_the_summary_lead_to_their_pairs_and_pages_to_the_rest(explore, cache):
    page, views = explore(cache), view_pairs(cache, range(60))
    assert texts(page, "#held") == ["This page holds all 60 pairs."] and faults_at_both_widths(page) == []
    bars = chart(page, "Tokens per text").locator(".bar").all()
    counts, heights = (
        [int(bar.text_content().split(": ")[1]) for bar in bars],
        [float(bar.get_attribute("height")) for bar in bars],
    )
    assert [120 * height / sum(heights) for height in heights] == pytest.approx(counts, abs=0.05)
    length = int(bars[1].text_content().split(":")[0])
    expected = [view.index for view in views if length in (len(view.a.tokens), len(view.b.tokens))]
    assert follow(page, bars[1]) == expected[:20] != []
    page.go_back()
    unknown = cache.manifest.summary.words_without_senses[9][0]
    expected = [view.index for view in views if unknown in [w.text for w in view.a.words + view.b.words]]
    assert follow(page, page.locator("#summary .chips a").nth(9)) == expected[:20]
    follow(page, page.get_by_role("link", name="Pairs", exact=True))
    assert follow(page, page.get_by_role("link", name="Next")) == list(range(20, 40))


def test_it_draws_the_cached_lattices_and_hard_texts_stay_text(explore, hard_cache):
    page = explore(hard_cache, "--sort", "length")
    views = view_pairs(hard_cache, shown_pairs(page))
    sides = [text for view in views for text in (view.a, view.b)]
    assert len(views) == 7 and views[0].index == 5 and texts(page, "#pair-5 .warning") == ["truncated"]
    assert page.locator(".text").all_text_contents() == [visible(text.text) for text in sides]
    page.wait_for_selector(".edge", state="attached")
    for (n_edges, words), text in zip(page.locator(".lattice").evaluate_all(_LATTICES), sides, strict=True):
        assert n_edges == len(text.edges)
        for (label, letters, n_senses), own in zip(words, text.words, strict=True):
            assert visible(own.text).startswith(label.removesuffix("…")) and n_senses == len(own.senses)
            assert letters == "".join(name[0].upper() for name in own.segmenters)
    assert page.locator("img, main script").count() == 0 and faults_at_both_widths(page) == []
    page.fill("#search", "ｉＰＨＯＮＥ6S")
    assert shown_pairs(page) == [1]


def test_markup_in_a_manifest_a_search_or_an_address_stays_text(explore, strangers_cache):
    page = explore(strangers_cache, "--limit", 3)
    assert page.title() == "Cache <i>[red]:smile: · letdgl" and HOSTILE_SHOWN in page.inner_text("main")
    page.goto(page.url + "#word=<img/src=x>&find=<i>&sort=constructor&only=__proto__&page=x&differ=<b>")
    page.wait_for_selector("#chips a")
    assert "the word <img/src=x> ✕" in texts(page, "#chips a") and page.locator("img, i").count() == 0


def test_it_says_when_it_holds_a_choice_or_a_sample(explore, cache, monkeypatch):
    chosen = [at for at, pair in enumerate(cache.pairs()) if "苹果" in pair.a + pair.b]
    page = explore(cache, "--find", "苹果")
    assert (
        shown_pairs(page) == chosen and f"a chosen {len(chosen)} of the cache's 60" in texts(page, "#held")[0]
    )
    assert texts(explore(cache, "--find", "zzqx"), "#found") == ["0 of 0 pairs"]
    monkeypatch.setattr("letdgl.report.pages.packing.MAX_PAGE_PAIRS", 15)
    page = explore(cache)
    assert "a random sample of 15 of the cache's 60 pairs" in texts(page, "#held")[0]
    held, pairs = follow(page, page.locator(".headline").first), list(cache.pairs())
    assert texts(page, ".text")[::2] == [pairs[at].a for at in held] and len(held) == 15 < max(held)
