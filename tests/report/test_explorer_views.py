import random
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd
import pytest

from letdgl.tables.pairs import read_pairs
from tests.report.geometry import faults_at_both_widths
from tests.report.reading import follow, ready, shown_pairs, texts
from tests.support.samples import write_pairs

SEARCHES = ["怎么", "苹果", "怎，么", "蘋果手机", "1.5", "#3", "#61", "zzqx", ""]
MENUS = {"only": ["", "conflicts", "duplicates", "overlap"], "label": ["", "0", "1"], "sort": ["", "length"]}
FORMULA = '=HYPERLINK("x","苹果")'


@pytest.fixture
def rows(cli, cache, recipe_flags):
    found = [(pair.a, pair.b, pair.label) for pair in cache.pairs()]
    found += [(b, f"{a}！", label ^ (at % 2)) for at, (a, b, label) in enumerate(found[:6])]
    found += [("苹果，手机1.5倍", FORMULA, 0)]
    other = [found[10], (*found[11][:2], 1 - found[11][2]), found[2]]
    for name, own in (("own", found), ("other", other)):
        cli("build", write_pairs(f"{name}.tsv", own), *recipe_flags, "--out", name).ok()
    return found


@pytest.fixture
def page(cli, open_page, rows):
    cli("inspect", "own", "--overlap", "other", "--html", "page.html", "--vocabulary", "words.csv").ok()
    page = ready(open_page("page.html"))
    follow(page, page.get_by_role("link", name="Pairs", exact=True))
    return page


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    download.value.save_as("downloaded.csv")
    return Path("downloaded.csv")


def test_every_list_is_that_of_inspect_whatever_led_to_it(cli, page, rows):
    def expected(view):
        flags = [each for name in ("only", "sort") if view.get(name) for each in (f"--{name}", view[name])]
        find = view.get("find", "")
        number = view.get("pair") or find[1:] * find.startswith("#")
        flags += ["--find", "" if find.startswith("#") else find, "--overlap", "other", "--limit", 99]
        found = cli("inspect", "own", *flags, "--json").json()["pairs"]
        labelled = (each for each in found if view.get("label", str(each["label"])) == str(each["label"]))
        first = view.get("copies")
        copies = [int(first), int(first) + 60] if first else range(99)
        return [n for each in labelled if (n := each["index"]) in copies and number in ("", str(n))]

    steps, depth = random.Random(0), page.evaluate("history.length")
    for _ in range(60):
        links = page.locator("#paging a, #chips a:text('✕'), .pair h3 a")
        action = steps.choice(["search", "menu", "menu", "link", "back"])
        if action == "search":
            page.fill("#search", steps.choice(SEARCHES))
        elif action == "menu":
            name = steps.choice(list(MENUS))
            page.select_option(f"[name={name}]", steps.choice(MENUS[name]))
        elif action == "link" and links.count():
            links.nth(steps.randrange(links.count())).click()
        elif action == "back" and page.evaluate("navigation.currentEntry.index") >= depth:
            page.go_back()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        view = dict(parse_qsl(page.evaluate("location.hash.slice(1)")))
        found, start = expected(view), 20 * (int(view.get("page", 1)) - 1)
        assert texts(page, "#found") == [f"{len(found)} of {len(rows)} pairs"], view
        assert shown_pairs(page) == found[start : start + 20], view
        assert [page.input_value(f"[name={name}]") for name in MENUS] == [
            view.get(name, "") for name in MENUS
        ]
        assert ("No text holds it" in page.inner_text("#chips")) == view.get("find", "").startswith("#"), view


def test_a_hit_is_marked_and_a_filter_that_hides_it_says_so(page, rows):
    page.fill("#search", "苹果手机1.5")
    assert texts(page, "mark") == ["苹果，手机1.5"]
    page.select_option("[name=label]", "1")
    assert follow(page, page.get_by_role("link", name="Without the filters: 1 pair")) == [len(rows) - 1]


def test_a_list_is_downloaded_whole_and_its_texts_stay_text(page, rows):
    file = downloaded(page)
    assert "\"'=HYPERLINK(" in file.read_text()
    assert [pair[:3] for pair in read_pairs(file).pairs] == rows


def test_a_leak_shows_the_other_caches_pair_and_label(page, rows):
    page.select_option("[name=only]", "overlap")
    page.wait_for_selector("#pair-0", state="detached")
    assert texts(page, "#pair-11 .leak")[0].startswith(f"Pair 1 of other, label {1 - rows[11][2]}")
    assert texts(page, "#pair-10 .bad, #pair-11 .bad") == [
        "also in the other cache",
        "another label in the other cache",
    ]


def test_the_words_are_a_list_like_that_of_inspect(page):
    words = pd.read_csv("words.csv", keep_default_na=False)
    follow(page, page.get_by_role("link", name="Words", exact=True))
    assert pd.read_csv(downloaded(page), keep_default_na=False).equals(
        words[["word", "count", "n_senses", "senses"]]
    )
    page.select_option("[name=words]", "unknown")
    page.wait_for_function("document.querySelector('#found').value.split(' ')[0] < " + str(len(words)))
    page.fill("#search", "么")
    assert (
        texts(page, ".words a")
        == list(words.word[(words.n_senses == 0) & words.word.str.contains("么")])
        != []
    )
    assert faults_at_both_widths(page) == []


def test_any_page_is_reached_and_back_returns_to_the_same_place(page):
    page.get_by_label("Page").fill("3")
    page.keyboard.press("Enter")
    link = page.locator("#pair-55 h3 a").first
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert follow(page, link) == [55]
    page.go_back()
    page.wait_for_selector("#pair-40")
    assert page.evaluate("scrollY") == place > 0
