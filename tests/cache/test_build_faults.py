import resource
import signal
import sys
from pathlib import Path

import pytest

from letdgl.cache import building, workers
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import DEMO, INPUTS, folder_content

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and resource limits")
SHARD_PAIRS = 10


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(building, "SHARD_PAIRS", SHARD_PAIRS)


@pytest.fixture
def command(recipe_flags):
    return ["build", DEMO / "dev.tsv", *recipe_flags, "--workers", 2, "--out", "cache"]


@pytest.fixture
def undisturbed(cli, command):
    cli(*command, "--workers", 1, "--out", "undisturbed").ok()
    return folder_content("undisturbed")


@pytest.mark.parametrize(
    ("point", "finished_shards"),
    [
        (kill_at("letdgl.cache.shards._finish_file", 1), 0),
        (kill_at("letdgl.cache.building.tally", 3), 2),
        (kill_at("letdgl.cache.shards._finish_file", 5), 4),
        (kill_at("letdgl.cache.building.summarise", 1), 6),
        (kill_at("pathlib.Path.rename", 2), 6),
    ],
)
def test_a_killed_build_resumes_to_the_same_cache(
    cli, command, recipe_flags, undisturbed, point, finished_shards
):
    cli("build", INPUTS / "clean.tsv", *recipe_flags, "--out", "cache").ok()
    older = folder_content("cache")
    assert finish(start_child(*command, signal_at=point, shard_pairs=SHARD_PAIRS)) == -signal.SIGKILL
    assert not Path("cache").exists() or folder_content("cache") == older

    log = cli(*command).ok().stderr
    assert ("Resuming" in log, "Building" in log) == (0 < finished_shards < 6, finished_shards < 6)
    assert (f"Resuming: {finished_shards} of 6 shards" in log) == (0 < finished_shards < 6)
    assert folder_content("cache") == undisturbed
    assert not Path(".cache.building").exists()


def test_two_builds_at_once_give_one_whole_cache(command, undisturbed):
    children = [start_child(*command, shard_pairs=SHARD_PAIRS) for _ in range(2)]
    assert [finish(child) for child in children] == [0, 0]
    assert folder_content("cache") == undisturbed


def test_spawned_workers_give_the_same_cache(cli, command, undisturbed, monkeypatch):
    monkeypatch.setattr(workers, "_CAN_FORK", False)
    cli(*command).ok()
    assert folder_content("cache") == undisturbed


def test_a_dead_worker_is_an_error_and_no_cache(cli, command, monkeypatch):
    monkeypatch.setattr(workers.Assembler, "graphs", lambda *_: signal.raise_signal(signal.SIGKILL))
    assert "worker process died" in cli(*command).refusal()
    assert not Path("cache").exists()


@pytest.mark.parametrize("bytes_short", [1, 500, 20_000])
def test_a_full_disk_is_an_error_and_no_cache(cli, command, undisturbed, bytes_short):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(undisturbed["shards/00000.bin"]) - bytes_short, limits[1]))
    try:
        result = cli(*command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "disk full" in result.refusal()
    assert not Path("cache").exists()
    cli(*command).ok()
    assert folder_content("cache") == undisturbed
