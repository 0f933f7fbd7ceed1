import json
import random
from pathlib import Path

import pytest

from letdgl.cache import building
from letdgl.cache.folder import Cache
from tests.support.samples import DEMO, folder_content, write_pairs

ROWS = [line.split("\t") for line in (DEMO / "dev.tsv").read_text().splitlines()[1:]]
RELABELLED = [(a, b, int(label) ^ (at == 25)) for at, (a, b, label) in enumerate(ROWS)]
NEW = ("这是新的一句", ROWS[0][0], 0)


@pytest.fixture
def build(cli, recipe_flags, monkeypatch):
    """Gives the cache's folder, and the texts that were segmented for it."""
    monkeypatch.setattr(building, "SHARD_PAIRS", 10)
    assemble = building.assemble

    def built(rows, *flags, name="pairs.tsv", recipe=recipe_flags):
        def recording(recipe, jobs, workers):
            segmented.append([text for job in jobs for text in job])
            return assemble(recipe, jobs, workers)

        segmented = []
        monkeypatch.setattr(building, "assemble", recording)
        write_pairs(name, rows)
        return Path(cli("build", name, *recipe, *flags, "--workers", 1).ok().stdout.strip()), segmented

    return built


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (RELABELLED, []),
        (ROWS[:33], []),
        ([*RELABELLED, NEW], [[NEW[0]]]),
        ([NEW, *ROWS], [[NEW[0]]]),
        (random.Random(0).sample([*ROWS, NEW], 50), [[NEW[0]]]),
    ],
)
def test_only_new_texts_are_segmented_and_the_cache_is_that_of_a_new_build(build, rows, expected):
    build(ROWS, "--out", "again")
    assert build(rows, "--out", "again")[1] == expected
    build(rows, "--out", "anew")
    assert folder_content("again") == folder_content("anew")


def test_a_file_of_another_name_finds_its_earlier_cache(build):
    first, _ = build(ROWS)
    second, segmented = build(RELABELLED, name="fixed.tsv")
    assert first != second
    assert not segmented


def test_nothing_is_taken_from_a_damaged_cache_or_another_recipe(build):
    _, everything = build(ROWS, "--out", "cache")
    Path("cache/shards/00000.bin").write_bytes(b"damaged")
    assert build(RELABELLED, "--out", "cache")[1] == everything
    assert build(ROWS, "--out", "cache", "--max-tokens", 20)[1] == everything


def test_like_takes_the_recipe_and_task_of_a_cache_or_a_run(build, tiny_run):
    Path("terms.txt").write_text("花呗")
    graded = [(a, b, at % 6) for at, (a, b, _) in enumerate(ROWS)]
    first = Cache(build(graded, "--out", "first", "--user-dict", "terms.txt", "--task", "grades")[0]).manifest
    Path("terms.txt").unlink()
    for out in ("second", "first"):
        folder, segmented = build(graded[1:], "--like", "first", "--out", out, recipe=[])
        manifest = Cache(folder).manifest
        assert (manifest.recipe_digest, manifest.task, segmented) == (first.recipe_digest, first.task, [])
    folder, _ = build(ROWS, "--like", tiny_run, recipe=[])
    assert (
        Cache(folder).manifest.recipe_digest
        == json.loads((tiny_run / "run.json").read_text())["recipe_digest"]
    )


def test_a_fragment_of_a_term_is_no_wanted_word(build):
    def wanted(*flags):
        folder, _ = build([("花呗怎么还", "花呗如何还", 1), ("走呗", "去吧", 0)], "--lexicon", "none", *flags)
        return dict(Cache(folder).manifest.summary.words_without_senses)

    Path("terms.txt").write_text("花呗")
    assert wanted()["呗"] == 3
    with_term = wanted("--user-dict", "terms.txt")
    assert (with_term["呗"], with_term["花呗"]) == (1, 2)
