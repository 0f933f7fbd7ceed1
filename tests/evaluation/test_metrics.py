import numpy as np
import pytest

from letdgl.tasks.classes import Classes
from letdgl.tasks.grades import Grades
from letdgl.tasks.match import MATCH
from letdgl.tasks.metrics import best_threshold, decision_figures, figures, paired_interval


def test_figures_of_a_small_case():
    found = figures(np.array([1, 1, 1, 0, 0]), np.array([0.9, 0.5, 0.2, 0.6, 0.1]))
    expected = {"accuracy": 3 / 5, "f1": 2 / 3, "precision": 2 / 3, "recall": 2 / 3, "auc": 4 / 6}
    assert found == pytest.approx(expected | {"average_precision": (1 + 2 / 3 + 3 / 4) / 3})


def test_one_label_has_no_ranking_figures_and_no_tuned_threshold():
    labels, scores = np.array([0, 0]), np.array([0.2, 0.9])
    assert figures(labels, scores)["auc"] is None
    assert best_threshold(labels, scores, "accuracy") == 0.5


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
@pytest.mark.parametrize("seed", range(4))
def test_no_threshold_beats_the_chosen_one(metric, seed):
    random = np.random.default_rng(seed)
    scores = random.random(40).round(1).astype(np.float32) * 0.98
    labels = (random.random(40) < scores**2).astype(int)
    best = max(decision_figures(labels, scores, cut)[metric] for cut in [*set(scores), 1])
    assert decision_figures(labels, scores, best_threshold(labels, scores, metric))[metric] == pytest.approx(
        best
    )


def test_the_paired_interval_is_near_the_normal_one():
    gains = np.repeat([1, -1, 0], [300, 200, 9500])
    half = 1.96 * gains.std() / 100
    assert paired_interval(gains) == pytest.approx((0.01 - half, 0.01 + half), abs=3e-4)


@pytest.mark.parametrize("task", [MATCH, Classes(classes=("a", "b", "c")), Grades(lowest=0, highest=2)])
def test_the_quick_figure_of_a_resample_is_that_of_sklearn(task):
    random = np.random.default_rng(0)
    labels, rows = random.integers(2 if task is MATCH else 3, size=200), random.integers(200, size=200)
    scores = random.random((200, task.n_outputs)).squeeze().round(1)
    for metric in set(task.metrics) - {"accuracy"}:
        expected = task.figures(labels[rows], scores[rows])[metric]
        assert task.resampled(labels, scores, metric)(rows) == pytest.approx(expected)
