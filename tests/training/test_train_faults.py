import math
import signal
import sys
from pathlib import Path

import pytest
import torch

from letdgl.runtime.run import Run
from letdgl.storage.folders import locked
from letdgl.training import step
from tests.support.commands import finish, kill_at, run_cli, start_child
from tests.support.samples import DEMO

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
UPDATE = "letdgl.training.step.Stepper.update"
EVERY_STEP = ["--checkpoint-minutes", 0]


@pytest.fixture(scope="module")
def command(tiny_cache, tiny_config):
    """Two epochs of four steps."""
    return ["train", "--train", tiny_cache, "--config", tiny_config, "--precision", "fp32", "--out", "run"]


def outcome(folder):
    run = Run(Path(folder))
    history = [(record.loss, record.dev) for record in run.index.history]
    return (run.folder / "model.safetensors").read_bytes(), history, run.index.threshold, run.index.finished


@pytest.fixture(scope="module")
def undisturbed(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    run_cli(*command, "--out", folder).ok()
    return outcome(folder)


@pytest.mark.parametrize(
    ("point", "flags", "expected"),
    [
        (kill_at("letdgl.graph.recipe.Recipe.save", 1), [], "no checkpoint yet"),
        (kill_at(UPDATE, 3), EVERY_STEP, "Resuming at step 2"),
        (kill_at("letdgl.training.loop.save_weights", 1), EVERY_STEP, "Resuming at step 3"),
        (kill_at(UPDATE, 7), [], "Resuming at step 4"),
        (kill_at("os.fsync", 15), EVERY_STEP, "Resuming at step"),
        (kill_at("letdgl.tasks.match.figures", 2), EVERY_STEP, "Resuming at step 7"),
        ((UPDATE, 6, signal.SIGTERM), [], "Resuming at step 6"),
        ((UPDATE, 2, signal.SIGINT), [], "Resuming at step 2"),
        (("letdgl.models.scorer.Scorer.probabilities", 1, signal.SIGINT), [], "Resuming at step 4"),
    ],
)
def test_an_interrupted_run_resumes_to_the_same_weights(cli, command, undisturbed, point, flags, expected):
    code = finish(start_child(*command, *flags, signal_at=point))
    assert code == (-signal.SIGKILL if point[2] == signal.SIGKILL else 1)
    assert expected in cli(*command, "--resume").ok().stderr
    assert outcome("run") == undisturbed
    assert not list(Path("run").rglob("*.partial"))


@pytest.fixture
def diverged(cli, command):
    """The sixth update ruins a weight, so the seventh loss is NaN."""
    update = step.Stepper.update

    def ruinous(self, number):
        update(self, number)
        if number == 5:
            self.optimizer.param_groups[0]["params"][-1].data.fill_(math.nan)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(step.Stepper, "update", ruinous)
        return cli(*command, *EVERY_STEP)


def test_a_nan_stops_the_run_and_keeps_the_last_good_state(cli, command, diverged, undisturbed, tiny_cache):
    assert "NaN or infinite at step 6" in diverged.refusal()
    assert "unfinished" in cli("eval", "run", tiny_cache, "--json").ok().stderr
    assert "Resuming at step 5" in cli(*command, "--resume").ok().stderr
    assert outcome("run") == undisturbed
    assert "already finished" in cli(*command, "--resume").ok().stderr


@pytest.mark.usefixtures("diverged")
def test_an_unfinished_run_continues_only_as_it_began(cli, command):
    assert "Add --resume" in cli(*command).refusal()
    assert "batch_size = 16, not 8" in cli(*command, "--resume", "--batch-size", 8).refusal()
    assert "pairs" in cli(*command, "--resume", "--dev", DEMO / "test.tsv").refusal()
    with locked(Path("run"), wait=False):
        assert "Another process" in cli(*command, "--resume").refusal()
    cli(*command[:3], "--out", "run", "--resume", "--learning-rate", 1e-4).ok()
    assert Run(Path("run")).index.training.learning_rate == 1e-4


@pytest.mark.usefixtures("diverged")
def test_a_checkpoint_runs_no_code(cli, command):
    class Payload:
        def __reduce__(self):
            return Path.touch, (Path("ran").resolve(),)

    torch.save({"model": Payload()}, "run/checkpoint.pt")
    assert "damaged" in cli(*command, "--resume").refusal()
    assert not Path("ran").exists()
