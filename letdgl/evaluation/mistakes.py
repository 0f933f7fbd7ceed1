"""A run's mistakes as a table, and grouped by the words in which their texts differ."""

from collections import Counter
from itertools import product
from math import sqrt
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from letdgl.evaluation.runs import Evaluation
from letdgl.inspection.lattices import CachedLattices
from letdgl.text.words.differences import in_one_cell, set_against

_MOST_GROUPS, _FEWEST_MISTAKES = 20, 2
_PRIOR_PAIRS = 10  # which keep three of three from leading by chance
_MOSTLY = 0.8


class WordErrors(NamedTuple):
    words: str
    pairs: int
    mistakes: list[int]


def errors_by_words(evaluation: Evaluation) -> list[WordErrors]:
    """Gives the words that stand against each other where the error rate is most surely above the whole."""
    survey, is_wrong = evaluation.survey, ~evaluation.is_right
    groups = dict[tuple[str, str], list[int]]()
    texts = [list(map(survey.cache.recipe.normalise, pair[:2])) for pair in survey.pairs[: len(is_wrong)]]
    for row, own in enumerate(texts):
        for words in _rivals(survey.lattices, row, own):
            groups.setdefault(words, []).append(row)
    rate, wrong = is_wrong.mean(), set(np.flatnonzero(is_wrong).tolist())
    surprise = {
        words: (n_wrong - rate * len(rows)) / sqrt(len(rows) + _PRIOR_PAIRS)
        for words, rows in groups.items()
        if (n_wrong := len(wrong.intersection(rows))) >= max(_FEWEST_MISTAKES, rate * len(rows))
    }
    found: dict[str, WordErrors] = {}
    for words in sorted(surprise, key=lambda words: (-surprise[words], -len("".join(words)), words)):
        rows = groups[words]
        own_mistakes = wrong.intersection(rows)
        # Segmenters cut one difference in several ways.
        if all(
            len(own_mistakes.intersection(each.mistakes)) < _MOSTLY * len(own_mistakes)
            for each in found.values()
        ):
            name = set_against(_completed(words, [texts[row] for row in rows]))
            found.setdefault(name, WordErrors(name, len(rows), sorted(own_mistakes)))
        if len(found) == _MOST_GROUPS:
            break
    return list(found.values())


def _rivals(lattices: CachedLattices, row: int, texts: list[str]) -> set[tuple[str, str]]:
    """Where the texts differ, it sets each word that the other lacks against each of that one's, or none."""
    sides = []
    for text, own, other in zip(lattices.members[row].tolist(), texts, reversed(texts), strict=True):
        spans = zip(
            *(each[lattices.words_of(text)].tolist() for each in (lattices.start, lattices.end)), strict=True
        )
        sides.append([(start, word) for start, end in spans if (word := own[start:end]) not in other])
    found = set()
    for difference in lattices.differences(row):
        a, b = (
            [word for at, word in words if start <= at < end and word.isalnum()] if start < end else [""]
            for words, (start, end) in zip(sides, difference.spans, strict=True)
        )
        found |= {(max(words), min(words)) for words in product(a, b)}
    return found


def _completed(words: tuple[str, str], pairs: list[list[str]]) -> tuple[str, str]:
    """Segmenters split a name that they lack, so 花 against 借 gets the 呗 that mostly follows both."""
    following = Counter[str]()
    for texts in pairs:
        letters = {text.partition(word)[2][:1] for word in words for text in texts if word and word in text}
        if len(letters) == 1:
            following.update(letters)
    letter, count = max(following.items(), key=itemgetter(1), default=("", 0))
    is_cut_short = min(map(len, words)) == 1 and count >= _MOSTLY * len(pairs)
    return (words[0] + letter, words[1] + letter) if is_cut_short else words


def mistake_table(evaluation: Evaluation) -> dict[str, list[Any]]:
    """Gives the mistakes column by column, the worst first."""
    survey, rows = evaluation.survey, evaluation.worst_first
    kinds = {row: kind for kind, is_kind in evaluation.mistakes.items() for row in np.flatnonzero(is_kind)}
    differences = map(survey.lattices.differences, rows.tolist())
    return {
        **survey.pair_table(rows, names=()),
        **evaluation.task.columns(evaluation.scores[rows], evaluation.threshold),
        "kind": [kinds[row] for row in rows],
        "differing": list(map(in_one_cell, differences)),
    }
