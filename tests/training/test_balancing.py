import sys
from collections import Counter
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from letdgl import LetdglError
from letdgl.cache.building import build_cache
from letdgl.cache.corpus import Corpus
from letdgl.runtime.run import Run
from letdgl.tables.pairs import Pair
from letdgl.training.balancing import balanced_rows
from tests.support.commands import finish, kill_at, start_child

CLOSE, HALF, FAR = ("手机怎么截图", "手机怎么截图呢"), ("退款到账", "退款失败了"), ("手机", "快递")


@pytest.fixture
def corpus(tiny_recipe):
    def of(counts):
        pairs = [Pair(*texts, label) for (texts, label), count in counts.items() for _ in range(count)]
        return Corpus.of([build_cache(pairs, tiny_recipe, name="pairs", encoder="bilstm")])

    return of


def test_each_band_of_dev_gets_as_many_matches_as_non_matches(corpus):
    train = corpus({(CLOSE, 1): 9, (CLOSE, 0): 2, (HALF, 1): 4, (HALF, 0): 4, (FAR, 1): 3, (FAR, 0): 8})
    (table,) = train.take(balanced_rows(train, corpus({(CLOSE, 1): 1, (FAR, 1): 1}), seed=0)).tables()
    found = Counter(zip(map(tuple, table.graphs.texts[table.members]), table.labels.tolist(), strict=True))
    assert found == {(CLOSE, 1): 2, (CLOSE, 0): 2, (FAR, 1): 3, (FAR, 0): 3}


def test_pairs_that_overlap_decides_whole_are_refused(corpus):
    train = corpus({(CLOSE, 1): 2, (FAR, 0): 2})
    with pytest.raises(LetdglError, match="nothing to balance"):
        balanced_rows(train, train, seed=0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
@pytest.mark.parametrize("model", [["--encoder", "bilstm"], ["--model", "aligned"]], ids=["let", "aligned"])
def test_the_balanced_epoch_comes_last_with_its_own_schedule_and_resumes(cli, tiny_cache, model):
    command = ["train", "--train", tiny_cache, "--dev", tiny_cache, *model, "--precision", "fp32"]
    command += ["--epochs", 1, "--batch-size", 8, "--balanced-epoch"]
    cli(*command, "--out", "whole").ok()
    schedule = [each.value for each in EventAccumulator("whole/logs").Reload().Scalars("train/schedule")]
    second = schedule.index(1.0, 3)
    assert second >= 8 and 1 < len(schedule) - second < 8 and schedule[second - 1] < 0.2

    point = kill_at("letdgl.training.step.Stepper.update", second + 2)
    assert finish(start_child(*command, "--checkpoint-minutes", 0, "--out", "run", signal_at=point)) < 0
    cli(*command, "--out", "run", "--resume").ok()
    whole, resumed = (Run(Path(run)).index.history for run in ("whole", "run"))
    assert [each.is_balanced for each in resumed] == [False, True]
    assert (resumed[1].loss, resumed[1].dev) == (whole[1].loss, whole[1].dev)
