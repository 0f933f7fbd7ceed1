import numpy as np
import pytest

from letdgl.evaluation.gains import decides_better, ranks_better


def scored(random, n_pairs, *separations):
    labels = np.arange(n_pairs) % 2
    shared = random.normal(size=n_pairs)
    return labels, *(labels * each + shared + random.normal(size=n_pairs) / 2 for each in separations)


@pytest.mark.parametrize("n_pairs", [10, 30, 300])
def test_an_equal_model_seldom_passes_for_a_better_one(n_pairs):
    random = np.random.default_rng(0)
    assert np.mean([ranks_better(*scored(random, n_pairs, 1.5, 1.5)) for _ in range(300)]) < 0.08


def test_a_real_gain_shows_on_enough_pairs_and_a_loss_never():
    labels, better, worse = scored(np.random.default_rng(0), 1000, 1.7, 1.4)
    assert ranks_better(labels, better, worse)
    assert not ranks_better(labels, worse, better) and not ranks_better(labels, better, 2 * better)
    assert not ranks_better(np.ones(1000), better, worse)


def test_a_cut_is_judged_by_the_metric():
    labels = np.array([1] * 100 + [0] * 900)
    none, some = np.zeros(1000, bool), np.arange(1000) < 400
    assert decides_better(labels, none, some, "accuracy") and decides_better(labels, some, none, "f1")
    assert not decides_better(labels, some, none, "accuracy") and not decides_better(labels, some, some, "f1")
    assert not decides_better(labels[97:103], labels[97:103] == 1, np.arange(6) < 4, "accuracy")
