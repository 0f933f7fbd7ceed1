"""The explorer of all of LCQMC's train: its size, and how long it takes to write, to open and to search."""

import shutil
from functools import partial

from benchmarks.measuring import Setup, letdgl, report, seconds_of

_SEARCHES = ("減肥", "的", "水果", "thulac")
_VIEWS = ("sort=length", "word=什么", "only=disputed&sort=disagreement", "sememe=水果", "only=conflicts")
_SHOW = """view => new Promise((done) => {
  addEventListener("hashchange", () => requestAnimationFrame(done), { once: true });
  location.hash = view;
})"""


def measure(setup: Setup) -> None:
    from playwright.sync_api import sync_playwright

    cache, file = setup.work / "graphs" / "train", setup.work / "explorer.html"
    shutil.rmtree(cache, ignore_errors=True)
    building = letdgl("build", setup.lcqmc("train"), "--lexicon", setup.lexicon, "--out", cache).seconds
    writing = letdgl("inspect", cache, "--html", file).seconds
    print(f"  building: {building:.0f} s, and writing the page: {writing:.0f} s")
    report("writing the page / building the cache", writing / building, at_most=1)
    report("the page, in MB", file.stat().st_size / 1e6, at_most=20)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        address = file.resolve().as_uri()
        opening = seconds_of(lambda: (page.goto(address), page.wait_for_selector("#search:enabled")))
        report("seconds until it is ready", opening, at_most=2)
        typed = [seconds_of(partial(page.fill, "#search", each)) for each in _SEARCHES]
        chosen = [seconds_of(partial(page.evaluate, _SHOW, each)) for each in _VIEWS]
        report("seconds of the slowest search", max(typed + chosen), at_most=0.5)
