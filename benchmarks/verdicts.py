"""python -m benchmarks.verdicts DATA BANK WORK: fit the verdicts' constants, each sheet left out too."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.experiments.tables import markdown
from benchmarks.sheets import Case, cases, is_safe
from letdgl import Faq
from letdgl.faq.index import FaqIndex
from letdgl.faq.scoring import verdict
from letdgl.faq.scoring.ranking import rank
from letdgl.faq.scoring.verdict import SUGGESTIONS, Evidence, Regression
from letdgl.faq.scoring.word_check import differences
from letdgl.faq.store.contents import Contents

_FEATURES = list(Evidence._fields)
_WEIGHTS = {"whole": 1, "with a log": 0.3, "small": 0.3}
_SMALL_SIZES, _DRAWS = (3, 10), 10
_CAUTIONS, _MARGIN = [step / 4 for step in range(80)], 1


class Trials(NamedTuple):
    case: Case
    kind: str
    """A key of `_WEIGHTS`."""
    queries: pd.DataFrame
    """A row a query: its best entry's features, and what is true of it."""


def small_sheets(case: Case, faq: Faq, size: int) -> pd.DataFrame:
    """Draws of a few entries, each with their queries and half as many that they do not cover."""
    state, queries, random, frames = faq._state, case.queries, np.random.default_rng(size), []
    for _ in range(_DRAWS):
        entries = tuple(state.contents.entries[at] for at in random.permutation(len(faq.entries))[:size])
        is_covered = queries["answer"].isin([entry.answer for entry in entries])
        others = queries[~is_covered].sample(
            min(is_covered.sum() // 2 + 1, (~is_covered).sum()), random_state=random
        )
        asked = pd.concat([queries[is_covered], others.assign(answer="")])
        frames.append(asked_of(FaqIndex(replace(state, contents=Contents(entries))), asked))
    return pd.concat(frames, ignore_index=True)


def asked_of(index: FaqIndex, queries: pd.DataFrame) -> pd.DataFrame:
    readings = [index.encoder.read(text, index.homophones).text for text in queries["query"]]
    rankings = rank(
        index, list(map(index.encoder.encoded, readings, index.encoder.token_states(readings))), 1
    )
    best = [each.candidates[0] for each in rankings]
    frame = pd.DataFrame([each.evidence.features() for each in best], columns=_FEATURES, dtype=float)
    answers = [[index.entries[each.entry].answer for each in ranking.candidates] for ranking in rankings]
    frame["has_answer"] = (queries["answer"] != "").to_numpy()
    frame["is_right"] = [own == given[0] for own, given in zip(queries["answer"], answers, strict=True)]
    frame["is_among"] = [
        own in given[:SUGGESTIONS] for own, given in zip(queries["answer"], answers, strict=True)
    ]
    frame["is_exact"] = [each.is_exact for each in best]
    frame["is_turned_away"] = [each.is_not_covered for each in rankings]
    frame["differs"] = [each is not None for each in differences([each.case for each in best], index.encoder)]
    return frame


def fitted(known: Sequence[Trials], target: str) -> Regression:
    """Each case counts as much as another, whatever its number of queries."""
    weights = [_WEIGHTS[each.kind] * 1000 / max(len(each.queries), 200) for each in known]
    frame = pd.concat(
        [each.queries.assign(weight=weight) for each, weight in zip(known, weights, strict=True)]
    )
    frame = frame[~frame["is_exact"]]
    model = LogisticRegression(C=30, max_iter=500).fit(frame[_FEATURES], frame[target], frame["weight"])
    return Regression(Evidence(*model.coef_[0].round(2).tolist()), round(float(model.intercept_[0]), 2))


def constants(known: Sequence[Trials]) -> tuple[Regression, Regression]:
    """The graph's weight is lowered until every case with a log is safe after each round, and by a margin."""
    right, among = fitted(known, "is_right"), fitted(known, "is_among")

    def lowered(by: float) -> Regression:
        weight = round(right.weights.unproven_graph - by, 2)
        return right._replace(weights=right.weights._replace(unproven_graph=weight))

    logged = [each for each in known if each.kind == "with a log"]
    safe = (
        by for by in _CAUTIONS if all(is_safe(*figures(each, lowered(by), among)[1:3]) for each in logged)
    )
    return lowered(next(safe) + _MARGIN), among


def figures(tried: Trials, right: Regression, among: Regression) -> tuple[float, ...]:
    """Answered, precision, wrong, the suggestions' precision, and helped."""
    frame = tried.queries
    score, nearness = (
        expit(frame[_FEATURES] @ np.array(each.weights) + each.bias) for each in (right, among)
    )
    is_sure = score >= verdict.threshold_for(verdict.DEFAULT_PRECISION_TARGET)
    answered = (frame["is_exact"] | (is_sure & ~frame["differs"])) & ~frame["is_turned_away"]
    suggested = (is_sure | (nearness >= verdict.SUGGESTING_THRESHOLD)) & ~answered & ~frame["is_turned_away"]
    helped = (answered & frame["is_right"]) | (suggested & frame["is_among"])
    shares = (
        answered,
        frame["is_right"][answered],
        answered & ~frame["is_right"],
        frame["is_among"][suggested],
    )
    return tuple(float(each.mean()) for each in (*shares, helped[frame["has_answer"]]))


def main(data: Path, bank: Path, work: Path) -> None:
    found = []
    for case in cases(data, bank):
        faq = case.built(work)
        found.append(Trials(case, "whole", asked_of(faq._current(), case.queries)))
        found += [Trials(case, "small", small_sheets(case, faq, size)) for size in _SMALL_SIZES]
        for faq in case.taught(work) if case.has_log else ():
            found.append(Trials(case, "with a log", asked_of(faq._current(), case.queries)))
    print("IS_RIGHT = {}\nIS_AMONG_THE_BEST = {}\n".format(*constants(found)))
    rows = {
        each.case.name: figures(
            each, *constants([other for other in found if other.case.folder != each.case.folder])
        )
        for each in found
        if each.kind == "whole"
    }
    rows["Mean"] = tuple(np.mean(list(rows.values()), axis=0))
    header = ["Its sheet left out", "Answered", "Precision", "Wrong", "Suggestion precision", "Helped"]
    print(markdown([header, *([name, *(f"{100 * each:.1f}" for each in row)] for name, row in rows.items())]))


if __name__ == "__main__":
    typer.run(main)
