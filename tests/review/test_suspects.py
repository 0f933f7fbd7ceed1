import random
import subprocess
import sys

import pytest

from letdgl import GraphDataset
from tests.review.conftest import FLIPPED, ruled_pairs
from tests.support.samples import DEMO


def test_flipped_labels_come_first_with_a_reason_that_holds(cli, noisy, noisy_rows):
    result = cli("review", noisy, "--count", len(FLIPPED), "--json").json()
    assert sorted(item["pair"] for item in result["pairs"]) == FLIPPED
    assert not result["judge"]["is_weak"]
    for item in result["pairs"]:
        assert (item["text_a"], item["text_b"], item["label"]) == noisy_rows[item["pair"]]
        assert item["suggested"] == 1 - item["label"]
        assert 0.5 < item["suspicion"] <= 1
        others, _, rest = item["reason"].rpartition("Of the ")[2].partition(" other pairs in which ")
        words, alike = rest.split(" have ")[0].split(", ")
        first, second = words.split(" stands against ")
        labels = [
            label
            for at, (a, b, label) in enumerate(noisy_rows)
            if at != item["pair"] and first in a + b and second in a + b
        ]
        assert (len(labels), labels.count(item["suggested"])) == (int(others), int(alike))


def test_it_loads_no_segmenter_and_no_encoder(noisy):
    code = (
        "import sys; from letdgl.cli import main\ntry: main()\n"
        "finally: assert not {'jieba', 'transformers'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, "review", noisy], check=True, capture_output=True)


def test_repeats_do_not_vouch_for_random_labels(cli, cache_of):
    coin = random.Random(0)
    rows = [(a, b, coin.randrange(2)) for a, b, _ in ruled_pairs()[:120]]
    result = cli(
        "review", cache_of([*rows, *((b, a + "？", label) for a, b, label in rows), *rows]), "--json"
    )
    assert result.json()["judge"]["value"] < 0.65
    assert "this list is weak" in result.stderr


def test_a_chain_of_matches_is_a_reason(cli, cache_of):
    chain = [("怎么退钱", "如何退款", 1), ("如何退款", "退款的办法", 1), ("怎么退钱", "退款的办法", 0)]
    items = cli("review", cache_of(chain + ruled_pairs()[:60]), "--count", 99, "--json").json()["pairs"]
    reason = next(item["reason"] for item in items if item["pair"] == 2)
    assert reason.startswith("Both texts match 如何退款, in pairs ")


@pytest.mark.parametrize(("task", "labels"), [("classes", ["相反", "相同"]), ("grades", [0.5, 4.5])])
def test_classes_and_grades_are_suggested_as_they_are_written(cli, cache_of, noisy_rows, task, labels):
    cache = cache_of(
        [(a, b, labels[label]) for a, b, label in noisy_rows], "--task", task, "--columns", "1,2,3"
    )
    items = cli("review", cache, "--count", len(FLIPPED), "--json").json()["pairs"]
    assert sorted(item["pair"] for item in items) == FLIPPED
    for item in items:
        assert item["suggested"] == pytest.approx(labels[1 - noisy_rows[item["pair"]][2]], abs=1.5)


def test_what_cannot_be_judged_is_refused(cli, cache_of):
    rows = ruled_pairs()[:30]
    assert "a judge needs 20" in cli("review", cache_of(rows[:10])).refusal()
    assert "no labels to learn from" in cli("review", cache_of([row[:2] for row in rows])).refusal()


def test_a_run_is_asked_only_about_pairs_that_it_did_not_train_on(cli, cache_of, tiny_run):
    trained = [line.split("\t") for line in (DEMO / "train.tsv").read_text().splitlines()[1:41]]
    assert "trained on every pair" in cli("review", cache_of(trained), "--run", tiny_run).refusal()
    mixed = cache_of([*((b, a, label) for a, b, label in trained), *ruled_pairs()[:30]])
    assert cli("review", mixed, "--run", tiny_run, "--json").json()["run"]["pairs"] == 30


def test_a_sentence_encoder_is_one_more_input(cli, noisy, tiny_encoder):
    plain, more = (
        cli("review", noisy, "--count", len(FLIPPED), "--json", *flags).json()["pairs"]
        for flags in ([], ["--encoder", tiny_encoder])
    )
    assert sorted(item["pair"] for item in more) == FLIPPED
    assert more != plain


def test_inspect_python_and_the_explorer_give_the_same_suspects(cli, noisy, open_page):
    worst = cli("review", noisy, "--count", 1, "--json").json()["pairs"][0]
    shown = cli("inspect", noisy, "--sort", "suspicion", "--json", "--html", "page.html").json()["pairs"][0]
    assert (shown["index"], shown["reason"]) == (worst["pair"], worst["reason"])
    dataset = GraphDataset(noisy)
    row = dataset.pairs(suspicion=True).loc[worst["pair"]]
    assert (row.suspicion, row.suggested, row.reason) == tuple(
        worst[key] for key in ("suspicion", "suggested", "reason")
    )
    assert "suspicion" not in dataset.pairs()
    open_page("page.html").get_by_text(worst["reason"]).first.wait_for()
