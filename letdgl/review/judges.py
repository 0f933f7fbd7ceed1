"""A linear model over a pair's terms and boosted trees over its measures, for each kind of label."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax
from scipy.stats import spearmanr
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier

from letdgl.review.features import Features
from letdgl.tasks.base import Task
from letdgl.tasks.grades import Grades

# Chosen on the dev sets of LCQMC and OPPO, and on other samples of LCQMC and AFQMC.
_INVERSE_PENALTY, _RIDGE_PENALTY, _SHARE_OF_TREES = 0.5, 5.0, 0.3
_TREES = {
    "max_iter": 80,
    "learning_rate": 0.07,
    "max_leaf_nodes": 15,
    "min_samples_leaf": 40,
    "max_features": 0.3,
    "early_stopping": False,
    "random_state": 0,
}
_MOST_CLASSES_FOR_TREES = 10  # each class takes trees of its own
_LEAST_PROBABILITY = 1e-9
_WEAK_AUC, _WEAK_SPEARMAN = 0.75, 0.5


class Quality(NamedTuple):
    """How well estimates agree with the labels of pairs that they were not fitted on."""

    metric: str
    value: float
    chance: float
    is_weak: bool
    pairs: int


class Judge(ABC):
    """An opinion has a row for a pair. The mean of two opinions is an opinion."""

    @abstractmethod
    def opinion(
        self, features: Features, known: np.ndarray, labels: np.ndarray, asked: np.ndarray
    ) -> np.ndarray:
        """Learns the `labels` of the rows `known`, and judges the rows `asked`."""

    @abstractmethod
    def of_scores(self, scores: np.ndarray) -> np.ndarray:
        """Gives a trained model's scores as an opinion."""

    @abstractmethod
    def suspicion(self, opinion: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Gives how strongly it doubts each label, from 0 to 1."""

    @abstractmethod
    def suggested(self, opinion: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
        """Gives the likeliest label, or the likeliest other than each of `labels`."""

    @abstractmethod
    def uncertainty(self, opinion: np.ndarray) -> np.ndarray:
        """Gives how little it knows of each pair, from 0 to 1."""

    @abstractmethod
    def quality(self, opinion: np.ndarray, labels: np.ndarray) -> Quality: ...


class ClassJudge(Judge):
    """An opinion has each class's log-probability. Matches are the classes 0 and 1."""

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def opinion(
        self, features: Features, known: np.ndarray, labels: np.ndarray, asked: np.ndarray
    ) -> np.ndarray:
        found, classes = np.full((len(asked), self.n_classes), _LEAST_PROBABILITY), np.unique(labels)
        if len(classes) == 1:
            found[:, classes] = 1
            return np.log(found)
        linear = LogisticRegression(
            C=_INVERSE_PENALTY, solver="liblinear", dual=True, tol=0.1, random_state=0
        )
        fitted = OneVsRestClassifier(linear).fit(features.terms[known], labels)
        found[:, classes] += fitted.predict_proba(features.terms[asked])
        opinion = np.log(found)
        if len(classes) <= _MOST_CLASSES_FOR_TREES:
            trees = HistGradientBoostingClassifier(**_TREES).fit(features.measures[known], labels)
            found[:, classes] = trees.predict_proba(features.measures[asked]) + _LEAST_PROBABILITY
            opinion += _SHARE_OF_TREES * (np.log(found) - opinion)
        return opinion

    def of_scores(self, scores: np.ndarray) -> np.ndarray:
        probabilities = np.stack([1 - scores, scores], axis=1) if scores.ndim == 1 else scores
        return np.log(probabilities.clip(min=_LEAST_PROBABILITY))

    def suspicion(self, opinion: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """It is over a half where another class is likelier than the label."""
        rivals = np.stack([labels, self.suggested(opinion, labels)], axis=1)
        return softmax(np.take_along_axis(opinion, rivals, axis=1), axis=1)[:, 1]

    def suggested(self, opinion: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
        if labels is not None:
            opinion = np.where(np.arange(self.n_classes) == labels[:, None], -np.inf, opinion)
        return opinion.argmax(axis=1)

    def uncertainty(self, opinion: np.ndarray) -> np.ndarray:
        second, first = np.sort(softmax(opinion, axis=1), axis=1)[:, -2:].T
        return 1 - (first - second)

    def quality(self, opinion: np.ndarray, labels: np.ndarray) -> Quality:
        logs, classes = log_softmax(opinion, axis=1), np.unique(labels)
        areas = [roc_auc_score(labels == each, logs[:, each]) for each in classes if len(classes) > 1]
        auc = float(np.mean(areas or [0.5]))
        return Quality("auc", auc, 0.5, auc < _WEAK_AUC, len(labels))


class GradeJudge(Judge):
    """An opinion has the grades of the linear model and of the trees, whose mean it takes."""

    def __init__(self, lowest: float, highest: float) -> None:
        self.lowest, self.highest = lowest, highest

    def opinion(
        self, features: Features, known: np.ndarray, labels: np.ndarray, asked: np.ndarray
    ) -> np.ndarray:
        linear = Ridge(_RIDGE_PENALTY, solver="lsqr").fit(features.terms[known], labels)
        trees = HistGradientBoostingRegressor(**_TREES).fit(features.measures[known], labels)
        grades = linear.predict(features.terms[asked]), trees.predict(features.measures[asked])
        return np.stack(grades, axis=1).clip(self.lowest, self.highest)

    def of_scores(self, scores: np.ndarray) -> np.ndarray:
        return np.stack([scores, scores], axis=1).clip(self.lowest, self.highest)

    def suspicion(self, opinion: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """It is the distance from the label, as a share of the scale."""
        return np.abs(opinion.mean(axis=1) - labels) / (self.highest - self.lowest)

    def suggested(self, opinion: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
        """It is rounded to about a fiftieth of the scale."""
        return opinion.mean(axis=1).round(-round(np.log10((self.highest - self.lowest) / 50)))

    def uncertainty(self, opinion: np.ndarray) -> np.ndarray:
        return np.ptp(opinion, axis=1) / (self.highest - self.lowest)

    def quality(self, opinion: np.ndarray, labels: np.ndarray) -> Quality:
        grades = opinion.mean(axis=1)
        value = float(spearmanr(grades, labels).statistic) if np.ptp(grades) and np.ptp(labels) else 0.0
        return Quality("spearman", value, 0.0, value < _WEAK_SPEARMAN, len(labels))


def judge_for(task: Task) -> Judge:
    if isinstance(task, Grades):
        return GradeJudge(task.lowest or 0, task.highest or 0)
    return ClassJudge(max(task.n_outputs, 2))
