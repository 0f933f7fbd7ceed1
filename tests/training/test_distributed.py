import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from letdgl.cache.folder import Cache
from letdgl.runtime.run import Run
from letdgl.training.world import World
from tests.support import gradients
from tests.support.commands import finish, start_child
from tests.support.samples import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs gloo on the loopback interface"),
]


@pytest.fixture(autouse=True)
def _on_loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def torchrun(*arguments):
    launch = ["--nproc-per-node", "2", "--master-addr", "127.0.0.1", "--master-port", free_port()]
    command = [sys.executable, "-m", "torch.distributed.run", *launch, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stderr
    return result


def test_two_processes_give_the_gradients_of_one_and_free_the_wrapper_before_the_group(tiny_cache):
    torchrun(gradients.__file__, tiny_cache)
    expected = gradients.gradients(Cache(tiny_cache), World(torch.device("cpu")))
    for rank in (0, 1):
        torch.testing.assert_close(torch.load(f"rank{rank}.pt"), expected, atol=1e-6, rtol=1e-4)
        assert Path(f"joined{rank}.txt").read_text() == "True"


def test_two_processes_stop_together_resume_and_count_each_dev_pair_once(cli, tiny_cache, tiny_config):
    flags = ["--train", tiny_cache, "--dev", tiny_cache, "--config", tiny_config, "--encoder", "bilstm"]
    flags += ["--device", "cpu", "--batch-size", 7]
    group = {
        "WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": free_port(),
        "GLOO_SOCKET_IFNAME": "lo",
    }
    points = (None, ("letdgl.training.step.Stepper.update", 4, signal.SIGTERM))
    ranks = [
        start_child("train", *flags, "--out", "run", signal_at=point, environment=group | {"RANK": str(rank)})
        for rank, point in enumerate(points)
    ]
    assert [finish(rank) for rank in ranks] == [1, 1]

    resumed = torchrun(ROOT / "train.py", *flags, "--out", "run", "--resume")
    assert (resumed.stdout, resumed.stderr.count("Resuming at step 4")) == ("run\n", 1)
    index = Run(Path("run")).index
    alone = cli("eval", "run", tiny_cache, "--json").json()
    on_dev = index.history[index.best_epoch - 1].dev
    assert on_dev == pytest.approx({name: alone[name] for name in on_dev})
    assert index.finished and len(index.history) == 2
