import math
import os

import pytest

from letdgl import resources
from letdgl.cache.workers import default_workers

GB = 10**9
V1 = "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/\n"


@pytest.fixture
def container(tmp_path, monkeypatch):
    """On a host of 64 cores."""
    monkeypatch.setattr(resources, "_visible_cores", lambda: 64)
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")

    def write(own, files):
        for name, content in {"own": own, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(content))

    return write


@pytest.mark.parametrize(
    ("own", "files", "cores", "memory", "workers"),
    [
        ("0::/", {"cpu.max": "max 100000\n", "memory.max": "max\n"}, 64, math.inf, 8),
        ("0::/", {"cpu.max": "150000 100000\n"}, 2, math.inf, 2),
        ("0::/", {"cpu.max": "20000 100000\n", "memory.max": GB}, 1, GB, 1),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, 3, math.inf, 3),
        ("0::/a/b", {"a/memory.max": 8 * GB, "a/b/memory.max": 4 * GB}, 64, 4 * GB, 2),
        (V1, {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4, math.inf, 4),
        (V1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64, math.inf, 8),
        (V1, {"memory/docker/abc/memory.limit_in_bytes": 3 * GB}, 64, 3 * GB, 1),
    ],
)
def test_limits_are_those_of_the_container(container, own, files, cores, memory, workers):
    container(own, files)
    assert (resources.n_cores(), resources.memory_limit(), default_workers()) == (cores, memory, workers)


@pytest.mark.parametrize(
    ("quota", "given", "expected"), [(200, None, "2"), (200, "5", "5"), ("max", None, None)]
)
def test_threads_follow_the_quota_unless_the_user_chose(container, monkeypatch, quota, given, expected):
    container("0::/", {"cpu.max": f"{quota} 100"})
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": given} if given else {})
    resources.limit_threads()
    assert os.environ.get("OMP_NUM_THREADS") == expected
