import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from letdgl import Matcher
from letdgl.errors import LetdglError
from letdgl.evaluation.thresholds import threshold_for
from tests.report.reading import follow, ready, texts
from tests.support.samples import DEMO, ROOT, write_pairs

# From the highest score down: 40 matches, 10 others, 10 matches and 40 others.
LABELS, SCORES = np.repeat([1, 0, 1, 0], [40, 10, 10, 40]), np.linspace(0.995, 0.005, 100)


@pytest.mark.parametrize(
    ("figure", "target", "expected"),
    [("precision", 0.9, 0.6), ("precision", 0.8, 0.4), ("recall", 0.9, 0.45)],
)
def test_a_target_is_reached_at_the_least_cost(figure, target, expected):
    threshold, low, high = threshold_for(LABELS, SCORES, figure, target)
    assert threshold == pytest.approx(expected) and low < high and high > target


def test_a_target_out_of_reach_or_on_few_pairs_is_refused():
    with pytest.raises(LetdglError, match="No threshold reaches"):
        threshold_for(1 - LABELS, SCORES, "precision", 0.9)
    with pytest.raises(LetdglError, match="must rest on 59 pairs, and here it rests on 42"):
        threshold_for(LABELS, SCORES, "precision", 0.95)


@pytest.mark.parametrize("is_chosen", [False, True])
def test_the_reports_counts_are_those_of_predict(cli, open_page, tiny_run, is_chosen):
    pairs, flags = DEMO / "test.tsv", []
    if is_chosen:
        flags = ["--threshold", np.median(Matcher.load(tiny_run).predict(pairs))]
    cli("predict", tiny_run, pairs, "--out", "scored.csv", *flags).ok()
    scored = pd.read_csv("scored.csv")
    counts = Counter(zip(scored.label, scored.prediction, strict=True))
    more = ["--html", "page.html", "--out", "wrong.csv", "--against", tiny_run, "--json"]
    figures = cli("eval", tiny_run, pairs, *flags, *more).json()
    tuned, page = figures["tuned"], open_page("page.html")
    assert (tuned["false_matches"], tuned["misses"]) == (counts[0, 1], counts[1, 0])
    assert texts(page, "#confusion strong") == [str(counts[a, b]) for a in (0, 1) for b in (0, 1)]
    assert sorted(pd.read_csv("wrong.csv").pair) == list(scored.index[scored.label != scored.prediction])
    assert figures["against"]["accuracy"] == figures["accuracy"]
    assert bool(tuned["against"]["fixed"] + tuned["against"]["broken"]) == is_chosen


def test_a_stored_threshold_is_used_and_the_cards_additions_stay(cli, tiny_run, tiny_cache):
    card = Path(shutil.copytree(tiny_run, "run")) / "README.md"
    card.write_text(card.read_text() + "\nOur own terms.\n")
    after = cli("threshold", "run", tiny_cache, "--recall-target", 0.8, "--json").json()["after"]
    assert after["recall"] >= 0.8 and cli("eval", "run", tiny_cache, "--json").json()["tuned"] == after
    assert Matcher.load("run").threshold == after["threshold"]
    assert "Our own terms." in card.read_text() and "threshold chosen on dev" not in card.read_text()
    assert "one of" in cli("threshold", "run", tiny_cache).refusal()


@pytest.mark.parametrize("kind", ["run", "export"])
def test_an_earlier_releases_folder_keeps_its_format(cli, kind):
    index = ROOT / "tests" / "fixtures" / "format-2" / kind / f"{kind}.json"
    shutil.copytree(index.parent, "copy")
    cli("threshold", "copy", "--set", 0.25).ok()
    assert Matcher.load("copy").threshold == 0.25
    versions = [json.loads(each.read_bytes())["format_version"] for each in (index, Path("copy", index.name))]
    assert versions[0] == versions[1]


def test_mistakes_are_grouped_by_the_words_that_differ(cli, open_page, aligned_run):
    rows = [
        (f"三楼{rest}", f"五楼{rest}", int(at < 3))
        for at, rest in enumerate(["几点关门", "在哪里", "有水吗", "好吗"])
    ]
    rows += [(f"第{n}个苹果", f"第{n}个苹果", 1) for n in range(8)]
    cli("eval", aligned_run, write_pairs("pairs.tsv", rows), "--html", "page.html").ok()
    page = ready(open_page("page.html"))
    row = page.locator("tr", has_text="↔")
    assert texts(row, "td")[1:] == ["3", "4", "75.0%"]
    assert sorted(follow(page, row.locator("a"))) == [0, 1, 2]


def test_a_continued_run_names_the_metric_that_it_does_not_carry_over(cli, tiny_run, tiny_cache):
    flags = ["--train", tiny_cache, "--dev", tiny_cache, "--epochs", 1, "--metric", "auc", "--out", "more"]
    assert (
        "chosen by accuracy, and this run is by auc"
        in cli("train", "--init-from", tiny_run, *flags).ok().stderr
    )
    against = cli("eval", "more", tiny_cache, "--against", tiny_run, "--json").json()["against"]
    assert against["chosen"]["auc"] == cli("eval", tiny_run, tiny_cache, "--json").json()["auc"]
